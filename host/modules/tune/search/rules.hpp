// Finds allowed points, while asking the caller's rules as little as it can.
#pragma once

#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "search.hpp"
#include "space.hpp"

namespace gpuhost::tune {

struct PointHash {
  std::size_t operator()(const Point& point) const;
};

// Only for looking up: the order of its points differs between standard libraries.
using PointSet = std::unordered_set<Point, PointHash>;

class Rules {
 public:
  // `space` must outlive this.
  Rules(const Space& space, Allowed allowed, std::uint64_t seed);

  // Those of the points that are allowed, in the same order.
  std::vector<Point> filter(std::vector<Point> points);

  // Walks through the whole space in an order that the seed shuffles, and gives the first `count`
  // allowed points that are not in `tried`. It gives fewer if the walk ends first.
  std::vector<Point> first_untried(const PointSet& tried, std::size_t count);

 private:
  void ask(std::vector<Point> points);
  Point point_of_walk(std::uint64_t step) const;
  bool walk_further();  // False once the walk has ended.

  const Space& space_;
  Allowed allowed_;
  std::uint64_t seed_;
  std::uint64_t point_count_ = 1;  // Stops at `countless`, where the true count would overflow.
  std::unordered_map<Point, bool, PointHash> answers_;

  std::uint64_t steps_ = 0;
  std::uint64_t steps_at_last_find_ = 0;
  std::vector<Point> found_;
};

}  // namespace gpuhost::tune
