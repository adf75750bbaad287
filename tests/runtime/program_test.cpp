// The runtime under a whole program, on each engine.
#include <gpuhost/testing.hpp>

#include <string>

using namespace gpuhost::testing;

namespace {

Outcome run_wish(const std::string& backend, const std::string& wish) {
  return run_gpuhost(
      {"run", source_folder() + "/tests/runtime/program.cu", "--backend", backend, "--", wish});
}

// The program has a loop that only waits, which the assembler of CUDA 12.0 cannot compile.
bool skips_for_nvcc(const Outcome& outcome) {
  if (outcome.err != Containing("Segmentation fault\ngpuhost: 'program' does not build")) {
    return false;
  }
  skip("nvcc crashes on this program, as 12.0 does");
  return true;
}

}  // namespace

TEST_CASE("static objects may launch kernels, and a kernel's clock counts cycles") {
  for (const std::string& backend : all_backends()) {
    if (backend == "cuda") continue;  // NVIDIA's runtime may have been unloaded by then
    const Outcome outcome = run_wish(backend, "cycles");
    if (skips_for_nvcc(outcome)) continue;
    INFO(backend, outcome.err);
    CHECK(outcome.status == 0);
    CHECK(outcome.out == "111 cudaSuccess\n");
  }
}

TEST_CASE("on cpu a barrier for the whole grid is a fault unless the launch is cooperative") {
  const Outcome outcome = run_wish("cpu", "barrier");
  CHECK(outcome.status == 1);
  CHECK(outcome.out == "0 cudaErrorLaunchFailure\n");
  CHECK(outcome.err == Containing("program.cu:8 needs cudaLaunchCooperativeKernel"));
}

TEST_CASE("a call that the simulator lacks is named") {
  if (!has_sim()) return skip("there is no nvcc");
  const Outcome outcome = run_wish("sim", "missing");
  if (skips_for_nvcc(outcome)) return;
  CHECK(outcome.status == 3);
  CHECK(outcome.err == Containing("calls cudaIpcGetMemHandle, which the simulator does not have"));
}
