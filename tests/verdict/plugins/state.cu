// Reductions that rely on what memory held before, or that fit only the data at hand.
#include <gpuhost/exercise.hpp>

#include <algorithm>
#include <array>
#include <numeric>

namespace {

constexpr int count = 1000;

__device__ float running_total;

__global__ void add_up(const float* x, float* total) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) atomicAdd(total, x[i]);
}

__global__ void add_up_magnitudes(const float* x, float* total) {
  for (int i = 0; i < count; ++i) *total += fabsf(x[i]);
}

__global__ void add_up_in_variable(const float* x, float* total, bool clears) {
  if (clears) running_total = 0;
  for (int i = 0; i < count; ++i) running_total += x[i];
  *total = running_total;
}

__global__ void add_up_in_integer(const float* x, int* partial, float* total, bool clears) {
  if (clears) *partial = 0;
  for (int i = 0; i < count; ++i) *partial += static_cast<int>(x[i]);
  *total = static_cast<float>(*partial);
}

// fmaxf and fminf pass over a NaN.
__global__ void find_extreme(const float* x, float* best, bool is_max, bool starts_afresh) {
  if (starts_afresh) *best = x[0];
  for (int i = 0; i < count; ++i) *best = is_max ? fmaxf(*best, x[i]) : fminf(*best, x[i]);
}

__global__ void move(const float* from, float* to) { *to = *from; }

__global__ void mark_negatives(const float* x, float* marks) {
  if (x[0] < 0) marks[1] = 1;
}

class State final : public gpuhost::Exercise {
 public:
  static void describe(gpuhost::Description& d) {
    for (const char* name :
         {"zeroed", "in-out", "in-out-once", "output", "output-fixed", "variable", "variable-fixed",
          "scratch", "scratch-fixed", "integer-scratch", "integer-scratch-fixed", "max",
          "max-fixed", "min", "min-fixed", "remembers-answer", "assumes-positive",
          "overruns-on-negatives", "changes-reference"}) {
      d.variant(name, "");
    }
  }

  void setup(const gpuhost::Problem& /*problem*/) override {}

  void allocate(gpuhost::Device& device) override {
    variant_ = device.variant();
    runs_ = 0;
    host_x_.resize(count);
    std::iota(host_x_.begin(), host_x_.end(), 1.0F);
    x_ = device.input("x", host_x_);
    partial_ = device.scratch<float>("partial", 1);
    integer_ = device.scratch<int>("integer", 1);
    reference_ = device.reference("reference", std::array{expected()});
    if (is("in-out")) {
      total_ = device.in_out("total", std::array{5.0F});
    } else if (is("output") || is("max") || is("min")) {
      total_ = device.output<float>("total", 1);
    } else {
      total_ = device.zeroed<float>("total", 1);
    }
  }

  void launch(const gpuhost::Launch& /*launch*/) override {
    const float* const x = x_.data();
    float* const total = total_.data();
    const bool is_fixed = variant_.ends_with("-fixed");
    ++runs_;
    if (is("in-out-once") && runs_ > 1) return;
    if (is("variable")) {
      add_up_in_variable<<<1, 1>>>(x, total, is_fixed);
    } else if (is("integer-scratch")) {
      add_up_in_integer<<<1, 1>>>(x, integer_.data(), total, is_fixed);
    } else if (is("max") || is("min")) {
      find_extreme<<<1, 1>>>(x, total, is("max"), is_fixed);
    } else if (is("assumes-positive")) {
      add_up_magnitudes<<<1, 1>>>(x, total);
    } else if (is("scratch")) {
      if (is_fixed) cudaMemset(partial_.data(), 0, sizeof(float));
      add_up<<<4, 256>>>(x, partial_.data());
      move<<<1, 1>>>(partial_.data(), total);
    } else if (is("remembers-answer") && runs_ > 1) {
      cudaMemcpy(total, &answer_, sizeof answer_, cudaMemcpyHostToDevice);
    } else if (is("changes-reference")) {
      move<<<1, 1>>>(total, reference_.data());
    } else {
      if (is_fixed) cudaMemset(total, 0, sizeof(float));
      add_up<<<4, 256>>>(x, total);
    }
    if (is("remembers-answer")) cudaMemcpy(&answer_, total, sizeof answer_, cudaMemcpyDeviceToHost);
    if (is("overruns-on-negatives")) mark_negatives<<<1, 1>>>(x, partial_.data());
  }

  void verify(gpuhost::Verdict& verdict) override { verdict.expect_equal(total_, reference_); }

  void cross_check(gpuhost::Trial& trial) override {
    for (float& value : host_x_) value = -value;
    x_.write(host_x_);
    trial.run("negative inputs");
    trial.expect_equal(total_, std::array{expected()});
  }

 private:
  bool is(const char* family) const { return variant_.starts_with(family); }

  // Sums of these whole numbers are exact in any order.
  float expected() const {
    if (is("max")) return *std::max_element(host_x_.begin(), host_x_.end());
    if (is("min")) return *std::min_element(host_x_.begin(), host_x_.end());
    return std::accumulate(host_x_.begin(), host_x_.end(), is("in-out") ? 5.0F : 0.0F);
  }

  std::string variant_;
  int runs_ = 0;
  float answer_ = 0;
  std::vector<float> host_x_;
  gpuhost::Buffer<float> x_;
  gpuhost::Buffer<float> total_;
  gpuhost::Buffer<float> partial_;
  gpuhost::Buffer<float> reference_;
  gpuhost::Buffer<int> integer_;
};

}  // namespace

GPUHOST_PLUGIN("verdict-state", State)
