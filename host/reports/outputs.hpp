#pragma once

#include "host/cli/options.hpp"
#include "host/reports/destinations.hpp"

#include <gpuhost/support/results_file.hpp>

namespace gpuhost {

// --json, --csv, --junit, --report and the options that shape a report.
void add_output_options(OptionSet& options);

// Where a command's results are to go.
class Outputs {
 public:
  // Finds all that could go wrong before any work is done, such as a path that cannot be written.
  explicit Outputs(const GivenOptions& given);

  // Whether `-` is among them. Nothing else may go to standard output then.
  bool takes_standard_output() const { return destinations_.takes_standard_output(); }

  // Writes the files, and the table and findings on standard output unless that is taken (then
  // only the failures, on standard error). One file that fails does not keep the others back.
  void write(const Results& results) const;

 private:
  Destinations destinations_;
};

}  // namespace gpuhost
