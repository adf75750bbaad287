#include "host/reports/outputs.hpp"

#include "host/reports/terminal.hpp"

#include <unistd.h>

namespace gpuhost {

void add_output_options(OptionSet& options) {
  options.add("Output (- is standard output)", {{"json", "FILE", "write the results as JSON"}});
}

Outputs::Outputs(const GivenOptions& given) : destinations_(given, {"json"}) {}

void Outputs::write(const Results& results) const {
  if (takes_standard_output()) {
    console::relay(failures_text(results, TerminalStyle::of(STDERR_FILENO)));
  } else {
    print(terminal_text(results, TerminalStyle::of(STDOUT_FILENO)));
  }
  destinations_.write([&](const std::string&) { return to_json_text(results); });
}

}  // namespace gpuhost
