// --check on whole programs, where the host's code and the libraries come in.
#include <filesystem>

#include "advised.hpp"

namespace gpuhost::testing {
namespace {

std::string first_kind(const Outcome& outcome) {
  const std::vector<Finding>& findings = outcome.cases.at(0).findings;
  return findings.empty() ? "" : findings[0].kind;
}

TEST_CASE("the host may touch managed memory only after waiting for the kernel") {
  for (const std::string& backend : emulators()) {
    INFO(backend);
    const Outcome early = check_scene({"managed", "0"}, {"--backend", backend});
    CHECK(early.status == 1);
    CHECK(first_kind(early) == "host-race");
    CHECK(early.err == Containing("| std::printf(\"%d\\n\", both[0]);"));
    CHECK(check_scene({"managed", "1"}, {"--backend", backend}).status == 0);
  }
}

TEST_CASE("output straight from guarded memory is whole, and is reported") {
  if (!has_sim()) return skip("needs the simulator");
  const Outcome outcome = check_scene({"saved"});
  CHECK(outcome.out.size() == 65536);
  CHECK(first_kind(outcome) == "host-race");
}

std::string kind_in_unwritten(const Arguments& scene, const std::string& backend) {
  return first_kind(check_scene(scene, {"--backend", backend}, "", "unwritten.cu"));
}

TEST_CASE("a struct's padding may be copied unwritten, but data may not") {
  for (const std::string& backend : emulators()) {
    INFO(backend);
    CHECK(kind_in_unwritten({"padding"}, backend) == "");
    for (const std::string scene : {"whole-struct", "used-member", "last-element", "one-byte"}) {
      CHECK_MESSAGE(kind_in_unwritten({scene}, backend) == "uninitialized-read", scene);
    }
  }
}

TEST_CASE("a copy to the host fails for one missing thread, and is noted from a gap of 16 bytes") {
  for (const std::string& backend : emulators()) {
    INFO(backend);
    CHECK(kind_in_unwritten({"tail"}, backend) == "uninitialized-copy");
    CHECK(kind_in_unwritten({"gap", "4"}, backend) == "");
    CHECK(kind_in_unwritten({"gap", "5"}, backend) == "partly-written-copy");
  }
}

TEST_CASE("a vote does not order a volatile store") {
  for (const std::string& backend : emulators()) {
    CHECK_MESSAGE(first_kind(check_scene({"vote"}, {"--backend", backend})) == "shared-race",
                  backend);
  }
}

Outcome check_queued(const std::string& scene, const std::string& backend = "sim") {
  return check_scene({scene}, {"--backend", backend}, "", "queued.cu");
}

TEST_CASE("a flag orders the host or another stream only if that reads it") {
  for (const std::string& backend : emulators()) {
    INFO(backend);
    CHECK(check_queued("flag-read", backend).status == 0);
    CHECK(first_kind(check_queued("flag-unread", backend)) == "host-race");
    CHECK(check_queued("between-streams", backend).status == 0);
  }
}

TEST_CASE("a kernel that reads volatile data has not waited for the host") {
  if (!has_sim()) return skip("needs the simulator");
  CHECK(first_kind(check_queued("volatile-data")) == "host-race");
}

TEST_CASE("closed pages do not crash a program that has its own ways with signals") {
  if (!has_sim()) return skip("needs the simulator");
  CHECK(check_queued("blocked-signals").status == 0);
  CHECK(check_queued("own-handler").status == 0);
}

TEST_CASE("a queue too long to remember gets a note if another stream joins in") {
  CHECK(first_kind(check_queued("long-queue", "cpu")) == "partial-check");
}

TEST_CASE("a plain read before an atomic whose own result is tested gets only a note") {
  if (!has_sim()) return skip("needs the simulator");
  const Outcome outcome = check_scene({"take"});
  CHECK(outcome.status == 0);
  CHECK(first_kind(outcome) == "peek-before-atomic");
}

TEST_CASE("the host's use of a device pointer is reported with its line") {
  for (const std::string& backend : emulators()) {
    INFO(backend);
    const Outcome outcome = check_scene({"follow"}, {"--backend", backend});
    CHECK(first_kind(outcome) == "device-pointer");
    CHECK(outcome.err == Containing("advised.cu:"));
  }
}

TEST_CASE("an unset variable that nvcc optimises away is found in a second build") {
  if (!has_sim()) return skip("needs the simulator");
  const Outcome outcome = check_scene({"unset"});
  CHECK(outcome.status == 1);
  CHECK(outcome.err == Containing("read before it is set"));
  CHECK(outcome.err == Containing("second build"));
  CHECK(check_scene({"step", "128"}).run.checked_unoptimised);
}

TEST_CASE("a plugin's source gets the second build too, whatever its folder is called") {
  if (!has_sim()) return skip("needs the simulator");
  const TemporaryFolder scratch;
  const std::string source = scratch.write("thrust/unset.cu", R"(#include <gpuhost/exercise.hpp>
__global__ void add_up(const int* x, int* y) {
  int sum;
  for (int i = 0; i < 2; ++i) sum += x[i];
  *y = sum;
}
class Unset final : public gpuhost::Exercise {
 public:
  static void describe(gpuhost::Description& d) { d.variant("only", "").takes({}); }
  void setup(const gpuhost::Problem&) override {}
  void allocate(gpuhost::Device& device) override {
    x_ = device.input("x", std::vector<int>{2, 3});
    y_ = device.zeroed<int>("y", 1);
  }
  void launch(const gpuhost::Launch&) override { add_up<<<1, 1>>>(x_.data(), y_.data()); }
  void verify(gpuhost::Verdict& verdict) override { verdict.expect_equal(y_, std::vector{5}); }
  gpuhost::Buffer<int> x_, y_;
};
GPUHOST_PLUGIN("unset", Unset)
)");
  const Outcome outcome = run_exercise(source, "sim", {"--check"});
  CHECK(outcome.status == 1);
  CHECK(first_kind(outcome) == "uninitialized-read");
  CHECK(outcome.out == Containing("unset.cu:4"));
}

TEST_CASE("an array that nvcc has placed unaligned is told from an unaligned index") {
  if (!has_sim()) return skip("needs the simulator");
  const Outcome outcome = check_scene({"bytes-as-doubles"});
  CHECK(first_kind(outcome) == "misaligned");
  CHECK(outcome.err == Containing("alignas(8)"));
}

TEST_CASE("Thrust, CUB, cooperative groups and cuda::barrier are clean when used rightly") {
  const std::string program =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("libraries");
  if (!has_sim() || !std::filesystem::exists(program)) return skip("needs nvcc and the simulator");
  const Outcome right = run_gpuhost({"run", program, "--check", "--backend", "sim"});
  INFO(right.err);
  CHECK(right.status == 0);
  CHECK(right.err != Containing("note:"));

  const Outcome wrong =
      run_gpuhost({"run", program, "--check", "--backend", "sim", "--", "wrongly"});
  CHECK(wrong.status == 1);
  CHECK(wrong.err == Containing("values.end() + 8"));
}

}  // namespace
}  // namespace gpuhost::testing
