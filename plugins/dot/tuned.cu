// One pass at the speed of memory, in one launch. Worker blocks stream the vectors and post their
// sums to mailboxes, and one more block adds those. No sum is made by atomics, so every run adds in
// the same order and gives the same bits.
#include <gpuhost/rounding_up.hpp>

#include <algorithm>

#include "tuned.hpp"

namespace dot {
namespace {

constexpr unsigned threads = 512;
constexpr unsigned loads = 2;               // of 16 bytes from each vector
constexpr unsigned tile = threads * loads;  // in float4s

// The result is in thread 0, which adds the 16 warps' sums 0.1 us sooner than more shuffles would.
__device__ float block_sum(float sum) {
  __shared__ __align__(16) float warp_sums[threads / 32];
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down_sync(0xffffffff, sum, offset);
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x != 0) return 0;
  sum = 0;
#pragma unroll
  for (unsigned w = 0; w < threads / 32; w += 4) {
    sum += (warp_sums[w] + warp_sums[w + 1]) + (warp_sums[w + 2] + warp_sums[w + 3]);
  }
  return sum;
}

__device__ float thread_sum(const float* a, const float* b, std::size_t n, unsigned workers) {
  const auto* a4 = reinterpret_cast<const float4*>(a);
  const auto* b4 = reinterpret_cast<const float4*>(b);
  const std::size_t quads = n / 4;
  const std::size_t first = static_cast<std::size_t>(blockIdx.x) * tile + threadIdx.x;

  float sum = 0;
  for (std::size_t i = first; i < quads; i += workers * tile) {
    // All four loads start before any is used. With two in flight, long vectors take 1% longer.
    float4 x[loads] = {};
    float4 y[loads] = {};
#pragma unroll
    for (unsigned k = 0; k < loads; ++k) {
      if (i + k * threads < quads) {
        x[k] = a4[i + k * threads];
        y[k] = b4[i + k * threads];
      }
    }
#pragma unroll
    for (unsigned k = 0; k < loads; ++k) {
      sum += x[k].x * y[k].x + x[k].y * y[k].y + x[k].z * y[k].z + x[k].w * y[k].w;
    }
  }
  if (const std::size_t i = 4 * quads + first; i < n) sum += a[i] * b[i];
  return sum;
}

// The sum is its own "ready" flag, which saves the 0.3 us that a fence and a counter would cost. A
// sum of zero is sent as -0, whose bits are not those of an empty mailbox.
__device__ void post(volatile Mailbox* mailbox, float sum) {
  *mailbox = sum == 0 ? 0x80000000 : __float_as_uint(sum);
}

// Waits for a sum, and empties its mailbox for the next launch.
__device__ float collect(Mailbox* mailbox) {
  Mailbox mail = 0;
  while (mail == 0) mail = *static_cast<volatile Mailbox*>(mailbox);
  atomicAnd(mailbox, 0);
  return __uint_as_float(mail);
}

// Only the last block ever waits, so the blocks may start in any order. It does rely on the others
// being able to run meanwhile, which CUDA does not promise: the GPU must have room for two blocks.
__global__ void dot_tuned(const float* a, const float* b, std::size_t n, unsigned workers,
                          Mailbox* mailboxes, float* total) {
  float sum = 0;
  if (blockIdx.x < workers) {
    sum = thread_sum(a, b, n, workers);
  } else {
    for (unsigned i = threadIdx.x; i < workers; i += threads) sum += collect(&mailboxes[i]);
  }
  sum = block_sum(sum);
  if (threadIdx.x != 0) return;
  if (blockIdx.x == gridDim.x - 1) {
    *total = sum;
  } else {
    post(&mailboxes[blockIdx.x], sum);
  }
}

std::size_t tiles_in(std::size_t n) { return gpuhost::divide_up(n / 4, tile); }

}  // namespace

unsigned tuned_workers(std::size_t n, const gpuhost::DeviceInfo& device) {
  // As many as run at once, so that no multiprocessor has less to do than another. The CPU gets an
  // H100's number, so that it takes the same paths.
  const unsigned resident =
      device.backend == "cpu"
          ? 528
          : device.multiprocessors * (device.max_threads_per_multiprocessor / threads);
  return static_cast<unsigned>(std::clamp<std::size_t>(tiles_in(n), 1, resident));
}

std::size_t tuned_depth(std::size_t n, unsigned workers) {
  const std::size_t in_thread = 4 + loads * (tiles_in(n) / workers + 1) + 1;
  const std::size_t in_block = 5 + 2 + threads / 128;
  return in_thread + in_block + (workers + threads - 1) / threads + in_block;
}

void launch_tuned(const float* a, const float* b, std::size_t n, unsigned workers,
                  Mailbox* mailboxes, float* total) {
  const unsigned blocks = workers == 1 ? 1 : workers + 1;
  dot_tuned<<<blocks, threads>>>(a, b, n, workers, mailboxes, total);
}

}  // namespace dot
