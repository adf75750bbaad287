// A Gaussian process: from the values at some points, it predicts the value at any other point and
// says how unsure it is.
//
// Its one assumption is that similar points have similar values. The similarity of two points is
// exp(-d), where d is a weighted sum of their differences on all axes. The weights are learnt, so
// an axis that has no effect ends with small ones, and what was seen at one of its values is
// believed of all the others.
#pragma once

#include <vector>

#include "matrix.hpp"
#include "search.hpp"
#include "space.hpp"

namespace gpuhost::tune {

struct Observation {
  Point point;
  double value;

  bool operator==(const Observation&) const = default;
};

struct Weights {
  std::vector<Differences> axes;
  double noise = 0;  // The variance of a value's own scatter, as a share of the model's.
};

// The weights that explain the observations best. The work grows as the cube of their
// number, here and in Model's constructor. Both need at least one observation.
Weights learn_weights(const Space& space, const std::vector<Observation>& observations);

// What the observations imply, given their similarities to each other.
struct Posterior {
  Matrix whitener;                // L^-1, where L L^T is the similarities plus the noise.
  double base = 0;                // The value expected far from every observation.
  double variance = 0;            // The variance of the values there.
  std::vector<double> influence;  // What each observation adds to `base`, per unit of similarity.
};

// Where the observations lie: for each axis, the place of each of them.
using Places = std::vector<std::vector<Place>>;

struct Prediction {
  double mean;
  double deviation;
};

class Model {
 public:
  // `space` must outlive this.
  Model(const Space& space, Weights weights, const std::vector<Observation>& observations);

  double mean(const Point& point) const;
  Prediction predict(const Point& point) const;

 private:
  // To each of the observations.
  std::vector<double> similarities(const Point& point) const;
  double mean(const std::vector<double>& similar) const;

  const Space& space_;
  Weights weights_;
  std::size_t observation_count_;
  Places places_;
  Posterior posterior_;
};

}  // namespace gpuhost::tune
