// One pass at the speed of memory, in one launch and without atomics, so that every run adds in the
// same order and gives the same bits.
#include "tuned.hpp"

#include <cuda_runtime.h>

#include <algorithm>

namespace dot {
namespace {

constexpr unsigned threads = 512;
constexpr unsigned loads = 2;               // of 16 bytes from each vector, in flight at once
constexpr unsigned tile = threads * loads;  // in float4s
constexpr unsigned blocks_per_multiprocessor = 4;

__device__ float warp_sum(float sum) {
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down_sync(0xffffffff, sum, offset);
  return sum;
}

// The result is in thread 0.
__device__ float block_sum(float sum, float* warp_sums) {
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x >= 32) return 0;
  return warp_sum(threadIdx.x < threads / 32 ? warp_sums[threadIdx.x] : 0);
}

__device__ float thread_sum(const float* a, const float* b, std::size_t n) {
  const auto* a4 = reinterpret_cast<const float4*>(a);
  const auto* b4 = reinterpret_cast<const float4*>(b);
  const std::size_t quads = n / 4;
  const std::size_t first = static_cast<std::size_t>(blockIdx.x) * tile + threadIdx.x;

  // The last n % 4 elements are asked for now and used at the end, which saves a trip to memory.
  const bool has_leftover = first < n % 4;
  const float a_leftover = has_leftover ? a[4 * quads + first] : 0;
  const float b_leftover = has_leftover ? b[4 * quads + first] : 0;

  float sum = 0;
  for (std::size_t i = first; i < quads; i += static_cast<std::size_t>(gridDim.x) * tile) {
    // All loads start before any is used. __ldcs tells the cache that the data is read once.
    float4 x[loads] = {};
    float4 y[loads] = {};
#pragma unroll
    for (unsigned k = 0; k < loads; ++k) {
      if (i + k * threads < quads) {
        x[k] = __ldcs(a4 + i + k * threads);
        y[k] = __ldcs(b4 + i + k * threads);
      }
    }
#pragma unroll
    for (unsigned k = 0; k < loads; ++k) {
      sum += x[k].x * y[k].x + x[k].y * y[k].y + x[k].z * y[k].z + x[k].w * y[k].w;
    }
  }
  return sum + a_leftover * b_leftover;
}

// The sum and the news that it is there travel in one 8-byte store, so no fence is needed.
__device__ void post(volatile Mailbox* mailbox, float sum) {
  *mailbox = Mailbox{1} << 32 | __float_as_uint(sum);
}

__device__ float collect(volatile Mailbox* mailbox) {
  Mailbox mail = *mailbox;
  while (mail == 0) mail = *mailbox;
  *mailbox = 0;
  return __uint_as_float(static_cast<unsigned>(mail));
}

// Only the last block ever waits, so the blocks may start in any order. It does rely on the others
// being able to run meanwhile, which CUDA does not promise: the GPU must have room for two blocks.
__global__ void __launch_bounds__(threads)
    dot_tuned(const float* a, const float* b, std::size_t n, Mailbox* mailboxes, float* total) {
  __shared__ float warp_sums[2][threads / 32];  // a row for each use saves a barrier between them
  float sum = block_sum(thread_sum(a, b, n), warp_sums[0]);

  const unsigned last = gridDim.x - 1;
  if (blockIdx.x != last) {
    if (threadIdx.x == 0) post(&mailboxes[blockIdx.x], sum);
    return;
  }

  if (last > 0) {
    if (threadIdx.x != 0) sum = 0;
    for (unsigned block = threadIdx.x; block < last; block += threads) {
      sum += collect(&mailboxes[block]);
    }
    sum = block_sum(sum, warp_sums[1]);
  }
  if (threadIdx.x == 0) *total = sum;
}

std::size_t tiles_in(std::size_t n) { return n / 4 / tile + (n / 4 % tile != 0 || n < 4 ? 1 : 0); }

}  // namespace

unsigned tuned_blocks(std::size_t n, const gpuhost::DeviceInfo& device) {
  const std::size_t resident = std::max(device.multiprocessors, 1) * blocks_per_multiprocessor;
  return static_cast<unsigned>(std::min(tiles_in(n), resident));
}

std::size_t tuned_depth(std::size_t n, unsigned blocks) {
  const std::size_t in_thread = 4 + loads * (tiles_in(n) / blocks + 1) + 1;
  const std::size_t in_block = 10;  // two warp sums of five steps
  return in_thread + in_block + (blocks / threads + 1) + in_block;
}

void launch_tuned(const float* a, const float* b, std::size_t n, unsigned blocks,
                  Mailbox* mailboxes, float* total) {
  dot_tuned<<<blocks, threads>>>(a, b, n, mailboxes, total);
}

}  // namespace dot
