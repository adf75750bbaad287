#pragma once

#include <gpuhost/testing.hpp>

namespace gpuhost::testing {

inline Outcome probe(const Arguments& arguments) { return run_exercise("probe", "cpu", arguments); }

// "variant a=1 b=2" for each case, with only the parameters that are asked for.
inline std::string cases_of(const Outcome& outcome, const Arguments& shown) {
  std::string text;
  for (const CaseResult& result : outcome.cases) {
    text += (text.empty() ? "" : ", ") + result.variant;
    const Parameters parameters = result.parameters();
    for (const std::string& name : shown) {
      if (parameters.has(name)) text += " " + name + "=" + parameters.text(name);
    }
  }
  return text;
}

}  // namespace gpuhost::testing
