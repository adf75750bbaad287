// How much each axis matters. Averaging the costs at each of its values would mislead, because a
// search tries the good values of all axes together. So a model is fitted to the trials, and asked
// how much the cost varies when one axis moves and the others stay as they were in a trial.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "model.hpp"
#include "search.hpp"
#include "space.hpp"

namespace gpuhost::tune {
namespace {

// These bound the time, however many trials there are.
constexpr std::size_t most_trials_to_fit = 256;
constexpr std::size_t most_trials_to_vary = 64;
constexpr std::size_t most_values_to_vary = 16;

template <class T>
std::vector<T> evenly_thinned(const std::vector<T>& all, std::size_t most) {
  const std::size_t count = std::min(all.size(), most);
  std::vector<T> some(count);
  for (std::size_t i = 0; i < count; ++i) some[i] = all[i * all.size() / count];
  return some;
}

// The trials that have a cost, with values from 0 to 1. Empty if the costs are all equal.
std::vector<Observation> scaled_costs(const std::vector<Trial>& trials) {
  std::vector<Observation> observations;
  for (const Trial& trial : trials) {
    if (has_cost(trial)) observations.push_back({trial.point, *trial.cost});
  }
  observations = evenly_thinned(observations, most_trials_to_fit);
  if (observations.empty()) return {};

  // Parameters tend to multiply a time or a rate, and logarithms make doubling count the same for
  // a fast case as for a slow one. Other costs are halved so that their range cannot overflow.
  const bool same_sign = std::ranges::all_of(observations, [&](const Observation& observation) {
    return observations.front().value > 0 ? observation.value > 0 : observation.value < 0;
  });
  double least = HUGE_VAL;
  double greatest = -HUGE_VAL;
  for (Observation& observation : observations) {
    observation.value = same_sign ? std::log(std::abs(observation.value)) : observation.value / 2;
    least = std::min(least, observation.value);
    greatest = std::max(greatest, observation.value);
  }
  if (least == greatest) return {};
  for (Observation& observation : observations) {
    observation.value = (observation.value - least) / (greatest - least);
  }
  return observations;
}

// The variance of the model's predictions as one axis of `point` takes each of `values`.
double variance_along(const Model& model, Point point, std::size_t axis,
                      const std::vector<std::size_t>& values) {
  std::vector<double> costs;
  for (const std::size_t value : values) {
    point[axis] = value;
    costs.push_back(model.mean(point));
  }
  const double mean = std::accumulate(costs.begin(), costs.end(), 0.0) / costs.size();
  double squares = 0;
  for (const double cost : costs) squares += (cost - mean) * (cost - mean);
  return squares / costs.size();
}

}  // namespace

std::vector<double> importance(const std::vector<Axis>& axes, const std::vector<Trial>& trials) {
  const Space space(axes);
  space.check(trials);
  std::vector<double> shares(axes.size());
  const std::vector<Observation> observations = scaled_costs(trials);
  if (observations.empty()) return shares;

  const Model model(space, learn_weights(space, observations), observations);
  const std::vector<Observation> starts = evenly_thinned(observations, most_trials_to_vary);
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    // Of a value that was never measured, the model could only guess.
    std::set<std::size_t> measured;
    for (const Observation& observation : observations) measured.insert(observation.point[axis]);
    const std::vector<std::size_t> values =
        evenly_thinned<std::size_t>({measured.begin(), measured.end()}, most_values_to_vary);
    for (const Observation& start : starts) {
      shares[axis] += variance_along(model, start.point, axis, values);
    }
  }
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share = total > 0 ? share / total : 0;
  return shares;
}

}  // namespace gpuhost::tune
