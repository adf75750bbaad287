// How much each axis matters, on made-up costs whose variances can be worked out on paper.
#include <doctest/doctest.h>

#include <cmath>

#include "host/modules/tune/search/search.hpp"

namespace gpuhost::tune {
namespace {

using Shares = std::vector<double>;

const std::vector<Axis> three_axes = {{4, {1, 2, 3, 4}}, {4, {}}, {4, {1, 2, 4, 8}}};

std::vector<Trial> full_sweep(const std::function<double(const Point&)>& cost) {
  std::vector<Trial> trials;
  for (std::size_t i = 0; i < 64; ++i) {
    const Point point = {i % 4, i / 4 % 4, i / 16};
    trials.push_back({point, cost(point)});
  }
  return trials;
}

void check_shares(const Shares& shares, const Shares& expected) {
  REQUIRE(shares.size() == expected.size());
  double total = 0;
  for (std::size_t axis = 0; axis < shares.size(); ++axis) {
    CHECK(std::abs(shares[axis] - expected[axis]) < 0.03);
    total += shares[axis];
  }
  CHECK(total == doctest::Approx(1));
}

TEST_CASE("an axis with twice the effect has four times the share, for any kind of metric") {
  const auto time = [](const Point& p) { return std::pow(4, p[0]) * std::pow(2, p[1]); };
  const auto negated_rate = [&](const Point& p) { return -1 / time(p); };
  const auto either_sign = [](const Point& p) { return (2.0 * p[0] + p[1] - 4) * 3e307; };
  check_shares(importance(three_axes, full_sweep(time)), {0.8, 0.2, 0});
  check_shares(importance(three_axes, full_sweep(negated_rate)), {0.8, 0.2, 0});
  check_shares(importance(three_axes, full_sweep(either_sign)), {0.8, 0.2, 0});
}

TEST_CASE("two axes that matter only together share alike") {
  const auto cost = [](const Point& p) { return p[0] == p[1] ? 1.0 : 2.0; };
  check_shares(importance(three_axes, full_sweep(cost)), {0.5, 0.5, 0});
}

TEST_CASE("the trials of a search show an axis without effect as such") {
  const std::vector<Axis> axes(5, Axis{8, {1, 2, 3, 4, 5, 6, 7, 8}});
  Search search(axes, {}, 1);
  std::vector<Trial> trials;
  while (trials.size() < 60) {
    const Point point = search.next(trials, 1).at(0);
    trials.push_back({point, std::exp(2.0 * point[1] + point[3])});
  }
  const Shares shares = importance(axes, trials);
  CHECK(shares[0] + shares[2] + shares[4] < 0.01);
  // A full sweep would give 0.8. A search sees little of the bad values, so it is less exact.
  CHECK(std::abs(shares[1] - 0.8) < 0.15);
}

TEST_CASE("an axis that has a cost at only one value has no share") {
  const std::vector<Trial> trials = {{{0, 0, 0}, 1}, {{0, 1, 0}, 2}, {{1, 1, 0}, std::nullopt}};
  CHECK(importance(three_axes, trials) == Shares{0, 1, 0});
}

TEST_CASE("all shares are zero when the trials cannot tell") {
  const Shares zeros(3);
  CHECK(importance(three_axes, {}) == zeros);
  CHECK(importance(three_axes, {{{0, 0, 0}, 1}, {{1, 1, 1}, std::nullopt}}) == zeros);
  CHECK(importance(three_axes, {{{0, 0, 0}, 1}, {{0, 0, 0}, 2}}) == zeros);
  CHECK(importance(three_axes, full_sweep([](const Point&) { return 3.0; })) == zeros);
}

}  // namespace
}  // namespace gpuhost::tune
