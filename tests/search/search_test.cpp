// The search, on made-up costs whose best points are known.
#include "host/modules/tune/search/search.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <stdexcept>

namespace gpuhost::tune {
namespace {

using Cost = std::function<std::optional<double>(const Point&)>;
using Points = std::vector<Point>;

Axis words(std::size_t count) { return {count, {}}; }

Axis from_one_to(std::size_t last) {
  Axis axis{last, std::vector<double>(last)};
  std::iota(axis.numbers.begin(), axis.numbers.end(), 1);
  return axis;
}

Allowed where(const std::function<bool(const Point&)>& rule) {
  return [rule](const Points& points) {
    std::vector<bool> answers(points.size());
    std::transform(points.begin(), points.end(), answers.begin(), rule);
    return answers;
  };
}

std::vector<Trial> run(Search search, const Cost& cost, std::size_t budget, std::size_t most = 1,
                       std::vector<Trial> trials = {}) {
  while (trials.size() < budget) {
    const std::size_t asked = std::min(most, budget - trials.size());
    const Points points = search.next(trials, asked);
    REQUIRE(points.size() <= asked);
    if (points.empty()) break;
    for (const Point& point : points) trials.push_back({point, cost(point)});
  }
  return trials;
}

Points points_of(const std::vector<Trial>& trials) {
  Points points(trials.size());
  std::ranges::transform(trials, points.begin(), &Trial::point);
  return points;
}

std::set<Point> distinct(const std::vector<Trial>& trials) {
  const Points points = points_of(trials);
  return {points.begin(), points.end()};
}

Trial best_of(const std::vector<Trial>& trials) {
  return std::ranges::min(trials, {}, [](const Trial& t) { return t.cost.value_or(HUGE_VAL); });
}

// 40,000 points, of which {6, 13, 2, 3} costs least. 100 random ones hold it once in 400 times.
const std::vector<Axis> bowl_axes = {from_one_to(20), from_one_to(20), from_one_to(20), words(5)};
const Point bowl_bottom = {6, 13, 2, 3};

double bowl(const Point& p) {
  return 1 + std::pow(p[0] - 6.0, 2) + std::pow(p[1] - 13.0, 2) + std::pow(p[2] - 2.0, 2) +
         (p[3] == 3 ? 0 : 20);
}

const Allowed bowl_rules = where([](const Point& p) { return p[0] + p[1] < 30; });

TEST_CASE("a search finds the best of 40,000 points in 100 trials") {
  for (const std::uint64_t seed : {1, 2, 3}) {
    CHECK(best_of(run({bowl_axes, bowl_rules, seed}, bowl, 100)).point == bowl_bottom);
  }
}

TEST_CASE("only the order of the costs matters, so they may be negative or huge") {
  const Points usual = points_of(run({bowl_axes, {}, 1}, bowl, 40));
  const Cost negated_rate = [](const Point& p) { return -1 / bowl(p); };
  const Cost either_sign = [](const Point& p) { return (bowl(p) - 100) * 1e305; };
  CHECK(points_of(run({bowl_axes, {}, 1}, negated_rate, 40)) == usual);
  CHECK(points_of(run({bowl_axes, {}, 1}, either_sign, 40)) == usual);
}

TEST_CASE("numbers are near each other by their values, in whatever order they are listed") {
  Axis scrambled = from_one_to(1000);
  for (std::size_t i = 0; i < 1000; ++i) scrambled.numbers[i] = 1 + i * 377 % 1000;
  const Cost cost = [&](const Point& p) {
    return std::abs(scrambled.numbers[p[0]] - 300) + std::abs(scrambled.numbers[p[1]] - 700);
  };
  // 150 random points come this near about once in 30 times.
  CHECK(*best_of(run({{scrambled, scrambled}, {}, 1}, cost, 150)).cost <= 10);
}

TEST_CASE("a search learns to stay out of a region that fails") {
  const Cost cost = [](const Point& p) {
    return p[0] < 10 ? std::optional(bowl(p)) : std::nullopt;
  };
  const std::vector<Trial> trials = run({bowl_axes, {}, 1}, cost, 80);
  // Half of the space fails, so 60 random points would fail about 30 times.
  CHECK(std::count_if(trials.begin() + 20, trials.end(), has_cost) > 45);
}

TEST_CASE("a cost that is not finite counts as a failure") {
  const auto failing_as = [](std::optional<double> failure) {
    const Cost cost = [&](const Point& p) { return p[0] < 10 ? bowl(p) : failure; };
    return points_of(run({bowl_axes, {}, 1}, cost, 30));
  };
  CHECK(failing_as(NAN) == failing_as(std::nullopt));
  CHECK(failing_as(-HUGE_VAL) == failing_as(std::nullopt));
}

TEST_CASE("a small space is used up exactly, whatever the costs") {
  const std::vector<Axis> axes = {from_one_to(7), words(1), from_one_to(6), words(3)};
  std::set<Point> expected;
  for (std::size_t a = 0; a < 7; ++a) {
    for (std::size_t b = 0; b < std::min<std::size_t>(a, 6); ++b) {
      for (std::size_t c = 0; c < 3; ++c) expected.insert({a, 0, b, c});
    }
  }
  const Cost equal = [](const Point&) { return 1.0; };
  const Cost failing = [](const Point&) { return std::nullopt; };
  for (const Cost& cost : {Cost(bowl), equal, failing}) {
    const Allowed rules = where([](const Point& p) { return p[2] < p[0]; });
    const std::vector<Trial> trials = run({axes, rules, 1}, cost, 1000, 5);
    CHECK(trials.size() == expected.size());
    CHECK(distinct(trials) == expected);
  }
}

TEST_CASE("the only allowed point among 40,000 is found") {
  const Allowed rules = where([](const Point& p) { return p == bowl_bottom; });
  CHECK(points_of(run({bowl_axes, rules, 1}, bowl, 10)) == Points{bowl_bottom});
}

TEST_CASE("a space without axes has one point, and one with an empty axis has none") {
  const Cost cost = [](const Point&) { return 1.0; };
  CHECK(points_of(run({{}, {}, 1}, cost, 10)) == Points{Point{}});
  CHECK(run({{words(3), words(0)}, {}, 1}, cost, 10).empty());
}

TEST_CASE("a search gives up on a huge space in which nothing is allowed") {
  const Allowed rules = where([](const Point&) { return false; });
  CHECK(Search({words(100'000), words(100'000)}, rules, 1).next({}, 4).empty());
}

TEST_CASE("a space may have more points than 64 bits can count") {
  // The count is 2^320, which wraps around to 0.
  const std::vector<Axis> axes(20, from_one_to(65'536));
  const Cost cost = [](const Point& p) { return p[19]; };
  const std::vector<Trial> trials = run({axes, {}, 1}, cost, 40);
  REQUIRE(distinct(trials).size() == 40);
  CHECK(*best_of(trials).cost < 100);
}

TEST_CASE("a search works where the rules allow 1 point in 10,000") {
  const auto rule = [](const Point& p) { return p[0] == p[1] && p[2] == p[3]; };
  const Cost cost = [](const Point& p) { return std::abs(p[4] - 40.0) + std::abs(p[5] - 70.0); };
  const std::vector<Trial> trials =
      run({std::vector(6, from_one_to(100)), where(rule), 1}, cost, 60);
  CHECK(distinct(trials).size() == 60);
  CHECK(std::ranges::all_of(trials, rule, &Trial::point));
  CHECK(*best_of(trials).cost <= 2);
}

TEST_CASE("the rules are asked in batches, and about no point twice") {
  std::size_t calls = 0;
  std::size_t questions = 0;
  std::set<Point> asked;
  const Allowed rules = [&](const Points& points) {
    ++calls;
    questions += points.size();
    asked.insert(points.begin(), points.end());
    return bowl_rules(points);
  };
  run({bowl_axes, rules, 1}, bowl, 40);
  CHECK(questions == asked.size());
  CHECK(calls < 40 * 6);
}

TEST_CASE("a seed gives the same opening with every compiler, and another seed another") {
  // Recorded from a build with g++ 12. The point is that no other build differs.
  CHECK(Search(bowl_axes, {}, 1).next({}, 2) == Points{{0, 17, 3, 2}, {18, 5, 14, 2}});
  CHECK(Search(bowl_axes, {}, 1).next({}, 2) != Search(bowl_axes, {}, 2).next({}, 2));
}

TEST_CASE("the opening comes at once, and what is tried does not depend on how many are taken") {
  CHECK(Search(bowl_axes, bowl_rules, 1).next({}, 8).size() == 8);
  const Points singly = points_of(run({bowl_axes, bowl_rules, 1}, bowl, 40));
  for (const std::size_t most : {3, 100}) {
    CHECK(points_of(run({bowl_axes, bowl_rules, 1}, bowl, 40, most)) == singly);
  }
}

TEST_CASE("a new search goes on from any trial as if it had never stopped") {
  const std::vector<Trial> whole = run({bowl_axes, bowl_rules, 1}, bowl, 60);
  for (std::size_t done = 0; done < whole.size(); ++done) {
    const std::vector<Trial> before(whole.begin(), whole.begin() + done);
    CHECK(Search(bowl_axes, bowl_rules, 1).next(before, 1) == Points{whole[done].point});
  }
}

TEST_CASE("what a search was given in earlier calls leaves no trace") {
  const std::vector<Trial> trials = run({bowl_axes, {}, 1}, bowl, 40);
  const Cost other_cost = [](const Point& p) { return p[2]; };
  Search used(bowl_axes, {}, 1);
  used.next(run({bowl_axes, {}, 2}, other_cost, 40), 1);
  CHECK(used.next(trials, 1) == Search(bowl_axes, {}, 1).next(trials, 1));
}

TEST_CASE("points that the search did not choose are not tried again, even if given twice") {
  const Point first = Search(bowl_axes, {}, 1).next({}, 1).at(0);
  const std::vector<Trial> given = {{first, 50}, {bowl_bottom, 1}, {bowl_bottom, 1.1}};
  CHECK(distinct(run({bowl_axes, {}, 1}, bowl, 40, 4, given)).size() == 39);
}

TEST_CASE("a search still learns from the best of thousands of trials") {
  // The oldest trials differ from the best point only in the word. All later ones are far from it.
  std::vector<Trial> trials;
  for (const std::size_t word : {0, 1, 2, 4}) trials.push_back({{6, 13, 2, word}, 21});
  for (std::size_t i = 0; i < 4000; ++i) {
    const Point far = {i % 20, i / 20 % 20, 10 + i / 400, i % 5};
    trials.push_back({far, bowl(far)});
  }
  CHECK(*best_of(run({bowl_axes, {}, 1}, bowl, trials.size() + 15, 1, trials)).cost < 21);
}

TEST_CASE("sizes that do not fit each other are refused") {
  CHECK_THROWS_AS(Search({Axis{3, {1, 2}}}, {}, 1), std::invalid_argument);
  CHECK_THROWS_AS(Search({words(3)}, {}, 1).next({{{3}, 1.0}}, 1), std::invalid_argument);
  CHECK_THROWS_AS(Search({words(3)}, {}, 1).next({{{0, 0}, 1.0}}, 1), std::invalid_argument);
  const Allowed one_answer = [](const Points&) { return std::vector<bool>{true}; };
  CHECK_THROWS_AS(Search({words(3)}, one_answer, 1).next({}, 1), std::invalid_argument);
}

}  // namespace
}  // namespace gpuhost::tune
