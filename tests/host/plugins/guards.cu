// For share/scripts/bench: one kernel on the host's guarded buffers, and on plain allocations.
#include <gpuhost/exercise.hpp>

namespace {

__global__ void copy_floats(const float* from, float* to, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) to[i] = from[i];
}

class Guards final : public gpuhost::Exercise {
 public:
  ~Guards() override {
    cudaFree(plain_from_);
    cudaFree(plain_to_);
  }

  static void describe(gpuhost::Description& d) {
    d.size("n", 1 << 16, "floats to copy");
    d.variant("guarded", "buffers from Device");
    d.variant("plain", "buffers from cudaMalloc");
  }

  void plan(gpuhost::Plan& p) override { p.set_default("n", {1 << 16, 1 << 22, 1 << 25}); }

  void setup(const gpuhost::Problem& p) override {
    values_ = p.random("values").floats(p.size("n"));
    cudaMalloc(&plain_from_, bytes());
    cudaMalloc(&plain_to_, bytes());
    cudaMemcpy(plain_from_, values_.data(), bytes(), cudaMemcpyHostToDevice);
  }

  void allocate(gpuhost::Device& d) override {
    d.count_bytes(2 * bytes());
    if (d.variant() == "plain") return;
    from_ = d.input("from", values_);
    to_ = d.output<float>("to", values_.size());
  }

  void launch(const gpuhost::Launch& l) override {
    const bool is_plain = l.variant == "plain";
    copy_floats<<<l.blocks_for(values_.size()), l.cuda_block>>>(
        is_plain ? plain_from_ : from_.data(), is_plain ? plain_to_ : to_.data(), values_.size());
  }

  void verify(gpuhost::Verdict& v) override {
    if (v.launch().variant == "guarded") {
      v.expect_equal(to_, values_);
      return;
    }
    float last = 0;
    cudaMemcpy(&last, plain_to_ + values_.size() - 1, sizeof last, cudaMemcpyDeviceToHost);
    v.expect(last == values_.back(), "the last value was not copied");
  }

 private:
  std::size_t bytes() const { return values_.size() * sizeof(float); }

  std::vector<float> values_;
  gpuhost::Buffer<float> from_;
  gpuhost::Buffer<float> to_;
  float* plain_from_ = nullptr;
  float* plain_to_ = nullptr;
};

}  // namespace

GPUHOST_PLUGIN("guards", Guards)
