// Made-up results with round figures, so that a test can work out by hand what a report must say.
#pragma once

#include "../occurrences.hpp"

#include <gpuhost/testing.hpp>

namespace gpuhost::samples {

// It moves 2 MB, and its interval is 1% to either side.
CaseResult timed(const std::string& variant, double seconds, Parameters problem = {{"n", 1000}},
                 Parameters launch = {});

CaseResult failed(const std::string& variant, Status status, const std::string& message,
                  Parameters launch = {});

// Of the plugin "demo" on a GPU whose peak is 1,000 GB/s, with the default report.
Results sweep(std::vector<CaseResult> cases);

// Part `shard` of `shards`, dealt out in turn.
Results shard_of(const Results& whole, int shard, int shards);

// Runs gpuhost in a folder of its own.
class Workspace {
 public:
  std::string save(const std::string& name, const Results& results) const;
  std::string read(const std::string& name) const;
  testing::Outcome run(const testing::Arguments& arguments) const;

  // Saves the results and gives them to `gpuhost report` with these options.
  testing::Outcome report(const Results& results, testing::Arguments options = {}) const;

  TemporaryFolder folder;
};

using testing::occurrences;

// The first line that has `part`, with each run of spaces as one.
std::string line_with(std::string_view text, std::string_view part);

}  // namespace gpuhost::samples
