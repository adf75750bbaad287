#pragma once

#include "specimen.cuh"

namespace planted {

// In the CPU's order of threads the first three even give the right result.
__global__ void shared_read_after_write(Memory m, bool fixed) {
  __shared__ int tile[32];
  const int t = threadIdx.x;
  if (t < 32) tile[t] = m.x[place() + 32];  // <-
  if (fixed) __syncthreads();
  if (t >= 32) m.y[place()] = tile[t - 32];  // <-
  if (t < 32) m.y[place()] = m.x[place()];
}

__global__ void shared_write_after_read(Memory m, bool fixed) {
  __shared__ int tile[32];
  const int t = threadIdx.x;
  if (t < 32) tile[t] = m.x[place()];
  __syncthreads();
  if (t < 32) m.y[place()] = tile[t];  // <-
  if (fixed) __syncthreads();
  if (t >= 32) tile[t - 32] = m.x[place()];  // <-
  __syncthreads();
  if (t >= 32) m.y[place()] = tile[t - 32];
}

__global__ void shared_write_after_write(Memory m, bool fixed) {
  __shared__ int base;
  if (threadIdx.x == 0) base = -1;  // <-
  if (fixed) __syncthreads();
  if (threadIdx.x == 40) base = m.x[blockIdx.x * threads];  // <-
  __syncthreads();
  m.y[place()] = base + threadIdx.x;
}

__global__ void shared_within_warp(Memory m, bool fixed) {
  __shared__ int tile[threads];
  tile[threadIdx.x] = m.x[place() ^ 1];  // <-
  if (fixed) __syncwarp();
  m.y[place()] = tile[threadIdx.x ^ 1];  // <-
}

// Right while warps ran in step, which they have not since Volta.
__global__ void volatile_warp_reduction(Memory m, bool fixed) {
  __shared__ int partial[threads];
  volatile int* const sums = partial;
  const int t = threadIdx.x;
  sums[t] = m.x[place()];
  __syncthreads();
  if (t >= 32) return;
  for (int step = 32; step > 0; step /= 2) {
    const int sum = sums[t] + sums[t + step];  // <-
    if (fixed) __syncwarp();
    sums[t] = sum;  // <-
    if (fixed) __syncwarp();
  }
  if (t == 0) m.y[blockIdx.x] = sums[0];
}

__global__ void tree_without_barrier(Memory m, bool fixed) {
  __shared__ int sums[threads];
  const int t = threadIdx.x;
  sums[t] = m.x[place()];
  __syncthreads();
  for (int step = threads / 2; step > 0; step /= 2) {
    if (t < step) sums[t] += sums[t + step];  // <-
    if (fixed) __syncthreads();
  }
  if (t == 0) m.y[blockIdx.x] = sums[0];
}

// The second barrier of a tiled matrix product.
__global__ void tile_reloaded_early(Memory m, bool fixed) {
  __shared__ int tile[threads];
  int sum = 0;
  for (int first = 0; first < count; first += threads) {
    tile[threadIdx.x] = m.x[first + threadIdx.x];  // <-
    __syncthreads();
    for (const int value : tile) sum += value;  // <-
    if (fixed) __syncthreads();
  }
  if (place() == 0) m.y[0] = sum;
  m.scratch[place()] = sum;
}

__global__ void histogram_without_atomics(Memory m, bool fixed) {
  __shared__ int bins[4];
  if (threadIdx.x < 4) bins[threadIdx.x] = 0;
  __syncthreads();
  const int bin = m.x[place()] % 4;
  if (!fixed) ++bins[bin];  // <-
  if (fixed) atomicAdd(&bins[bin], 1);
  __syncthreads();
  m.y[place()] = bins[bin];
}

__global__ void transpose_with_syncwarp(Memory m, bool fixed) {
  __shared__ int tile[8][8];
  const int row = threadIdx.x / 8;
  const int column = threadIdx.x % 8;
  tile[row][column] = m.x[blockIdx.x * threads + column * 8 + row];  // <-
  __syncwarp();
  if (fixed) __syncthreads();
  m.y[place()] = tile[column][row];  // <-
}

__global__ void scan_in_place(Memory m, bool fixed) {
  extern __shared__ int prefix[];
  const int t = threadIdx.x;
  prefix[t] = m.x[place()];
  for (int step = 1; step < threads; step *= 2) {
    __syncthreads();
    const int left = t >= step ? prefix[t - step] : 0;  // <-
    if (fixed) __syncthreads();
    prefix[t] += left;  // <-
  }
  if (t == threads - 1) m.y[blockIdx.x] = prefix[t];
}

// Only one pair of threads, in the last block, and with accesses of two widths.
__global__ void byte_within_word(Memory m, bool fixed) {
  __shared__ int word;
  if (threadIdx.x == 0) word = 0;
  __syncthreads();
  if (place() == count - 60) reinterpret_cast<char*>(&word)[2] = 1;  // <-
  if (fixed) __syncthreads();
  if (place() == count - 1) m.scratch[0] = word;  // <-
  m.y[place()] = m.x[place()];
}

__global__ void shared_atomic_then_read(Memory m, bool fixed) {
  __shared__ int sum;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, m.x[place()]);  // <-
  if (fixed) __syncthreads();
  if (threadIdx.x == threads - 1) m.y[blockIdx.x] = sum;  // <-
}

inline std::vector<Specimen> shared_races() {
  return {{"shared-read-after-write", start<shared_read_after_write>, same_as_x},
          {"shared-write-after-read", start<shared_write_after_read>, same_as_x},
          {"shared-write-after-write", start<shared_write_after_write>, same_as_x},
          {"shared-within-warp", start<shared_within_warp>, same_as_x},
          {"volatile-warp-reduction", start<volatile_warp_reduction>, block_sums},
          {"tree-without-barrier", start<tree_without_barrier>, block_sums},
          {"tile-reloaded-early", start<tile_reloaded_early>, total},
          {"histogram-without-atomics", start<histogram_without_atomics>, [](int) { return 16; }},
          {"transpose-with-syncwarp", start<transpose_with_syncwarp>, same_as_x},
          {"scan-in-place", start<scan_in_place, threads * 4>, block_sums},
          {"byte-within-word", start<byte_within_word>, same_as_x},
          {"shared-atomic-then-read", start<shared_atomic_then_read>, block_sums}};
}

}  // namespace planted
