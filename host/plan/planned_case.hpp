#pragma once

#include "host/cli/request.hpp"

#include <gpuhost/results.hpp>

namespace gpuhost {

struct PlannedCase {
  CaseResult result;  // all that is known before it runs; a skipped case is complete
  Parameters settings;
  unsigned cuda_block = 0;
};

struct SweepPlan {
  std::vector<PlannedCase> cases;  // those of one problem are together, and within it of a variant
  std::vector<std::string> warnings;
};

}  // namespace gpuhost
