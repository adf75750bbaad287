// The tutorial's kernel as an exercise. This class takes the place of main.cu.
#include <gpuhost/exercise.hpp>

#include "transpose.cuh"

class Transpose final : public gpuhost::Exercise {
 public:
  // Names the command line's options, and the ways of solving the problem.
  static void describe(gpuhost::Description& d) {
    d.size("n", 2048, "the matrix's side").multiple_of(64).at_most(1 << 15);
    d.cuda_block(1024).multiple_of(64);
    d.variant("tiled", "tiles in shared memory").runs(&Transpose::run);
  }

  // Makes the input, and works out the right answer in plain C++.
  void setup(const gpuhost::Problem& problem) override {
    n_ = problem.size("n");
    matrix_ = problem.random("matrix").floats(n_ * n_);
    expected_.resize(n_ * n_);
    for (std::size_t row = 0; row < n_; ++row) {
      for (std::size_t column = 0; column < n_; ++column) {
        expected_[column * n_ + row] = matrix_[row * n_ + column];
      }
    }
  }

  // Replaces cudaMalloc, cudaMemcpy and cudaFree.
  void allocate(gpuhost::Device& device) override {
    in_ = device.input("in", matrix_, {n_, n_});
    out_ = device.output<float>("out", {n_, n_});
  }

  // Only this is timed.
  void run(const gpuhost::Launch& launch) {
    launch_transpose(in_.data(), out_.data(), n_, launch.cuda_block);
  }

  // Compares the kernel's output with the right answer.
  void verify(gpuhost::Verdict& verdict) override { verdict.expect_equal(out_, expected_); }

 private:
  std::size_t n_ = 0;
  std::vector<float> matrix_, expected_;
  gpuhost::Buffer<float> in_, out_;
};

GPUHOST_PLUGIN("tutorial", Transpose)
