// A case before it runs, and after.
#pragma once

#include "host/model/settings.hpp"

#include <gpuhost/results.hpp>

#include <set>

namespace gpuhost {

struct PlannedCase {
  CaseResult result;  // all that is known before it runs; a skipped case is complete
  Parameters settings;
  unsigned cuda_block = 0;
  std::uint64_t order = 0;
  bool is_repeat = false;  // it has passed and concluded in another order

  // The problem's, the launch's and the settings.
  Parameters values() const;
};

// The cases of one variant and problem, which may be too many to list.
struct SearchSpace {
  Parameters problem;  // before the exercise has adjusted it
  std::vector<std::pair<std::string, std::vector<Value>>> dimensions;
};

struct SweepPlan {
  std::vector<PlannedCase> cases;  // those of one problem are together, and within it of a variant
  std::vector<std::string> warnings;
  std::vector<SearchSpace> spaces;  // of a search: one for each of the cases
  std::vector<bool> allowed;        // for each point of a PointsQuestion
};

struct CaseOutcome {
  CaseResult result;
  bool spoils_process = false;  // the next case needs a new one

  // From `conclude`.
  std::vector<std::string> lines;
  std::vector<std::string> warnings;
  std::set<std::string> keys_seen;
  std::string input_error;
};

// Description::require_kernels is recorded as this technique, so that the simulator checks it after
// a GPU's run. The message of a case that has missed any other begins with `result_is_right`.
inline constexpr const char* kernels_write_outputs = "kernels write the outputs";
inline constexpr const char* result_is_right = "the result is right, but the task also requires ";

// A case that failed keeps no time.
void fail(CaseResult& result, Status status, const std::string& message);

// A finding is the cause and anything else its effect, so it becomes the message.
void fail_on_findings(CaseResult& result);

// The last line of a failure that the orders before this one did not show.
std::string how_to_repeat(std::uint64_t order, const std::string& option = "--order");

// The same for a failure that only the barely optimised build has shown.
inline constexpr const char* only_when_literal =
    "\n  this showed in a second build with less optimisation; nvcc's usual one hides it";

// The kinds of finding that count in that build. It does not inline atomics, so the checker cannot
// tell what their results are used for, and would take good code for a race.
inline bool counts_when_literal(const std::string& kind) {
  return kind == "uninitialized-read" || kind == "out-of-bounds" || kind == "local-memory";
}

inline constexpr const char* no_literal_build =
    "nvcc failed with less optimisation, so there is no second build to check";

// Equal for findings of one kind at the same lines, whichever threads and elements they name.
std::string finding_key(const std::string& kind, const std::string& message);

}  // namespace gpuhost
