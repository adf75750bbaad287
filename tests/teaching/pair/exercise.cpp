// Two variants, a technique and a rubric, to be marked. It is sealed, and it requires kernels.
#include <gpuhost/exercise.hpp>

#include "kernels.hpp"
#include "reference.hpp"

namespace {

class Pair final : public gpuhost::Exercise {
 public:
  static void describe(gpuhost::Description& d) {
    d.size("n", 1024, "vector length");
    d.input_file("input", "is read, as a teacher's data would be");
    d.text("table", "", "has NAME.txt read, of which the host knows nothing");
    d.integer("assignment", 0, "has the name of an option that `grade` gained later");
    d.variant("plain", "a thread an element").takes({}).runs(&Pair::by, launch_plain);
    d.variant("staged", "through shared memory").takes({}).runs(&Pair::by, launch_staged);
    d.grading_case({{"n", 1}});
    d.grading_case({{"n", 20'001}});
    d.check_case({{"n", 100}});
    d.require_kernels();
  }

  void setup(const gpuhost::Problem& problem) override {
    if (problem.has("input")) gpuhost::read_file(problem.text("input"), 100);
    if (!problem.text("table").empty()) gpuhost::read_file(problem.text("table") + ".txt", 100);
    expected_ = values_ = problem.random("in").integers<int>(problem.size("n"), 1, 1000);
    double_serially(values_.data(), expected_.data(), static_cast<int>(values_.size()));
  }

  void allocate(gpuhost::Device& device) override {
    in_ = device.input("in", values_);
    out_ = device.output<int>("out", values_.size());
  }

  void verify(gpuhost::Verdict& verdict) override {
    verdict.expect_equal(out_, expected_);
    if (verdict.launch().variant != "staged") return;
    verdict.require("uses shared memory",
                    [](const gpuhost::Counts& c) { return c.shared_requests > 0; });
  }

  void report(gpuhost::Report& report) override {
    report.section("Why").paragraph("It was measured.").answer("Because of the cache.");
  }

 private:
  void by(void (*launcher)(const int*, int*, int)) {
    launcher(in_.data(), out_.data(), static_cast<int>(in_.size()));
  }

  std::vector<int> values_, expected_;
  gpuhost::Buffer<int> in_, out_;
};

}  // namespace

GPUHOST_PLUGIN("pair", Pair)
