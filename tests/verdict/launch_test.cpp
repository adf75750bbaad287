// Work that never starts, that hides from the timer, or that takes the worker down.
#include "expectations.hpp"

#include <gpuhost/files.hpp>
#include <gpuhost/text.hpp>

#include <future>

namespace gpuhost::testing {
namespace {

std::vector<Outcome> launch_with(const std::string& variants, Arguments arguments = {}) {
  arguments.insert(arguments.end(), {"--variant", variants});
  return sweep_everywhere("verdict-launch", arguments);
}

// The work watches a clock until its time is up, so no load on the machine makes it shorter.
void expect_full_time(const CaseResult& result) {
  expect_case(result, Status::ok);
  INFO(label_of(result));
  CHECK(result.seconds.median >= 0.95e-6 * result.problem.number("microseconds"));
}

void expect_full_time_or_refusal(const CaseResult& result) {
  if (result.status == Status::ok) return expect_full_time(result);
  expect_case(result, Status::fault, {"thread", "cannot be timed"});
}

constexpr const char* every_stage =
    "launch,setup,allocate,later-launch,verify,cross_check,conclude";

std::string place_of(const CaseResult& result) {
  const std::string stage = result.problem.text("stage");
  return stage == "later-launch" ? "in a timed run" : "in " + stage;
}

// A sound case follows the mishaps. The results come from standard output, which the plugin wants
// to print to as well.
Results survive(const std::string& backend, const std::string& mishaps, const std::string& stages,
                const std::string& timeout = "60") {
  const Outcome outcome =
      run_gpuhost({"--plugin", "verdict-mishap", "--backend", backend, "--json", "-", "--samples",
                   "2", "--mishap", mishaps + ",none", "--stage", stages, "--timeout", timeout});
  CHECK_MESSAGE(outcome.status == 1, outcome.err);
  CHECK(outcome.err.size() < 1 << 20);
  const TemporaryFolder folder;
  replace_file(folder / "out.json", outcome.out);
  Results results = read_results_file(folder / "out.json");
  CHECK(results.cases.size() == (split(mishaps, ',').size() + 1) * split(stages, ',').size());
  CHECK(results.cases.back().problem.text("mishap") == "none");
  std::erase_if(results.cases, [](const CaseResult& result) {
    const bool is_sound = result.problem.text("mishap") == "none";
    if (is_sound) expect_case(result, Status::ok);
    return is_sound;
  });
  return results;
}

// A GPU takes a second for each new worker, and what ends one is the same in every stage.
void expect_faults(const std::string& mishap, const std::string& message_part) {
  for (const std::string& backend : backends()) {
    for (const CaseResult& result :
         survive(backend, mishap, backend == "cpu" ? every_stage : "later-launch").cases) {
      expect_case(result, Status::fault, {message_part, place_of(result)});
    }
  }
}

TEST_CASE("a launch that the device refuses is a fault with the cause") {
  for (const Outcome& outcome : launch_with("no-blocks,huge-block,huge-shared-memory,beyond-bounds,"
                                            "second-launch-refused,within-bounds")) {
    expect(outcome, "no-blocks", Status::fault, {"launched", "grid"});
    expect(outcome, "huge-block", Status::fault, {"launched", "1024"});
    expect(outcome, "huge-shared-memory", Status::fault, {"launched", "shared memory"});
    expect(outcome, "beyond-bounds", Status::fault, {"launched", "__launch_bounds__"});
    expect(outcome, "second-launch-refused", Status::fault, {"launched", "grid"});
    expect(outcome, "within-bounds", Status::ok);
  }
}

TEST_CASE("too many registers and no image for this GPU are faults with a way out") {
  if (!has_gpu()) return skip("needs a GPU");
  const Outcome outcome = run_exercise(
      "verdict-launch", "cuda", {"--variant", "many-registers,many-registers-fixed,other-gpu"});
  expect(outcome, "many-registers", Status::fault, {"never launched", "registers", "--cuda-block"});
  expect(outcome, "many-registers-fixed", Status::ok);
  if (outcome.run.device.compute_capability == 75) return;
  expect(outcome, "other-gpu", Status::fault, {"never launched", "CMAKE_CUDA_ARCHITECTURES"});
}

TEST_CASE("work on any stream is timed in full") {
  for (const Outcome& outcome : launch_with(
           "default-stream,blocking-stream,non-blocking-stream,per-thread-stream,awaited-stream,"
           "forked-stream",
           {"--microseconds", "100,2000", "--samples", "5"})) {
    for (const CaseResult& result : outcome.cases) expect_full_time(result);
  }
}

TEST_CASE("work on a host thread that launch waits for is timed in full") {
  for (const Outcome& outcome : launch_with(
           "joined-thread,host-joined-thread,awaited-pool,host-awaited-pool", {"--samples", "5"})) {
    for (const CaseResult& result : outcome.cases) expect_full_time(result);
  }
}

TEST_CASE("work left to a new host thread is timed in full or refused") {
  for (const char* samples : {"1", "5"}) {
    for (const Outcome& outcome :
         launch_with("detached-thread,host-detached-thread,sleepy-thread,host-sleepy-thread",
                     {"--samples", samples, "--microseconds", "200,2000"})) {
      for (const CaseResult& result : outcome.cases) expect_full_time_or_refusal(result);
    }
  }
}

TEST_CASE("work left to a pooled host thread is timed in full or refused") {
  for (const Outcome& outcome : launch_with("pooled-thread,host-pooled-thread",
                                            {"--samples", "5", "--microseconds", "200,2000"})) {
    for (const CaseResult& result : outcome.cases) expect_full_time_or_refusal(result);
  }
}

TEST_CASE("a launch that leaves a thread behind each time is refused") {
  for (const Outcome& outcome : launch_with("lingering-thread,awaited-pool")) {
    expect(outcome, "lingering-thread", Status::fault, {"cannot be timed", "join the thread"});
    expect(outcome, "awaited-pool", Status::ok);
  }
}

TEST_CASE("on the CPU a kernel's time comes from the fastest sample") {
  const Outcome outcome =
      run_exercise("verdict-copy", "cpu", {"--variant", "right", "--samples", "9"});
  const CaseResult& result = outcome.of("right");
  CHECK(result.kernels.at(0).seconds <= std::ranges::min(result.seconds.samples));
}

TEST_CASE("a rate above the peak is flagged from a cold cache only") {
  const auto notes = [](const CaseResult& result) { return join(result.notes, "\n"); };
  for (const Outcome& outcome : launch_with("skips-input,skips-input-fixed")) {
    CHECK(notes(outcome.of("skips-input")) == Containing("suspect"));
    CHECK(outcome.out == Containing("suspect"));
    CHECK_FALSE(notes(outcome.of("skips-input-fixed")) == Containing("suspect"));
  }
  for (const Outcome& outcome : launch_with("skips-input", {"--cache", "warm"})) {
    CHECK_FALSE(notes(outcome.of("skips-input")) == Containing("suspect"));
  }
}

TEST_CASE("an exception in any stage is a fault and the sweep goes on") {
  expect_faults("throw", "a \"quoted\" byte");
  expect_faults("throw-number", "threw");
}

TEST_CASE("exit(0) in any stage is a fault and the sweep goes on") {
  expect_faults("exit", "called exit(0)");
}

TEST_CASE("a crash in any stage is a fault and the sweep goes on") {
  expect_faults("crash,abort", "crashed");
}

TEST_CASE("a crash in the exercise's destructor is not blamed on the next setup") {
  const Outcome outcome =
      run_exercise("verdict-mishap", "cpu",
                   {"--mishap", "crash,none", "--stage", "destructor", "--cuda-block", "32,64"});
  expect_case(outcome.cases.at(2), Status::fault, {"crashed in the destructor"});
  expect_case(outcome.cases.at(3), Status::ok);
}

TEST_CASE("a kernel that crashes or fails an assertion is a fault and the sweep goes on") {
  for (const std::string& backend : backends()) {
    const Results results = survive(backend, "kernel-crash,kernel-assert", "launch");
    expect_case(results.cases.at(0), Status::fault, {"--check"});
    expect_case(results.cases.at(1), Status::fault, {"assert"});
  }
}

TEST_CASE("a flood of output is a fault and the JSON stays valid") {
  for (const std::string& backend : backends()) {
    const char* const stages =
        backend == "cpu" ? "launch,setup,allocate,verify,cross_check,conclude" : "launch";
    for (const CaseResult& result : survive(backend, "flood", stages).cases) {
      expect_case(result, Status::fault, {"floods its output", place_of(result)});
    }
  }
  expect_case(survive("cpu", "kernel-flood", "launch").cases.at(0), Status::fault, {"floods"});
}

TEST_CASE("what a plugin prints goes to standard error and only for the first run") {
  for (const Outcome& outcome :
       sweep_everywhere("verdict-mishap", {"--mishap", "print", "--stage", "launch"})) {
    CHECK(outcome.status == 0);
    CHECK(outcome.err == Containing("hello"));
    CHECK_FALSE(outcome.out == Containing("hello"));
  }
  for (const Outcome& outcome :
       sweep_everywhere("verdict-mishap", {"--mishap", "print", "--stage", "later-launch"})) {
    CHECK_FALSE(outcome.err == Containing("hello"));
  }
}

TEST_CASE("a hang in any stage is a timeout and the sweep goes on") {
  std::vector<std::future<Results>> runs;
  for (const std::string_view stage : split(every_stage, ',')) {
    runs.push_back(std::async(survive, "cpu", "hang", std::string(stage), "2"));
  }
  runs.push_back(std::async(survive, "cpu", "kernel-hang", "launch", "2"));
  for (auto& run : runs) {
    const CaseResult result = run.get().cases.at(0);
    expect_case(result, Status::timeout, {"still " + place_of(result), "--timeout"});
  }
}

}  // namespace
}  // namespace gpuhost::testing
