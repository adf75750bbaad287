// Bayesian optimisation. The search opens with a few random points. After that, each step
//
//   1. scores the trials so far by their rank,
//   2. fits a model that predicts the score of any point, and how unsure that prediction is,
//   3. draws a few hundred candidates, at random and near the best trials, and
//   4. picks the candidate that is expected to improve most on the best score.
//
// A candidate can win by a good prediction or by an unsure one, so the search both refines what it
// has found and looks where it has not been. Each step has a random stream of its own, and all that
// is kept between steps can be worked out again, which is what lets a search resume.
#include "search.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "model.hpp"
#include "rules.hpp"
#include "space.hpp"

namespace gpuhost::tune {
namespace {

constexpr std::size_t opening_trials = 16;

// These bound the time of a step, however many trials there are.
constexpr std::size_t most_to_learn_from = 100;
constexpr std::size_t most_to_predict_from = 200;

// How many candidates of each kind a step draws.
constexpr std::size_t random_candidates = 200;
constexpr std::size_t random_candidates_under_strict_rules = 800;
constexpr std::size_t mutated_candidates = 150;
constexpr std::size_t neighbour_candidates = 160;

constexpr std::size_t mutated_trials = 24;  // Mutations start from this many of the best trials.
constexpr std::size_t centres = 3;          // Neighbours surround this many of the best points.
constexpr int climbs = 2;

// The score of a trial that `share` of all trials beat: about 4 for the best and -4 for the worst.
// Going by rank suits any metric, and keeps one case that is 100 times too slow from hiding the
// differences among the fast ones. The log-odds then spread the best few apart.
double score_of_rank(double share) {
  constexpr double margin = 0.02;
  return std::log((1 - share + margin) / (share + margin));
}

// The first `count` trials with their scores, best first. Failures share the last rank, which
// steers the search away from their like. Of more than `most` trials, half of those kept are the
// best, and the others are the newest, so that the search does not repeat a recent mistake.
std::vector<Observation> scored(const std::vector<Trial>& trials, std::size_t count,
                                std::size_t most) {
  const auto cost = [&](std::size_t i) { return has_cost(trials[i]) ? *trials[i].cost : HUGE_VAL; };
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::stable_sort(order, {}, cost);

  std::vector<bool> kept(count);
  const std::size_t best = std::min(count, most / 2);
  for (std::size_t rank = 0; rank < best; ++rank) kept[order[rank]] = true;
  for (std::size_t i = count, room = most - best; i > 0 && room > 0; --i) {
    if (!kept[i - 1]) --room;
    kept[i - 1] = true;
  }

  std::vector<Observation> observations;
  for (const std::size_t i : order) {
    if (!kept[i]) continue;
    const auto [first, end] = std::ranges::equal_range(order, cost(i), {}, cost);
    const double middle_rank = (first - order.begin()) + (end - first) / 2.0;
    observations.push_back({trials[i].point, score_of_rank(middle_rank / count)});
  }
  return observations;
}

// By how much a normally distributed score exceeds `best` on average, a lower one counting as 0.
double expected_improvement(Prediction prediction, double best) {
  const double z = (prediction.mean - best) / prediction.deviation;
  const double chance = std::erfc(-z / std::numbers::sqrt2) / 2;
  const double density = std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi);
  return prediction.deviation * (z * chance + density);
}

std::vector<Point> random_points(const Space& space, std::size_t count, Random& random) {
  std::vector<Point> points(count);
  for (Point& point : points) point = space.random_point(random);
  return points;
}

// Rules often tie two axes together, so that a point cannot move along either alone. Changing two
// or three at once gets past that.
std::vector<Point> mutations(const Space& space, const std::vector<Observation>& best_first,
                             Random& random) {
  std::vector<Point> points;
  for (std::size_t i = 0; i < mutated_candidates; ++i) {
    // Drawing twice favours the better trials.
    const std::size_t among = 1 + random.below(std::min(best_first.size(), mutated_trials));
    points.push_back(space.mutated(best_first[random.below(among)].point, 2 + i % 2, random));
  }
  return points;
}

std::vector<Point> neighbours_of_best(const Space& space,
                                      const std::vector<Observation>& best_first, Random& random) {
  std::vector<Point> points;
  for (std::size_t i = 0; i < std::min(centres, best_first.size()); ++i) {
    for (Point& point : space.neighbours(best_first[i].point, random)) {
      points.push_back(std::move(point));
    }
  }
  while (points.size() > neighbour_candidates) {
    points[random.below(points.size())].swap(points.back());
    points.pop_back();
  }
  return points;
}

}  // namespace

