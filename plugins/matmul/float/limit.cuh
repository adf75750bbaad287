// The limit for float: as many multiply-adds as the product has, on values that never leave their
// registers. No kernel that makes those multiply-adds on the ordinary cores can be faster.
#pragma once

#include <gpuhost/device.hpp>
#include <gpuhost/verdict.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace matmul {

// The compiler cannot know that `one` is 1, so each sum counts its multiply-adds. With several sums
// none waits for the one before, and with a long round the loop's own instructions are under 1%.
template <int chains, int unrolled>
__global__ void count_multiply_adds(float one, unsigned rounds, float* counts) {
  float sums[chains];
#pragma unroll
  for (int i = 0; i < chains; ++i) sums[i] = static_cast<float>(i);
#pragma unroll 1
  for (unsigned round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < chains * unrolled; ++i) sums[i % chains] = fmaf(sums[i % chains], one, 1);
  }
#pragma unroll
  for (int i = 1; i < chains; ++i) sums[0] = fminf(sums[0], sums[i]);
  counts[blockIdx.x * blockDim.x + threadIdx.x] = sums[0];
}

class MultiplyAdds {
 public:
  // Both divisions round down, since a limit must not do more than the product.
  void allocate(gpuhost::Device& device, std::size_t count) {
    const std::size_t work = std::max<std::size_t>(1, count / (threads * chains * unrolled));
    blocks_ = static_cast<unsigned>(std::min<std::size_t>(work, device.info().multiprocessors));
    rounds_ = static_cast<unsigned>(work / blocks_);
    counts_ = device.output<float>("counts", std::size_t{blocks_} * threads);
    device.count_flops(2 * counts_.size() * chains * unrolled * rounds_, gpuhost::Arithmetic::fp32);
  }

  void launch() const {
    count_multiply_adds<chains, unrolled><<<blocks_, threads>>>(1, rounds_, counts_.data());
  }

  void verify(gpuhost::Verdict& verdict) const {
    const float count =
        std::min(static_cast<float>(rounds_) * unrolled, 0x1p24F);  // where it sticks
    verdict.expect_equal(counts_, std::vector(counts_.size(), count));
  }

 private:
  static constexpr int threads = 256, chains = 8, unrolled = 64;
  unsigned blocks_ = 0, rounds_ = 0;
  gpuhost::Buffer<float> counts_;
};

}  // namespace matmul
