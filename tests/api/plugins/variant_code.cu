// Variants that carry their code. The variable MISTAKE makes `describe` declare one wrongly.
#include <gpuhost/cublas.hpp>
#include <gpuhost/exercise.hpp>

#include <cstdlib>
#include <string>
#include <vector>

GPUHOST_NVCC_ONLY void copy_on_gpu(const float* x, float* y, int n);

namespace {

using namespace gpuhost;

__global__ void by_thread(const float* x, float* y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[i];
}

__global__ void backwards(const float* x, float* y, int n) {
  const int i = n - 1 - static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i >= 0) y[i] = x[i];
}

struct Stranger {
  void work() {}
};

class Base : public Exercise {
 public:
  void serial() const {
    for (int i = 0; i < n_; ++i) y_.data()[i] = x_.data()[i];
  }

 protected:
  int n_ = 0;
  Buffer<float> x_, y_;
};

class Copy final : public Base {
 public:
  static void describe(Description& d) {
    d.size("n", 100, "length");
    d.size("copies", 1, "only enlarges the estimate of memory");
    d.needs_memory({.setup = 4, .buffers = 8}, {"n", "copies"});

    d.variant("serial", "a member of the base").on_host().runs(&Copy::serial);
    d.variant("forwards", "").runs(&Copy::rung, by_thread);
    d.variant("backwards", "").runs(&Copy::rung, backwards);
    d.variant("staged", "")
        .allocates([](Copy& c, Device& device) { c.stage_ = device.scratch<float>("a", c.n_); })
        .allocates(&Copy::count_stage)
        .runs(&Copy::staged)
        .cross_checks(&Copy::copy_twos)
        .needs_memory({.buffers = 12}, {"n"});
    d.variant("fill", "")
        .limit()
        .runs([](Copy& c) { cudaMemset(c.y_.data(), 0, c.n_ * sizeof(float)); })
        .verifies([](Copy& c, Verdict& v) { v.expect_equal(c.y_, std::vector<float>(c.n_)); });
    d.variant("gpu-only", "").peer().needs_gpu().runs([](Copy& c) {
      copy_on_gpu(c.x_.data(), c.y_.data(), c.n_);
    });
    d.variant("cublas", "")
        .peer()
        .needs_gpu()
        .skip_if(why_no_cublas)
        .allocates([](Copy&, Device& device) { prepare_cublas(device); })
        .runs(&Copy::cublas);
    d.variant("absent", "").runs(&Copy::staged).skip_if([] {
      if (mistake() == "asked") throw InputError("the library was looked for");
      return Library("libno-such-peer.so.1").why_missing();
    });
    d.variant("later", "").skip("not written yet");

    if (mistake() == "unwritten") d.variant("forgotten", "");
    if (mistake() == "unwritten-peer") d.variant("forgotten", "").needs_gpu();
    if (mistake() == "stranger") d.variant("odd", "").runs(&Stranger::work);
    if (mistake() == "no-self") d.variant("odd", "").runs(&Copy::staged).allocates([](Device&) {});
    if (mistake() == "twice") d.variant("odd", "").runs(&Copy::staged).runs(&Copy::serial);
    if (mistake() == "memory") d.needs_memory({.setup = 4}, {"m"});
  }

  void setup(const Problem& problem) override {
    n_ = static_cast<int>(problem.size("n"));
    values_ = problem.random("x").floats(n_, 1, 2);
  }

  void allocate(Device& device) override {
    x_ = device.input("x", values_);
    y_ = device.output<float>("y", n_);
  }

  // It would pass, so only the host's refusal keeps a forgotten variant from being `ok`.
  void launch(const Launch& l) override { rung(l, by_thread); }

  void verify(Verdict& verdict) override { verdict.expect_equal(y_, values_); }
  void cross_check(Trial& trial) override { trial.note("the exercise's cross-check"); }

 private:
  static std::string mistake() {
    const char* const name = std::getenv("MISTAKE");
    return name != nullptr ? name : "";
  }

  void rung(const Launch& l, void (*kernel)(const float*, float*, int)) const {
    kernel<<<l.blocks_for(n_), l.cuda_block>>>(x_.data(), y_.data(), n_);
  }

  void count_stage(Device& device) const { device.count_bytes(16 * stage_.size()); }

  void staged(const Launch& l) {
    by_thread<<<l.blocks_for(n_), l.cuda_block>>>(x_.data(), stage_.data(), n_);
    backwards<<<l.blocks_for(n_), l.cuda_block>>>(stage_.data(), y_.data(), n_);
  }

  void copy_twos(Trial& trial) {
    const std::vector<float> twos(n_, 2);
    x_.write(twos);
    trial.run("twos");
    if (trial.expect_equal(y_, twos)) trial.note("the variant's cross-check");
  }

  void cublas() { GPUHOST_CUBLAS(cublasScopy, n_, x_.data(), 1, y_.data(), 1); }

  std::vector<float> values_;
  Buffer<float> stage_;
};

}  // namespace

GPUHOST_PLUGIN("variant_code", Copy)
