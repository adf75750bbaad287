// What a search makes least or greatest.
#pragma once

#include <gpuhost/results.hpp>

namespace gpuhost::tune {

struct Objective {
  std::string name = "time";
  bool maximizes = false;

  // Empty unless the case is verified and has that figure. An exercise's metric wins over gpuhost's
  // own figure of the same name.
  std::optional<double> value_of(const CaseResult& result) const;
  double cost_of(double value) const { return maximizes ? -value : value; }
  std::string text_of(double value) const;

  bool rests_on_time() const;
  bool seeks_speed() const { return rests_on_time() && maximizes == (name != "time"); }
  // Whether another run of this case could give another value.
  bool is_noisy(const CaseResult& result) const;
};

// The objectives that this case has a value for.
std::vector<std::string> objectives_of(const CaseResult& result);

}  // namespace gpuhost::tune
