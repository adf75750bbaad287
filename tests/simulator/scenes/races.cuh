// Hand-overs and promises, for --check. Each is right or wrong by PTX's memory model alone, so
// these scenes check no result.
#pragma once

#include <cooperative_groups.h>
#include <cuda/atomic>

#include "../scene.cuh"

// The barrier that follows the race must not hide it.
__global__ void __cluster_dims__(2) race_between_cluster_barriers(int* out) {
  __shared__ int values[64];
  cooperative_groups::this_cluster().sync();
  values[threadIdx.x] = 1;
  out[64 * blockIdx.x + threadIdx.x] = values[threadIdx.x ^ 32];
  cooperative_groups::this_cluster().sync();
}

SCENE(race_within_a_phase) { race_between_cluster_barriers<<<2, 64>>>(Array(128)); }

enum class Fencing { none, writer, both };

// Each block adds to the sum of the one before. So an earlier block has read the line of the cache
// that a later one writes.
__global__ void chain_sums(int* sums, int* flags, Fencing fencing) {
  int sum = 1;
  if (blockIdx.x > 0) {
    while (atomicAdd(flags + blockIdx.x - 1, 0) == 0) {
    }
    if (fencing == Fencing::both) __threadfence();
    sum += sums[blockIdx.x - 1];  // the read of the chain
  }
  sums[blockIdx.x] = sum;
  if (fencing != Fencing::none) __threadfence();
  atomicExch(flags + blockIdx.x, 1);
}

SCENE(chain_without_fences) { chain_sums<<<4, 1>>>(Array(4), Array(4), Fencing::none); }
SCENE(chain_without_readers_fence) { chain_sums<<<4, 1>>>(Array(4), Array(4), Fencing::writer); }
SCENE(chain_with_fences) { chain_sums<<<4, 1>>>(Array(4), Array(4), Fencing::both); }

// PTX has fences that order only one way. The writer needs the one that releases.
template <bool releases>
__global__ void hand_over_with_one_fence(int* value, int* flag) {
  if (blockIdx.x == 0) {
    *value = 1;
#if __CUDA_ARCH__ >= 900 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
    if (releases) asm volatile("fence.release.gpu;" ::: "memory");
    if (!releases) asm volatile("fence.acquire.gpu;" ::: "memory");
#else
    if (releases) __threadfence();
#endif
    atomicExch(flag, 1);
    return;
  }
  while (atomicAdd(flag, 0) == 0) {
  }
  __threadfence();
  *value += 1;
}

SCENE(writer_releases) { hand_over_with_one_fence<true><<<2, 1>>>(Array(1), Array(1)); }
SCENE(writer_only_acquires) { hand_over_with_one_fence<false><<<2, 1>>>(Array(1), Array(1)); }

__global__ void chain_with_atomic_refs(int* sums, int* flags) {
  using Flag = cuda::atomic_ref<int, cuda::thread_scope_device>;
  while (blockIdx.x > 0 && Flag(flags[blockIdx.x - 1]).load(cuda::memory_order_acquire) == 0) {
  }
  sums[blockIdx.x] = 1 + (blockIdx.x > 0 ? sums[blockIdx.x - 1] : 0);
  Flag(flags[blockIdx.x]).store(1, cuda::memory_order_release);
}

SCENE(chain_with_acquire_and_release) { chain_with_atomic_refs<<<4, 1>>>(Array(4), Array(4)); }

// Nothing reads the parts before the last block does.
__global__ void add_parts_in_last_block(int* parts, int* count, int* total) {
  parts[blockIdx.x] = blockIdx.x;
  __threadfence();
  if (atomicAdd(count, 1) != gridDim.x - 1) return;
  for (unsigned i = 0; i < gridDim.x; ++i) *total += parts[i];
}

SCENE(last_block_without_readers_fence) {
  add_parts_in_last_block<<<4, 1>>>(Array(4), Array(1), Array(1));
}

__global__ void lock_without_first_fence(int* lock, volatile int* value) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  *value = blockIdx.x + 1;
  __threadfence();
  atomicExch(lock, 0);
}

SCENE(unfenced_lock) { lock_without_first_fence<<<2, 1>>>(Array(1), Array(1)); }

__global__ void copy_volatile(volatile int* value, int* out) {
  if (blockIdx.x == 0) *value = 5;
  if (blockIdx.x == 1) *out = *value;
}

SCENE(volatile_data) { copy_volatile<<<2, 1>>>(Array(1), Array(1)); }

// Most neighbours are in the same block, but some are not.
__global__ void add_neighbour(int* values) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i > 0) values[i] += values[i - 1];
}

SCENE(race_within_and_between_blocks) { add_neighbour<<<3, 64>>>(Array(192)); }

__global__ void scale_restricted(const int* __restrict__ in, int* __restrict__ out) {
  out[threadIdx.x] = 2 * in[threadIdx.x] + 1;
}

SCENE(restricted_pointers_alias) {
  Array values(32);
  scale_restricted<<<1, 32>>>(values, values);
}

SCENE(restricted_pointers_apart) { scale_restricted<<<1, 32>>>(Array(32), Array(32)); }

__global__ void reload_through_cache(int* values, int* out) {
  values[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = __ldg(values + 31 - threadIdx.x);
}

SCENE(ldg_of_what_was_written) { reload_through_cache<<<1, 32>>>(Array(32), Array(32)); }

template <bool keeps_what_it_saw>
__global__ void raise_maximum(int* best, int* out) {
  const int value = blockIdx.x * blockDim.x + threadIdx.x;
  const int seen = *best;
  if (seen < value) atomicMax(best, value);
  if (keeps_what_it_saw) out[value] = seen;
}

SCENE(peek_before_maximum) { raise_maximum<false><<<2, 64>>>(Array(1), Array(128)); }
SCENE(read_beside_maximum) { raise_maximum<true><<<2, 64>>>(Array(1), Array(128)); }

__global__ void multiply_by_swapping(int* product) {
  int seen = *product;
  for (int assumed = ~seen; assumed != seen;) {
    assumed = seen;
    seen = atomicCAS(product, assumed, 3 * assumed + 1);
  }
}

SCENE(swap_loop_in_all_lanes) { multiply_by_swapping<<<2, 64>>>(Array(1)); }
