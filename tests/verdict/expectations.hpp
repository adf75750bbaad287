#pragma once

#include <gpuhost/testing.hpp>

#include <algorithm>

namespace gpuhost::testing {

// One sweep on each back end at hand.
inline std::vector<Outcome> sweep_everywhere(const std::string& plugin, Arguments arguments) {
  if (std::ranges::count(arguments, "--samples") == 0) {
    arguments.insert(arguments.end(), {"--samples", "1"});
  }
  std::vector<Outcome> outcomes;
  for (const std::string& backend : backends()) {
    const Outcome& outcome = outcomes.emplace_back(run_exercise(plugin, backend, arguments));
    REQUIRE_MESSAGE(!outcome.cases.empty(), outcome.err);
    CHECK_FALSE(outcome.run.partial);
  }
  return outcomes;
}

inline std::string label_of(const CaseResult& result) {
  return result.variant + " " + result.problem.to_string() + " on " + result.backend + ": " +
         result.message;
}

inline void expect_case(const CaseResult& result, Status status,
                        const std::vector<std::string>& message_parts = {}) {
  INFO(label_of(result));
  CHECK(result.status == status);
  CHECK(result.seconds.samples.empty() == (status != Status::ok));
  for (const std::string& part : message_parts) CHECK(result.message == Containing(part));
}

// Every case of the variant, and of its namesake on the host where that ran.
inline void expect(const Outcome& outcome, const std::string& variant, Status status,
                   const std::vector<std::string>& message_parts = {}) {
  outcome.of(variant);
  if (status != Status::ok) CHECK(outcome.status == 1);
  for (const CaseResult& result : outcome.cases) {
    if (result.variant == variant || result.variant == "host-" + variant) {
      expect_case(result, status, message_parts);
    }
  }
}

}  // namespace gpuhost::testing