class Search::State {
 public:
  State(const std::vector<Axis>& axes, Allowed allowed, std::uint64_t seed)
      : space_(axes), rules_(space_, std::move(allowed), seed), seed_(seed) {}

  std::vector<Point> next(const std::vector<Trial>& so_far, std::size_t most) {
    space_.check(so_far);
    runners_up.clear();
    if (most == 0) return {};
    PointSet tried;
    for (const Trial& trial : so_far) tried.insert(trial.point);
    if (so_far.size() < opening_trials) {
      return rules_.first_untried(tried, std::min(most, opening_trials - so_far.size()));
    }
    if (std::optional<Point> point = most_promising(so_far, tried)) return {std::move(*point)};
    // The walk misses no point, so it also finds the last ones of a space that is nearly used up.
    return rules_.first_untried(tried, 1);
  }

  std::vector<Point> runners_up;

 private:
  // Learning is slow and one more trial changes little, so it is done again only when the trials
  // have grown by an eighth. Those moments are fixed, so a resumed search has the same weights.
  const Weights& weights(const std::vector<Trial>& so_far) {
    std::size_t count = opening_trials;
    while (count + count / 8 <= so_far.size()) count += count / 8;
    std::vector<Observation> observations = scored(so_far, count, most_to_learn_from);
    if (observations != learnt_from_) {
      weights_ = learn_weights(space_, observations);
      learnt_from_ = std::move(observations);
    }
    return weights_;
  }

  // Empty if the trials all came out alike, or if no candidate is both allowed and untried.
  std::optional<Point> most_promising(const std::vector<Trial>& so_far, PointSet seen) {
    const std::vector<Observation> trials = scored(so_far, so_far.size(), most_to_predict_from);
    if (trials.front().value == trials.back().value) return std::nullopt;
    const Model model(space_, weights(so_far), trials);

    std::vector<Observation> candidates;  // With their expected improvements, greatest first.
    const auto consider = [&](std::vector<Point> points) {
      std::vector<Point> unseen;
      for (Point& point : points) {
        if (seen.insert(point).second) unseen.push_back(std::move(point));
      }
      for (Point& point : rules_.filter(std::move(unseen))) {
        const double promise = expected_improvement(model.predict(point), trials.front().value);
        candidates.push_back({std::move(point), promise});
      }
      std::ranges::stable_sort(candidates, std::greater{}, &Observation::value);
    };

    Random random(seed_, so_far.size());
    consider(random_points(space_, random_candidates, random));
    if (candidates.empty()) {
      consider(random_points(space_, random_candidates_under_strict_rules, random));
    }
    consider(mutations(space_, trials, random));
    consider(neighbours_of_best(space_, trials, random));
    // The best candidates have neighbours too, which the model may like still better.
    for (int i = 0; i < climbs; ++i) consider(neighbours_of_best(space_, candidates, random));

    if (candidates.empty()) return std::nullopt;
    for (std::size_t i = 1; i < candidates.size(); ++i)
      runners_up.push_back(std::move(candidates[i].point));
    return candidates.front().point;
  }

  Space space_;
  Rules rules_;
  std::uint64_t seed_;
  std::vector<Observation> learnt_from_;
  Weights weights_;
};

Search::Search(const std::vector<Axis>& axes, Allowed allowed, std::uint64_t seed)
    : state_(std::make_unique<State>(axes, std::move(allowed), seed)) {}
Search::Search(Search&&) noexcept = default;
Search& Search::operator=(Search&&) noexcept = default;
Search::~Search() = default;

std::vector<Point> Search::next(const std::vector<Trial>& so_far, std::size_t most) {
  return state_->next(so_far, most);
}

std::vector<Point> Search::runners_up(std::size_t most) const {
  const std::vector<Point>& all = state_->runners_up;
  return {all.begin(), all.begin() + static_cast<std::ptrdiff_t>(std::min(most, all.size()))};
}

}  // namespace gpuhost::tune
