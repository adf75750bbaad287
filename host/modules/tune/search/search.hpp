// Finds a good point of a space that is too large to sweep, in few trials. It knows nothing of
// kernels: the caller tries each point, and says what it cost.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

namespace gpuhost::tune {

// A parameter. A point names one of its values by an index below `size`.
struct Axis {
  std::size_t size;
  std::vector<double> numbers;  // The values, in any order. Empty for words, which have no order.
};

// An index for each axis.
using Point = std::vector<std::size_t>;

struct Trial {
  Point point;
  // Lower is better. Empty for a case that did not compile, launch or verify. A cost that is not
  // finite counts as empty.
  std::optional<double> cost;
};

// Says of each point whether it may be tried, and must always say the same of it. It is asked about
// many points at once, since a call may be slow. An empty function allows every point.
using Allowed = std::function<std::vector<bool>(const std::vector<Point>&)>;

inline bool has_cost(const Trial& trial) { return trial.cost && std::isfinite(*trial.cost); }

// Axes, trials or answers whose sizes do not fit each other cause a std::invalid_argument.
class Search {
 public:
  Search(const std::vector<Axis>& axes, Allowed allowed, std::uint64_t seed);
  Search(Search&&) noexcept;
  Search& operator=(Search&&) noexcept;
  ~Search();

  // Up to `most` allowed points that are not in `so_far`, or none if no such point can be found.
  // There are several only at the start, where the points do not depend on each other's results.
  //
  // The choice depends only on the seed and on `so_far`, so a new Search that is given the trials
  // of an interrupted one, in their order, goes on as that would have. `so_far` may hold points
  // that the search did not choose.
  std::vector<Point> next(const std::vector<Trial>& so_far, std::size_t most);

  // Up to `most` points that the last call of `next` ranked just behind its choice.
  std::vector<Point> runners_up(std::size_t most) const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

// For each axis, its share of the variation in cost around the points that were tried. The shares
// sum to 1, or are all zero if the trials cannot tell, as when all cost the same.
std::vector<double> importance(const std::vector<Axis>& axes, const std::vector<Trial>& trials);

}  // namespace gpuhost::tune
