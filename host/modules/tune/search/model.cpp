// The formulas are the usual ones for Gaussian-process regression. With K for the similarities of
// the observations to each other, plus the noise on its diagonal, y for their values, and k for a
// new point's similarities to them:
//
//   influence = K^-1 (y - base)
//   mean      = base + k . influence
//   deviation = sqrt(variance (1 - k . K^-1 k))
#include "model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace gpuhost::tune {
namespace {

// What is assumed before anything is learnt: the weights of identity, position and alignment, and
// the noise. The noise also stands for quirks of single cases, which say nothing of their
// neighbours.
constexpr Differences usual_weights = {1, 1.5, 1};
constexpr double usual_noise = 0.1;

constexpr int learning_rounds = 10;

Posterior posterior_of(Matrix similarities, double noise,
                       const std::vector<Observation>& observations) {
  const std::size_t n = observations.size();
  std::vector<double> values;
  for (std::size_t i = 0; i < n; ++i) {
    similarities[i][i] += noise;
    values.push_back(observations[i].value);
  }
  Posterior posterior{.whitener = invert_lower(cholesky(similarities))};

  posterior.base = std::accumulate(values.begin(), values.end(), 0.0) / n;
  for (double& value : values) value -= posterior.base;
  const std::vector<double> white = lower_times(posterior.whitener, values);
  // The floor keeps equal values from causing a division by zero.
  posterior.variance = std::max(dot(white.data(), white.data(), n) / n, 1e-20);

  posterior.influence.resize(n);
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      posterior.influence[j] += posterior.whitener[i][j] * white[i];
    }
  }
  return posterior;
}

Places places_of(const Space& space, const std::vector<Observation>& observations) {
  Places places(space.axis_count());
  for (std::size_t axis = 0; axis < places.size(); ++axis) {
    for (const Observation& observation : observations) {
      places[axis].push_back(space.place(axis, observation.point[axis]));
    }
  }
  return places;
}

// A row for each pair of observations, with its differences on every axis.
Matrix differences_of_pairs(const Space& space, const std::vector<Observation>& observations) {
  const std::size_t n = observations.size();
  const Places places = places_of(space, observations);
  Matrix pairs(n * (n - 1) / 2, places.size() * difference_kinds);
  for (std::size_t i = 0, pair = 0; i < n; ++i) {
    for (std::size_t j = 0; j < i; ++j, ++pair) {
      for (std::size_t axis = 0; axis < places.size(); ++axis) {
        std::ranges::copy(differences(places[axis][i], places[axis][j]),
                          pairs[pair] + axis * difference_kinds);
      }
    }
  }
  return pairs;
}

// The slope of the log-likelihood along the logarithm of each weight. The last one is the noise.
std::vector<double> likelihood_slopes(const Matrix& pairs, const std::vector<double>& weights,
                                      const std::vector<Observation>& observations) {
  const std::size_t n = observations.size();
  Matrix similarities(n, n);
  for (std::size_t i = 0, pair = 0; i < n; ++i) {
    for (std::size_t j = 0; j < i; ++j, ++pair) {
      similarities[i][j] = std::exp(-dot(pairs[pair], weights.data(), pairs.columns()));
    }
    similarities[i][i] = 1;
  }
  const Posterior posterior = posterior_of(similarities, weights.back(), observations);
  const Matrix inverse = transposed_times_itself(posterior.whitener);
  // How much the log-likelihood would gain if observations i and j were more similar.
  const auto gain = [&](std::size_t i, std::size_t j) {
    return posterior.influence[i] * posterior.influence[j] / posterior.variance - inverse[i][j];
  };

  std::vector<double> slopes(weights.size());
  for (std::size_t i = 0, pair = 0; i < n; ++i) {
    for (std::size_t j = 0; j < i; ++j, ++pair) {
      const double pull = gain(i, j) * similarities[i][j];
      for (std::size_t w = 0; w < pairs.columns(); ++w) slopes[w] -= pull * pairs[pair][w];
    }
    slopes.back() += gain(i, i) / 2;
  }
  for (std::size_t w = 0; w < weights.size(); ++w) slopes[w] *= weights[w];
  return slopes;
}

}  // namespace

Weights learn_weights(const Space& space, const std::vector<Observation>& observations) {
  // Sharing the weights among the axes keeps two random points about as similar in any space.
  const double sharers = std::max<std::size_t>(space.varying_axis_count(), 1);
  std::vector<double> usual;
  for (std::size_t axis = 0; axis < space.axis_count(); ++axis) {
    for (const double weight : usual_weights) usual.push_back(weight / sharers);
  }
  usual.push_back(usual_noise);

  // Resilient propagation: each weight moves uphill by a step of its own, which grows while the
  // slope keeps its sign and shrinks when the weight has overshot.
  const Matrix pairs = differences_of_pairs(space, observations);
  std::vector<double> weights = usual;
  std::vector<double> steps(weights.size(), 0.5);
  std::vector<double> slopes_before(weights.size());
  for (int round = 0; round < learning_rounds; ++round) {
    const std::vector<double> slopes = likelihood_slopes(pairs, weights, observations);
    for (std::size_t w = 0; w < weights.size(); ++w) {
      // A few observations fit many weights, so a log-normal prior pulls towards the usual ones.
      const double slope = slopes[w] - std::log(weights[w] / usual[w]);
      if (std::abs(slope) < 1e-6) continue;
      steps[w] *= slope * slopes_before[w] < 0 ? 0.5 : 1.1;
      weights[w] *= std::exp(std::copysign(steps[w], slope));
      slopes_before[w] = slope;
    }
  }

  Weights learnt{.axes = std::vector<Differences>(space.axis_count()), .noise = weights.back()};
  for (std::size_t w = 0; w + 1 < weights.size(); ++w) {
    learnt.axes[w / difference_kinds][w % difference_kinds] = weights[w];
  }
  return learnt;
}

Model::Model(const Space& space, Weights weights, const std::vector<Observation>& observations)
    : space_(space),
      weights_(std::move(weights)),
      observation_count_(observations.size()),
      places_(places_of(space, observations)) {
  Matrix among(observation_count_, observation_count_);
  for (std::size_t i = 0; i < observation_count_; ++i) {
    std::ranges::copy(similarities(observations[i].point), among[i]);
  }
  posterior_ = posterior_of(std::move(among), weights_.noise, observations);
}

std::vector<double> Model::similarities(const Point& point) const {
  std::vector<double> distances(observation_count_);
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    const Place here = space_.place(axis, point[axis]);
    const Differences weight = weights_.axes[axis];
    for (std::size_t i = 0; i < distances.size(); ++i) {
      const Differences apart = differences(here, places_[axis][i]);
      distances[i] += weight[0] * apart[0] + weight[1] * apart[1] + weight[2] * apart[2];
    }
  }
  std::vector<double> similar(distances.size());
  for (std::size_t i = 0; i < similar.size(); ++i) similar[i] = std::exp(-distances[i]);
  return similar;
}

double Model::mean(const std::vector<double>& similar) const {
  return posterior_.base + dot(similar.data(), posterior_.influence.data(), similar.size());
}

double Model::mean(const Point& point) const { return mean(similarities(point)); }

Prediction Model::predict(const Point& point) const {
  const std::vector<double> similar = similarities(point);
  const std::vector<double> white = lower_times(posterior_.whitener, similar);
  const double unexplained = std::max(1 - dot(white.data(), white.data(), white.size()), 1e-12);
  return {mean(similar), std::sqrt(posterior_.variance * unexplained)};
}

}  // namespace gpuhost::tune
