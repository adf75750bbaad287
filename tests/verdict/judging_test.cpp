// Tolerances, and ways to write `verify` that would pass anything.
#include "expectations.hpp"

namespace gpuhost::testing {
namespace {

std::vector<Outcome> judge_with(const std::string& variants, Arguments arguments = {}) {
  arguments.insert(arguments.end(), {"--variant", variants});
  return sweep_everywhere("verdict-judging", arguments);
}

// The kernel passes with the first value of the option, and fails with the second.
void expect_border(const std::string& option, const std::string& inside, const std::string& outside,
                   Arguments arguments, const std::string& message_part) {
  arguments.insert(arguments.end(), {"--" + option, inside, "--" + option, outside});
  for (const Outcome& outcome : judge_with("close,close-to-doubles", arguments)) {
    for (const CaseResult& result : outcome.cases) {
      if (result.problem.number(option) == std::stod(inside)) {
        expect_case(result, Status::ok);
      } else {
        expect_case(result, Status::wrong, {"'y' differs", message_part});
      }
    }
  }
}

TEST_CASE("the default tolerance follows the scale of the data") {
  expect_border("factor", "1.000005", "1.0001", {"--scale", "1e-30,1,1e30"}, "within");
  expect_border("factor", "1", "0", {"--scale", "1e-9"}, "all of those are 0");
}

TEST_CASE("absolute and relative and ULP tolerances hold up to their border") {
  expect_border("factor", "1.004", "1.006", {"--absolute", "0.01"}, "within 0.01");
  expect_border("factor", "1.009", "1.011", {"--relative", "0.01", "--scale", "1,1e20"}, "within");
  expect_border("steps", "4", "5", {"--ulps", "4", "--scale", "1e-20,1"}, "within 4 ULP");
}

TEST_CASE("a tolerance that would pass zeros is reported for right and wrong kernels") {
  const Arguments tiny{"--scale", "1e-6", "--absolute", "1e-3", "--factor", "0,1"};
  for (const Outcome& outcome : judge_with("close,figure", tiny)) {
    expect(outcome, "close", Status::wrong, {"so wide that zeros would pass for 1,000"});
    expect(outcome, "figure", Status::wrong, {"y[0] is so wide that 0 would pass"});
  }
  for (const Outcome& outcome : judge_with("close", {"--relative", "1"})) {
    expect(outcome, "close", Status::wrong, {"so wide"});
  }
}

TEST_CASE("a tolerance of the plugin's own that would pass zeros is reported") {
  for (const Outcome& outcome : judge_with("own-loop", {"--scale", "1e-6"})) {
    expect(outcome, "own-loop", Status::wrong, {"nothing was verified", "'y'"});
  }
  // Nothing tells these zeros from right ones.
  for (const Outcome& outcome : judge_with("own-loop", {"--scale", "1e-6", "--factor", "0"})) {
    CHECK(outcome.of("own-loop").notes.at(0) == Containing("'y' is all zeros"));
  }
}

TEST_CASE("zeros pass where zeros are right") {
  for (const Outcome& outcome : judge_with("close,own-loop,figure,on-device", {"--scale", "0"})) {
    for (const CaseResult& result : outcome.cases) expect_case(result, Status::ok);
  }
}

TEST_CASE("a negative tolerance is the plugin's fault") {
  for (const Outcome& outcome : judge_with("close", {"--absolute=-1"})) {
    expect(outcome, "close", Status::fault, {"threw in verify", "tolerance is negative"});
  }
}

TEST_CASE("a verify that checks nothing makes the case wrong") {
  for (const Outcome& outcome :
       judge_with("empty-verify,only-reads,only-true,reads-then-true,empty-range,empty-loop,"
                  "empty-buffer,own-copy,itself,one-of-two,unread-accumulator")) {
    CHECK(outcome.cases.size() == 11);
    for (const CaseResult& result : outcome.cases) {
      expect_case(result, Status::wrong, {"nothing was verified"});
    }
    expect(outcome, "one-of-two", Status::wrong, {"'z'"});
  }
}

TEST_CASE("each sound way to write verify passes a right kernel and fails a wrong one") {
  for (const Outcome& outcome : judge_with("close,figure,own-loop,on-device,in-place,written-part",
                                           {"--factor", "1,1.5", "--samples", "5"})) {
    CHECK(outcome.cases.size() == 12);
    for (const CaseResult& result : outcome.cases) {
      expect_case(result, result.problem.number("factor") == 1 ? Status::ok : Status::wrong);
    }
  }
}

TEST_CASE("a verify that looks at the wrong range is told so") {
  for (const Outcome& outcome : judge_with("wrong-length,whole-capacity")) {
    expect(outcome, "wrong-length", Status::wrong, {"'y' has 1,000 values", "has 999"});
    expect(outcome, "whole-capacity", Status::wrong,
           {"never written at [1000..1023]", "read only"});
  }
}

}  // namespace
}  // namespace gpuhost::testing
