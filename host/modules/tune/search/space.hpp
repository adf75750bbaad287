// The shape of a space: how far apart two values are, and which points lie near a point.
#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "random.hpp"
#include "search.hpp"

namespace gpuhost::tune {

// Two values of an axis can differ in three ways, each measured from 0 to 1:
//   identity    they are not the same value, which is all that can be said of two words;
//   position    one is larger than the other;
//   alignment   one is a multiple of a higher power of two, so 64 is like 192 and unlike 80.
// Alignment counts on a GPU, where warps, cache lines and memory banks come in powers of two.
constexpr std::size_t difference_kinds = 3;
using Differences = std::array<double, difference_kinds>;

// Where a value lies on its axis. Words all have the same position and alignment.
struct Place {
  double index = 0;
  double position = 0;
  double alignment = 0;
};

inline Differences differences(const Place& a, const Place& b) {
  // Squaring makes the model smooth along the axis: a short step changes almost nothing.
  const double apart = a.position - b.position;
  return {a.index == b.index ? 0.0 : 1.0, apart * apart, std::abs(a.alignment - b.alignment)};
}

class Space {
 public:
  explicit Space(const std::vector<Axis>& axes);

  std::size_t axis_count() const { return scales_.size(); }
  std::size_t varying_axis_count() const { return varying_.size(); }
  std::size_t size(std::size_t axis) const { return scales_[axis].size; }

  // Throws unless each trial is at a point of this space.
  void check(const std::vector<Trial>& trials) const;

  Place place(std::size_t axis, std::size_t index) const;

  Point random_point(Random& random) const;

  // The points that differ from `centre` on one axis. A long axis gives only a sample of them.
  std::vector<Point> neighbours(const Point& centre, Random& random) const;

  // Changes the values of up to `count` axes.
  Point mutated(Point point, std::size_t count, Random& random) const;

 private:
  // The vectors are empty for words, and for an axis of two values, whose order tells nothing.
  struct Scale {
    std::size_t size = 0;
    std::vector<std::size_t> ascending;  // The indices, from the least value to the greatest.
    std::vector<std::size_t> rank;       // Where each index is in `ascending`.
    std::vector<double> position;
    std::vector<double> alignment;
  };

  static Scale scale_of(const Axis& axis);
  std::size_t other_value(std::size_t axis, std::size_t value, Random& random) const;

  std::vector<Scale> scales_;
  std::vector<std::size_t> varying_;  // The axes that have more than one value.
};

}  // namespace gpuhost::tune
