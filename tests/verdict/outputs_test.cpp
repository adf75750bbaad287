// Kernels that leave something wrong in memory. The inputs count from 1 to 50, 1,000 in all.
#include "expectations.hpp"
#include "host/worker/verify/poison.hpp"

#include <fmt/core.h>

namespace gpuhost::testing {
namespace {

constexpr const char* reals = "float,double,float4";
constexpr const char* numbers = "float,double,float4,int,long,byte";
constexpr const char* all_types = "float,double,float4,int,long,byte,record";

// Runs the variants between two right ones, as kernels and on the host.
std::vector<Outcome> copy_with(std::vector<std::string> variants, Arguments arguments) {
  variants.insert(variants.end(), {"right", "right-again"});
  for (const std::string& variant : variants) {
    arguments.insert(arguments.end(), {"--variant", variant + ",host-" + variant});
  }
  std::vector<Outcome> outcomes = sweep_everywhere("verdict-copy", arguments);
  for (const Outcome& outcome : outcomes) {
    expect(outcome, "right", Status::ok);
    expect(outcome, "right-again", Status::ok);
  }
  return outcomes;
}

std::vector<Outcome> reduce_with(const std::string& variants) {
  return sweep_everywhere("verdict-state", {"--variant", variants});
}

TEST_CASE("NaN and infinity are wrong however verify compares") {
  for (const Outcome& outcome :
       copy_with({"nan", "infinity"}, {"--type", reals, "--judge", "equal,close,reference,own"})) {
    expect(outcome, "nan", Status::wrong, {"'y'", "[7]", "NaN"});
    expect(outcome, "infinity", Status::wrong, {"'y'", "[7]", "infinit"});
  }
}

TEST_CASE("NaN and infinity pass only where the same is expected") {
  const Arguments judges{"--judge", "equal,close,reference", "--fill"};
  const auto filled = [&](const char* bits) {
    Arguments arguments = judges;
    arguments.emplace_back(bits);
    return copy_with({"nan", "infinity", "idle"}, arguments);
  };
  for (const Outcome& outcome : filled("7fc00000")) {
    expect(outcome, "nan", Status::ok);
    expect(outcome, "infinity", Status::wrong, {"got inf, expected nan"});
    expect(outcome, "idle", Status::wrong, {"never written"});
  }
  for (const Outcome& outcome : filled("ff800000")) {
    expect(outcome, "nan", Status::wrong, {"got nan, expected -inf"});
    expect(outcome, "infinity", Status::wrong, {"got inf, expected -inf"});
  }
}

TEST_CASE("an output of any type that was never written is named with its range") {
  for (const Outcome& outcome : copy_with({"idle", "skips-tail", "skips-stretch"},
                                          {"--type", all_types, "--judge", "equal,own"})) {
    expect(outcome, "idle", Status::wrong, {"'y' was never written at [0..999]"});
    expect(outcome, "skips-tail", Status::wrong, {"'y' was never written at [768..999]"});
    expect(outcome, "skips-stretch", Status::wrong, {"'y' was never written at [300..309]"});
  }
}

TEST_CASE("right values that equal the poison pass and hide no idle kernel") {
  const auto try_type = [](const char* name, detail::ElementType type) {
    for (std::size_t turn = 0; turn < poison_turns; ++turn) {
      const std::string bits = fmt::format("{:x}", poison_pattern(type, turn));
      for (const Outcome& outcome :
           copy_with({"idle"}, {"--type", name, "--fill", bits, "--judge", "equal,own"})) {
        expect(outcome, "idle", Status::wrong, {"never written at [0..999]"});
      }
    }
  };
  try_type("int", detail::element_type<int>());
  try_type("byte", detail::element_type<std::uint8_t>());
}

TEST_CASE("a mismatch shows the first index and both values and the count") {
  for (const Outcome& outcome :
       copy_with({"one-value", "zeros"}, {"--type", numbers, "--judge", "equal,reference"})) {
    expect(outcome, "one-value", Status::wrong,
           {"'y' differs first at [7]", "(got 111, expected 8)", "1 of 1,000 differs"});
    expect(outcome, "zeros", Status::wrong,
           {"[0]", "(got 0, expected 1)", "1,000 of 1,000 differ", "all of those are 0"});
  }
  for (const Outcome& outcome : copy_with({"one-value"}, {"--type", "float4"})) {
    expect(outcome, "one-value", Status::wrong, {"[7].w"});
  }
}

TEST_CASE("a mismatch names its pattern") {
  const std::vector<std::pair<std::string, std::string>> patterns{
      {"skips-tail", "only the tail, past the last full block"},
      {"one-block", "all but the first block"},
      {"skips-first-thread", "only the first thread of each block"},
      {"only-first-thread", "all but the first thread of each block"},
      {"skips-last-lane", "only the last thread of each warp"},
      {"skips-stretch", "one stretch"}};
  std::vector<std::string> variants;
  variants.reserve(patterns.size());
  for (const auto& [variant, pattern] : patterns) variants.push_back(variant);
  for (const Outcome& outcome : copy_with(variants, {"--type", "float,byte"})) {
    for (const auto& [variant, pattern] : patterns) {
      expect(outcome, variant, Status::wrong, {pattern});
    }
  }
}

TEST_CASE("a changed input or reference is named although the output agrees with it") {
  for (const Outcome& outcome :
       copy_with({"changes-input"}, {"--type", all_types, "--judge", "own"})) {
    expect(outcome, "changes-input", Status::wrong, {"changed its input 'x'", "in_out"});
  }
  for (const Outcome& outcome : reduce_with("changes-reference,zeroed")) {
    expect(outcome, "changes-reference", Status::wrong, {"changed the reference 'reference'"});
    expect(outcome, "zeroed", Status::ok);
  }
}

TEST_CASE("a write just outside a buffer is named with its offset") {
  for (const Outcome& outcome : copy_with(
           {"one-past", "one-before", "past-input", "no-bounds-check"}, {"--type", all_types})) {
    expect(outcome, "one-past", Status::wrong, {"past the end of 'y'", "at [1000];"});
    expect(outcome, "one-before", Status::wrong, {"before the start of 'y'", "at [-1];"});
    expect(outcome, "past-input", Status::wrong, {"past the end of 'x'", "at [1000];"});
    expect(outcome, "no-bounds-check", Status::wrong, {"'y'", "at [1000] and as far as [1023]"});
  }
}

TEST_CASE("a kernel that is right once fails even with one sample") {
  for (const Outcome& outcome :
       copy_with({"right-once"}, {"--type", "float,int,byte", "--judge", "equal,own"})) {
    expect(outcome, "right-once", Status::wrong, {"passed at first", "run 2", "never written"});
  }
  for (const Outcome& outcome : reduce_with("in-out,in-out-once,variable,variable-fixed")) {
    expect(outcome, "in-out", Status::ok);
    expect(outcome, "in-out-once", Status::wrong, {"run 2", "got 5, expected 500505"});
    expect(outcome, "variable", Status::wrong, {"run 2", "got 1001000, expected 500500"});
    expect(outcome, "variable-fixed", Status::ok);
  }
}

TEST_CASE("one wrong run among many is found") {
  for (const Outcome& outcome : copy_with({"wrong-once"}, {"--samples", "9"})) {
    expect(outcome, "wrong-once", Status::wrong, {"not in run 3", "got 111, expected 8"});
  }
}

TEST_CASE("a kernel cannot rely on what scratch or an output held") {
  for (const Outcome& outcome :
       reduce_with("scratch,scratch-fixed,integer-scratch,integer-scratch-fixed,output,"
                   "output-fixed,max,max-fixed,min,min-fixed")) {
    for (const std::string bug : {"scratch", "integer-scratch", "output", "max", "min"}) {
      expect(outcome, bug, Status::wrong, {"'total'"});
      expect(outcome, bug + "-fixed", Status::ok);
    }
    expect(outcome, "scratch", Status::wrong, {"fills with junk"});
  }
}

TEST_CASE("cross_check catches a kernel that fits only the timed inputs") {
  for (const Outcome& outcome :
       reduce_with("remembers-answer,assumes-positive,overruns-on-negatives,zeroed")) {
    for (const char* bug : {"remembers-answer", "assumes-positive"}) {
      expect(outcome, bug, Status::wrong, {"with negative inputs", "got 500500, expected -500500"});
    }
    expect(outcome, "overruns-on-negatives", Status::wrong,
           {"with negative inputs", "past the end of 'partial'"});
    expect(outcome, "zeroed", Status::ok);
  }
}

TEST_CASE("a sweep of block sizes starts each case from the inputs that allocate gave") {
  for (const Outcome& outcome :
       sweep_everywhere("verdict-state", {"--variant", "zeroed,in-out", "--cuda-block", "32,64"})) {
    CHECK(outcome.cases.size() == 4);
    CHECK(outcome.status == 0);
  }
}

}  // namespace
}  // namespace gpuhost::testing
