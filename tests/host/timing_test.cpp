#include "tests/host/probe.hpp"

using namespace gpuhost;
using namespace gpuhost::testing;

TEST_CASE("a case has the samples that were asked for and the bytes of its roles") {
  for (const Outcome& outcome : check_exercise("probe", {"--samples", "7"})) {
    const CaseResult& result = outcome.of("kernel");
    CHECK(result.seconds.samples.size() == 7);
    CHECK(result.seconds.low <= result.seconds.median);
    CHECK(result.seconds.median <= result.seconds.high);
    CHECK(result.bytes == 8000);
    CHECK(result.host_cycles > 0);
    CHECK(outcome.run.cycle_counter_hz > 1e6);
  }
}

TEST_CASE("on the CPU a slow case gets one sample") {
  const Outcome outcome = probe({"--variant", "kernel", "--mode", "slow"});
  REQUIRE(outcome.of("kernel").seconds.samples.size() == 1);
  CHECK(outcome.of("kernel").seconds.median >= 0.06);
}

TEST_CASE("a case lists the kernels of one launch in order") {
  for (const Outcome& outcome : check_exercise("probe", {"--mode", "spaces"})) {
    const std::vector<KernelRecord>& kernels = outcome.of("kernel").kernels;
    REQUIRE(kernels.size() == 2);
    CHECK(kernels[0].name == "scale");
    CHECK(kernels[0].blocks() == 4);
    CHECK(kernels[0].seconds > 0);
    CHECK(kernels[1].name == "use_memory_spaces");
    CHECK(kernels[1].grid[1] == 2);
    CHECK(kernels[1].block[0] == 64);
    if (outcome.run.device.emulated) continue;
    CHECK(kernels[0].registers > 0);
    CHECK(kernels[0].local_bytes == 0);
    CHECK(kernels[1].shared_bytes == 64 * 4 + 128);
    CHECK(kernels[1].local_bytes >= 256 * 4);
  }
}

TEST_CASE("a sample on the GPU covers a kernel of known length") {
  if (!has_gpu()) return skip("needs a GPU");
  const Outcome outcome = run_exercise("probe", "cuda", {"--variant", "kernel", "--mode", "wait"});
  // A million cycles, at no more than the highest clock rate.
  CHECK(outcome.of("kernel").seconds.median >= 0.9e6 / outcome.run.device.clock_hz);
  CHECK(outcome.of("kernel").notes.empty());
}

TEST_CASE("under managed memory the first run is reported apart") {
  const Outcome managed = probe({"--memory", "managed"});
  CHECK(managed.run.memory == "managed");
  CHECK(managed.of("kernel").first_run_seconds > 0);
  CHECK(probe({}).of("kernel").first_run_seconds == 0);
}
