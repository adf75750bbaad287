#include "space.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace gpuhost::tune {
namespace {

// Neighbours take every value of an axis up to this long.
constexpr std::size_t short_axis = 32;

// How often 2 divides the number. Zero and fractions count as odd.
double factors_of_two(double number) {
  const double magnitude = std::abs(number);
  if (magnitude < 1 || magnitude >= 0x1p63 || magnitude != std::floor(magnitude)) return 0;
  return std::countr_zero(static_cast<std::uint64_t>(magnitude));
}

void stretch_from_0_to_1(std::vector<double>& values) {
  const auto [least, greatest] = std::ranges::minmax(values);
  for (double& value : values) value = least == greatest ? 0 : (value - least) / (greatest - least);
}

}  // namespace

Space::Space(const std::vector<Axis>& axes) {
  for (const Axis& axis : axes) {
    if (axis.size > 1) varying_.push_back(scales_.size());
    scales_.push_back(scale_of(axis));
  }
}

Space::Scale Space::scale_of(const Axis& axis) {
  const std::vector<double>& numbers = axis.numbers;
  if (!numbers.empty() && numbers.size() != axis.size) {
    throw std::invalid_argument("an axis must have a number for each of its values, or none");
  }
  Scale scale{.size = axis.size};
  const bool finite = std::ranges::all_of(numbers, [](double x) { return std::isfinite(x); });
  if (numbers.size() <= 2 || !finite) return scale;

  scale.ascending.resize(axis.size);
  std::iota(scale.ascending.begin(), scale.ascending.end(), std::size_t{0});
  std::ranges::sort(scale.ascending, {}, [&](std::size_t i) { return std::pair(numbers[i], i); });
  scale.rank.resize(axis.size);
  for (std::size_t i = 0; i < axis.size; ++i) scale.rank[scale.ascending[i]] = i;

  // Sizes act by their ratios: from 16 to 32 is a greater step than from 240 to 256.
  const bool positive = numbers[scale.ascending.front()] > 0;
  for (std::size_t i = 0; i < axis.size; ++i) {
    scale.position.push_back(positive ? std::log(numbers[i]) : static_cast<double>(scale.rank[i]));
    scale.alignment.push_back(factors_of_two(numbers[i]));
  }
  stretch_from_0_to_1(scale.position);
  stretch_from_0_to_1(scale.alignment);
  return scale;
}

void Space::check(const std::vector<Trial>& trials) const {
  for (const Trial& trial : trials) {
    if (!std::ranges::equal(trial.point, scales_, std::less{}, {}, &Scale::size)) {
      throw std::invalid_argument("a trial must have, for each axis, an index below its size");
    }
  }
}

Place Space::place(std::size_t axis, std::size_t index) const {
  const Scale& scale = scales_[axis];
  if (scale.position.empty()) return {static_cast<double>(index)};
  return {static_cast<double>(index), scale.position[index], scale.alignment[index]};
}

Point Space::random_point(Random& random) const {
  Point point;
  point.reserve(scales_.size());
  for (const Scale& scale : scales_) point.push_back(random.below(scale.size));
  return point;
}

std::size_t Space::other_value(std::size_t axis, std::size_t value, Random& random) const {
  const Scale& scale = scales_[axis];
  if (scale.size <= short_axis || scale.rank.empty()) {
    return (value + 1 + random.below(scale.size - 1)) % scale.size;
  }
  // A step of about 1 is as likely as one of about 10 or 1,000, so that the search can both cross
  // a long axis and settle on a single value.
  const std::size_t reach = std::size_t{1} << random.below(std::bit_width(scale.size));
  const std::size_t step = 1 + random.below(reach);
  const std::size_t rank = scale.rank[value];
  const bool up = random.below(2) == 1;
  return scale.ascending[up ? std::min(rank + step, scale.size - 1) : rank - std::min(rank, step)];
}

std::vector<Point> Space::neighbours(const Point& centre, Random& random) const {
  std::vector<Point> points;
  for (const std::size_t axis : varying_) {
    for (std::size_t i = 1; i < std::min(size(axis), short_axis); ++i) {
      points.push_back(centre);
      points.back()[axis] = size(axis) <= short_axis ? (centre[axis] + i) % size(axis)
                                                     : other_value(axis, centre[axis], random);
    }
  }
  return points;
}

Point Space::mutated(Point point, std::size_t count, Random& random) const {
  for (std::size_t i = 0; i < count && !varying_.empty(); ++i) {
    const std::size_t axis = varying_[random.below(varying_.size())];
    point[axis] = other_value(axis, point[axis], random);
  }
  return point;
}

}  // namespace gpuhost::tune
