// The limit for float: as many multiply-adds as the product has, on values that never leave their
// registers. No kernel that makes those multiply-adds on the ordinary cores can be faster.
#include <algorithm>
#include <vector>

#include "launch.hpp"

namespace matmul {
namespace {

constexpr int threads = 256;
constexpr int chains = 8;     // independent sums, so that no multiply-add waits for the one before
constexpr int unrolled = 64;  // so that the loop's own instructions are under 1% of all

// The compiler cannot know that `one` is 1. Each chain thus counts its multiply-adds.
__global__ void count_multiply_adds(float one, unsigned rounds, float* counts) {
  float sums[chains];
#pragma unroll
  for (int i = 0; i < chains; ++i) sums[i] = static_cast<float>(i);
#pragma unroll 1
  for (unsigned round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < chains * unrolled; ++i) sums[i % chains] = sums[i % chains] * one + 1;
  }
  float least = sums[0];
#pragma unroll
  for (int i = 1; i < chains; ++i) least = fminf(least, sums[i]);
  counts[blockIdx.x * threads + threadIdx.x] = least;
}

}  // namespace

MultiplyAdds::MultiplyAdds(gpuhost::Device& device, std::size_t count) {
  // Both divisions round down, since a limit must not do more than the product.
  const std::size_t work = std::max<std::size_t>(1, count / (threads * chains * unrolled));
  const std::size_t blocks = std::min<std::size_t>(work, device.info().multiprocessors);
  rounds_ = static_cast<unsigned>(work / blocks);
  counts_ = device.output<float>("counts", blocks * threads);
  device.count_flops(2 * counts_.size() * chains * unrolled * rounds_, gpuhost::Arithmetic::fp32);
}

void MultiplyAdds::launch() const {
  const auto blocks = static_cast<unsigned>(counts_.size() / threads);
  count_multiply_adds<<<blocks, threads>>>(1, rounds_, counts_.data());
}

void MultiplyAdds::verify(gpuhost::Verdict& verdict) const {
  const float count = std::min(static_cast<float>(rounds_) * unrolled, 0x1p24F);  // there it sticks
  verdict.expect_equal(counts_, std::vector(counts_.size(), count));
}

}  // namespace matmul
