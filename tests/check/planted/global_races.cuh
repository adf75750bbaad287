#pragma once

#include "specimen.cuh"

namespace planted {

__device__ int latest;

__global__ void global_within_block(Memory m, bool fixed) {
  m.scratch[place()] = m.x[place()];  // <-
  if (fixed) __syncthreads();
  if (threadIdx.x > 0) m.y[place()] = m.scratch[place() - 1];  // <-
}

__global__ void barrier_across_blocks(Memory m, bool fixed) {
  const int i = place();
  m.scratch[i] = m.x[i];  // <-
  __syncthreads();
  const int* const from = fixed ? m.x : m.scratch;
  if (i > 0) m.y[i] = from[i - 1];  // <-
}

__global__ void lost_update(Memory m, bool fixed) {
  if (!fixed) m.y[0] += m.x[place()];  // <-
  if (fixed) atomicAdd(&m.y[0], m.x[place()]);
}

__global__ void index_without_block(Memory m, bool fixed) {
  const int i = fixed ? place() : threadIdx.x;
  m.y[i] = m.x[place()];  // <-
}

__global__ void device_variable_race(Memory m, bool fixed) {
  if (threadIdx.x == 0 && (!fixed || blockIdx.x == 0)) latest = m.x[place()];  // <-
  m.y[place()] = m.x[place()];
}

__global__ void last_block_without_fence(Memory m, bool fixed) {
  if (threadIdx.x != 0) return;
  volatile int* const partials = m.scratch;
  int sum = 0;
  for (int t = 0; t < threads; ++t) sum += m.x[place() + t];
  partials[blockIdx.x] = sum;  // <-
  if (fixed) __threadfence();
  if (atomicAdd(m.flags, 1) != blocks - 1) return;
  for (int b = 0; b < blocks; ++b) m.y[0] += partials[b];  // <-
}

__global__ void look_back_with_block_fence(Memory m, bool fixed) {
  if (threadIdx.x != 0) return;
  const int b = blockIdx.x;
  int sum = 0;
  for (int t = 0; t < threads; ++t) sum += m.x[place() + t];
  if (b > 0) await(&m.flags[b - 1]);
  __threadfence();
  if (b > 0) sum += m.y[b - 1];  // <-
  m.y[b] = sum;                  // <-
  if (fixed) __threadfence();
  __threadfence_block();
  atomicExch(&m.flags[b], 1);
}

__global__ void cleared_beside_atomics(Memory m, bool fixed) {
  if (!fixed && place() == 0) m.y[0] = 0;  // <-
  __syncthreads();
  atomicAdd(&m.y[0], m.x[place()]);  // <-
}

__global__ void block_atomic_across_blocks(Memory m, bool fixed) {
  if (!fixed) atomicAdd_block(&m.y[0], m.x[place()]);  // <-
  if (fixed) atomicAdd(&m.y[0], m.x[place()]);
}

inline std::vector<Specimen> global_races() {
  return {{"global-within-block", start<global_within_block>, x_before_in_block},
          {"barrier-across-blocks", start<barrier_across_blocks>, x_before},
          {"lost-update", start<lost_update>, total},
          {"index-without-block", start<index_without_block>, same_as_x},
          {"device-variable-race", start<device_variable_race>, same_as_x},
          {"last-block-without-fence", start<last_block_without_fence>, total},
          {"look-back-with-block-fence", start<look_back_with_block_fence>, running_block_sums},
          {"cleared-beside-atomics", start<cleared_beside_atomics>, total},
          {"block-atomic-across-blocks", start<block_atomic_across_blocks>, total}};
}

}  // namespace planted
