#pragma once

#include "host/cli/request.hpp"

#include <gpuhost/results.hpp>

namespace gpuhost {

struct PlannedCase {
  CaseResult result;  // all that is known before it runs; a skipped case is complete
  Parameters settings;
  unsigned cuda_block = 0;

  // The problem's, the launch's and the settings.
  Parameters values() const {
    Parameters all = result.parameters();
    for (const auto& [name, value] : settings.entries()) all.set(name, value);
    return all;
  }
};

struct SweepPlan {
  std::vector<PlannedCase> cases;  // those of one problem are together, and within it of a variant
  std::vector<std::string> warnings;
};

}  // namespace gpuhost
