// A whole run of --search: one search for each variant and problem, and their results together.
#pragma once

#include "host/modules/tune/command_lines.hpp"
#include "host/modules/tune/searcher.hpp"

namespace gpuhost::tune {

// Leaves the results in the bench's sweep and in `run`, and their cases in the plan. `resumed`
// names a file of results to go on from, or is empty. Throws what keeps it from starting.
void run_searches(const SearchContext& context, const CommandLines& commands,
                  const std::string& resumed, SweepPlan& plan, RunInfo& run);

}  // namespace gpuhost::tune
