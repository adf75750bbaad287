// The commands that a search offers for copying. Each is the user's own, changed where it must be.
#pragma once

#include "host/cli/options.hpp"
#include "host/model/cases.hpp"

namespace gpuhost::tune {

struct CommandLines {
  const PluginFacts& facts;
  GivenOptions typed;

  // Runs only this case of the plan's space at `index`.
  std::string for_case(const CaseResult& result, const SweepPlan& plan, std::size_t index,
                       const RunInfo& run) const;
  // Goes on with the search in this file, and keeps its results there.
  std::string for_resuming(const std::string& file, const RunInfo& run) const;
};

}  // namespace gpuhost::tune
