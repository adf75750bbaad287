#pragma once

#include <gpuhost/results.hpp>

#include <map>

namespace gpuhost {

// What the user asked for, already read as the options' types.
struct PlanRequest {
  std::map<std::string, std::vector<Value>> given;
  std::vector<std::string> variants;  // empty: the default ones
  bool checking = false;
  bool grading = false;
  bool for_learner = false;
};

struct PlannedCase {
  CaseResult result;  // all that is known before it runs; a skipped case is complete
  Parameters settings;
  unsigned cuda_block = 0;
};

struct SweepPlan {
  std::vector<PlannedCase> cases;  // those of one problem are together, and within it of a variant
  std::vector<std::string> notes;
};

}  // namespace gpuhost
