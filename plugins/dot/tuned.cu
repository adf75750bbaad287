// One pass at the speed of memory, in one launch. Worker blocks stream the vectors and post their
// sums to mailboxes, and one more block adds those. No sum is made by atomics, so every run adds in
// the same order and gives the same bits.
#include "tuned.hpp"

#include <cuda_runtime.h>

#include <algorithm>

namespace dot {
namespace {

constexpr unsigned threads = 512;
constexpr unsigned loads = 2;               // of 16 bytes from each vector, in flight at once
constexpr unsigned tile = threads * loads;  // in float4s
constexpr unsigned mailboxes_a_warp = 32 * 4;

__device__ float warp_sum(float sum) {
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down_sync(0xffffffff, sum, offset);
  return sum;
}

// The result is in thread 0, which adds the 16 warps' sums sooner than more shuffles would.
__device__ float block_sum(float sum) {
  __shared__ __align__(16) float warp_sums[threads / 32];
  sum = warp_sum(sum);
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

  // The last n % 4 elements are asked for now and used at the end, which saves a trip to memory.
  const bool has_leftover = first < n % 4;
  const float a_leftover = has_leftover ? a[4 * quads + first] : 0;
  const float b_leftover = has_leftover ? b[4 * quads + first] : 0;

  float sum = 0;
  for (std::size_t i = first; i < quads; i += workers * tile) {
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

// The sum is its own "ready" flag, so it needs no fence and no counter, which would each cost a
// trip to the L2 cache. A sum of zero is sent as -0, whose bits are not those of an empty mailbox.
__device__ void post(volatile Mailbox* mailbox, float sum) {
  *mailbox = sum == 0 ? 0x80000000 : __float_as_uint(sum);
}

// A volatile read of four mailboxes. C++ has no way to ask for that in one instruction.
__device__ uint4 look_into(const volatile Mailbox* four) {
#ifdef GPUHOST_CPU
  return {four[0], four[1], four[2], four[3]};
#else
  uint4 mail;
  asm volatile("ld.relaxed.gpu.global.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(mail.x), "=r"(mail.y), "=r"(mail.z), "=r"(mail.w)
               : "l"(four)
               : "memory");
  return mail;
#endif
}

// Waits for four sums, and empties their mailboxes for the next launch.
__device__ float collect(Mailbox* four) {
  uint4 mail = look_into(four);
  while (mail.x == 0 || mail.y == 0 || mail.z == 0 || mail.w == 0) mail = look_into(four);
#pragma unroll
  for (int k = 0; k < 4; ++k) atomicAnd(&four[k], 0);
  return (__uint_as_float(mail.x) + __uint_as_float(mail.y)) +
         (__uint_as_float(mail.z) + __uint_as_float(mail.w));
}

// Only the last block ever waits, so the blocks may start in any order. It does rely on the others
// being able to run meanwhile, which CUDA does not promise: the GPU must have room for two blocks.
__global__ void __launch_bounds__(threads)
    dot_tuned(const float* a, const float* b, std::size_t n, unsigned workers, Mailbox* mailboxes,
              float* total) {
  const bool is_worker = blockIdx.x < workers;
  float sum = 0;
  if (is_worker) {
    sum = thread_sum(a, b, n, workers);
  } else if (4 * threadIdx.x < workers) {
    sum = collect(mailboxes + 4 * threadIdx.x);
  }

  // Where one warp has all the mail, it need not meet the others at a barrier.
  sum = is_worker || workers > mailboxes_a_warp ? block_sum(sum) : warp_sum(sum);

  if (threadIdx.x != 0) return;
  if (blockIdx.x == gridDim.x - 1) {
    *total = sum;
  } else {
    post(&mailboxes[blockIdx.x], sum);
  }
}

std::size_t tiles_in(std::size_t n) { return (n / 4 + tile - 1) / tile; }

}  // namespace

unsigned tuned_workers(std::size_t n, const gpuhost::DeviceInfo& device) {
  const std::size_t tiles = tiles_in(n);
  if (tiles <= 1) return 1;

  // As many as run at once. The CPU gets a small GPU's number, so that it takes the same paths.
  std::size_t most =
      device.emulated ? 160
                      : device.multiprocessors * (device.max_threads_per_multiprocessor / threads);

  // On short vectors, a second trip to memory costs less than the slower way to collect.
  if (tiles <= 2 * mailboxes_a_warp) most = mailboxes_a_warp;

  // Each thread of the last block collects exactly four sums, or none.
  return static_cast<unsigned>(std::min({tiles, most, std::size_t{4} * threads}) + 3) / 4 * 4;
}

std::size_t tuned_depth(std::size_t n, unsigned workers) {
  const std::size_t in_thread = 4 + loads * (tiles_in(n) / workers + 1) + 1;
  const std::size_t in_block = 5 + 2 + threads / 128;
  return in_thread + in_block + 2 + in_block;
}

void launch_tuned(const float* a, const float* b, std::size_t n, unsigned workers,
                  Mailbox* mailboxes, float* total) {
  const unsigned blocks = workers == 1 ? 1 : workers + 1;
  dot_tuned<<<blocks, threads>>>(a, b, n, workers, mailboxes, total);
}

}  // namespace dot
