// The smallest exercise that has a learner's file, a header for it and a definition.
#include <gpuhost/exercise.hpp>

#include "kernels.hpp"

namespace {

class Scale final : public gpuhost::Exercise {
 public:
  static void describe(gpuhost::Description& d) {
    d.size("n", 1024, "vector length");
    d.variant("serial", "on one core").on_host();
    d.variant("kernel", "the learner's");
    d.variant("best", "not the learner's").tuned();
    d.grading_case({{"n", 1001}});
    d.check_case({{"n", 300}});
  }

  void setup(const gpuhost::Problem& problem) override {
    seed_ = problem.seed;
    expected_ = values_ = problem.random("in").integers<int>(problem.size("n"), -1000, 1000);
    for (int& value : expected_) value = factor * value + OFFSET;
  }

  void allocate(gpuhost::Device& device) override {
    in_ = device.input("in", values_);
    out_ = device.output<int>("out", values_.size());
  }

  void launch(const gpuhost::Launch& launch) override {
    const int n = static_cast<int>(in_.size());
    if (launch.variant != "serial") {
      return launch_scale(in_.data(), out_.data(), n, launch.blocks_for(n), launch.cuda_block);
    }
    for (int i = 0; i < n; ++i) out_.data()[i] = factor * in_.data()[i] + OFFSET;
  }

  void verify(gpuhost::Verdict& verdict) override {
    // As careless as an exercise may be: the feedback must not pass this on.
    if (!verdict.expect_equal(out_, expected_)) verdict.explain("inputs " + std::to_string(seed_));
  }

 private:
  std::uint64_t seed_ = 0;
  std::vector<int> values_;
  std::vector<int> expected_;
  gpuhost::Buffer<int> in_;
  gpuhost::Buffer<int> out_;
};

}  // namespace

GPUHOST_PLUGIN("scale", Scale)
