#include "rules.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <utility>

namespace gpuhost::tune {
namespace {

constexpr std::uint64_t countless = std::uint64_t{1} << 62;

// The walk ends after this many forbidden points in a row, so a space up to this size is always
// walked in full. If 1 point in 10,000 is allowed, such a run has a chance of 4 in 10^12.
constexpr std::uint64_t patience = 1 << 18;

// The answers are forgotten when there are more than this. Freeing many more at once would hold up
// a step for longer than asking again does.
constexpr std::size_t most_answers = 1 << 15;

// Shuffles the numbers below `count` without storing them. Adding, multiplying by an odd number and
// folding the upper bits onto the lower each map the numbers of a given width one to one. A result
// that is too large is mapped again, which keeps the mapping one to one.
std::uint64_t shuffled(std::uint64_t number, std::uint64_t count, std::uint64_t seed) {
  const std::uint64_t mask = std::bit_ceil(count) - 1;
  const int half = std::popcount(mask) / 2 + 1;
  do {
    Random keys(seed, countless);
    for (int round = 0; round < 4; ++round) {
      number += keys.bits();
      number = (number * (keys.bits() | 1)) & mask;
      number ^= number >> half;
    }
  } while (number >= count);
  return number;
}

}  // namespace

std::size_t PointHash::operator()(const Point& point) const {
  std::uint64_t hash = 0;
  for (const std::size_t index : point) hash = Random::mix(hash + index + 1);
  return hash;
}

Rules::Rules(const Space& space, Allowed allowed, std::uint64_t seed)
    : space_(space), allowed_(std::move(allowed)), seed_(seed) {
  for (std::size_t axis = 0; axis < space.axis_count(); ++axis) {
    const std::size_t size = space.size(axis);
    point_count_ = size != 0 && point_count_ > countless / size ? countless : point_count_ * size;
  }
}

void Rules::ask(std::vector<Point> points) {
  const std::vector<bool> answers = allowed_(points);
  if (answers.size() != points.size()) {
    throw std::invalid_argument("the rules must give one answer for each point");
  }
  for (std::size_t i = 0; i < points.size(); ++i) answers_[std::move(points[i])] = answers[i];
}

std::vector<Point> Rules::filter(std::vector<Point> points) {
  if (!allowed_) return points;
  if (answers_.size() > most_answers) answers_.clear();
  std::vector<Point> unknown;
  for (const Point& point : points) {
    if (!answers_.contains(point)) unknown.push_back(point);
  }
  if (!unknown.empty()) ask(std::move(unknown));
  std::erase_if(points, [&](const Point& point) { return !answers_.at(point); });
  return points;
}

Point Rules::point_of_walk(std::uint64_t step) const {
  if (point_count_ == countless) {
    // Among so many points, independent draws as good as never repeat.
    Random random(seed_, countless + step);
    return space_.random_point(random);
  }
  std::uint64_t number = shuffled(step, point_count_, seed_);
  Point point(space_.axis_count());
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    point[axis] = number % space_.size(axis);
    number /= space_.size(axis);
  }
  return point;
}

bool Rules::walk_further() {
  // Batches start small, which is enough where most points are allowed, and then double.
  const std::uint64_t batch = std::clamp<std::uint64_t>(steps_, 64, 1024);
  const std::uint64_t end =
      std::min({steps_ + batch, steps_at_last_find_ + patience, point_count_});
  std::vector<Point> points;
  for (std::uint64_t step = steps_; step < end; ++step) points.push_back(point_of_walk(step));
  const std::size_t before = found_.size();
  for (Point& point : filter(std::move(points))) found_.push_back(std::move(point));
  if (found_.size() > before) steps_at_last_find_ = end;
  return std::exchange(steps_, end) < end;
}

std::vector<Point> Rules::first_untried(const PointSet& tried, std::size_t count) {
  std::vector<Point> points;
  for (std::size_t i = 0; points.size() < count; ++i) {
    while (i == found_.size()) {
      if (!walk_further()) return points;
    }
    if (!tried.contains(found_[i])) points.push_back(found_[i]);
  }
  return points;
}

}  // namespace gpuhost::tune
