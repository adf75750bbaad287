// Plugins on the back end `sim`.
#include "run.hpp"

namespace gpuhost::testing {
namespace {

Outcome run_variants(const std::string& backend, const std::string& variants, Arguments more = {},
                     const std::string& nvcc_flags = "") {
  more.insert(more.end(), {"--variant", variants, "--samples", "1"});
  return run_exercise(test_program("simulated.cu"), backend, more,
                      {"", {no_gpu, {"GPUHOST_NVCCFLAGS", nvcc_flags}}});
}

bool can_simulate() {
  if (!has_sim()) {
    skip("needs the simulator");
  } else if (run_variants("sim", "plain").err == Containing("cublas_v2.h: No such file")) {
    skip("needs cuBLAS's headers");
  } else {
    return true;
  }
  return false;
}

TEST_CASE("without a GPU auto takes the simulator and each mark keeps its meaning") {
  if (!can_simulate()) return;
  const Outcome run = run_variants("auto", "plain,nvcc,gpu,cublas,reference");
  REQUIRE_MESSAGE(run.status == 0, run.out << run.err);
  CHECK(run.err == Containing("simulating kernels on the CPU, since no GPU can be used"));
  CHECK(run.out == Containing("times are estimates for an H100"));
  CHECK(run.run.device.multiprocessors == 132);
  const CaseResult& plain = run.of("plain");
  CHECK(plain.backend == "sim");
  CHECK(plain.emulated);
  CHECK(plain.problem.integer("n") == 64);  // the default of on_cpu
  CHECK(plain.kernels.at(0).name == "copy");
  CHECK(run.of("nvcc").timed());
  CHECK(run.of("gpu").message == "needs a GPU");

  // The plugin is one file, and has linked cuBLAS all the same. Its stand-in is no peer.
  CHECK(run.of("reference").status == Status::ok);
  CHECK(run.of("cublas").status == Status::skipped);
  CHECK(run.of("cublas").message == Containing("only imitates its library"));

  CHECK(run_variants("cpu", "plain,nvcc").of("nvcc").message == Containing("--backend sim"));
  const std::string devices = run_gpuhost({"devices"}).out;
  CHECK(devices == Containing("\nsim "));
  CHECK(devices == Containing("playing an H100"));
}

TEST_CASE("on the simulator the host can follow a managed pointer and no other") {
  if (!can_simulate()) return;
  CHECK(run_variants("sim", "on-host").of("on-host").status == Status::fault);
  const Outcome managed = run_variants("sim", "plain,on-host", {"--memory", "managed"});
  CHECK(managed.of("plain").status == Status::ok);
  CHECK(managed.of("on-host").status == Status::wrong);
}

TEST_CASE("--check on the simulator finds a race in the same build") {
  if (!can_simulate()) return;
  const Outcome run = run_variants("sim", "plain,racy", {"--check", "--order", "0"});
  CHECK(run.err != Containing("compiling"));
  CHECK(run.of("plain").status == Status::ok);
  CHECK(run.of("racy").message == Containing(place_of("simulated.cu", "last = from")));
}

TEST_CASE(
    "what the simulator cannot run or build goes to cpu under auto and is status 3 otherwise") {
  if (!can_simulate()) return;
  const Outcome unbuilt = run_variants("auto", "plain", {}, "-DREFUSE_NVCC");
  CHECK(unbuilt.status == 0);
  CHECK(unbuilt.of("plain").backend == "cpu");
  CHECK(unbuilt.err == Containing("nvcc is refused here"));

  const Outcome refused = run_variants("sim", "plain,lacking");
  if (refused.status == 0) return skip("needs CUDA 12.1");
  CHECK(refused.status == 3);
  CHECK(refused.err == Containing("multimem"));
  CHECK(refused.err == Containing(place_of("simulated.cu", "multimem")));
  CHECK(refused.of("plain").status == Status::ok);

  const Outcome run = run_variants("auto", "plain,lacking");
  CHECK(run.status == 0);
  CHECK(run.of("plain").backend == "cpu");
  CHECK(run.of("lacking").status == Status::ok);
  CHECK(run.err == Containing("emulating kernels on the CPU, since the simulator cannot run them"));
}

}  // namespace
}  // namespace gpuhost::testing
