// Threads that wait for each other, in every way that a GPU allows.
#pragma once

#include <cooperative_groups.h>

#include "../scene.cuh"

__global__ void count_under_lock(int* lock, volatile int* count) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  __threadfence();
  *count = *count + 1;
  __threadfence();
  atomicExch(lock, 0);
}

SCENE(lock_within_warps) {
  Array lock(1), count(1);
  count_under_lock<<<6, 70>>>(lock, count);
  EXPECT(count.read()[0] == 420);
}

// Each thread waits for the one after it, so the last lane of the last warp must go first.
__global__ void pass_down(int* out) {
  __shared__ volatile int turn;
  if (threadIdx.x == 0) turn = blockDim.x - 1;
  __syncthreads();
  int tries = 0;
  while (turn != threadIdx.x) ++tries;
  out[threadIdx.x] = tries >= 0;
  turn = threadIdx.x - 1;
}

SCENE(relay_within_a_block) {
  Array out(96);
  pass_down<<<1, 96>>>(out);
  EXPECT(out.is([](int) { return 1; }));
}

__global__ void meet_all_blocks(unsigned* arrived, int* out) {
  if (threadIdx.x == 0) {
    atomicAdd(arrived, 1);
    while (atomicAdd(arrived, 0) < gridDim.x) {  // waits for all blocks
    }
  }
  __syncthreads();  // waits for thread 0
  if (threadIdx.x == 1) out[blockIdx.x] = 1;
}

SCENE(barrier_among_resident_blocks) {
  const int blocks = resident_blocks(meet_all_blocks, 256);
  Array<unsigned> arrived(1);
  Array out(blocks);
  meet_all_blocks<<<blocks, 256>>>(arrived, out);
  EXPECT(out.is([](int) { return 1; }));
}

// Neither way of waiting is a tight loop around a volatile read.
__global__ void wait_loosely(int* flag, float* out) {
  if (blockIdx.x == gridDim.x - 1) atomicExch(flag, 1);
  float busy = 0;
  while (blockIdx.x % 2 == 0 && *static_cast<volatile int*>(flag) == 0) {
    for (int i = 0; i < 1000; ++i) busy = busy * busy + 0.1F;
  }
  while (blockIdx.x % 2 == 1 && *flag == 0) __threadfence();
  out[blockIdx.x] = busy < 1;
}

SCENE(waiting_with_pauses) {
  Array<float> out(40);
  wait_loosely<<<40, 1>>>(Array(1), out);
  EXPECT(out.is([](int) { return 1; }));
}

// The whole block goes round the loop, and stores in each round.
__global__ void wait_for_last_block(volatile int* flag, int* out) {
  __shared__ int seen;
  if (blockIdx.x == gridDim.x - 1) *flag = 1;
  do {
    __syncthreads();
    if (threadIdx.x == 0) seen = *flag;
    __syncthreads();
  } while (seen == 0);
  out[blockIdx.x] = seen;
}

SCENE(polling_with_barriers) {
  Array flag(1), out(20);
  wait_for_last_block<<<20, 64>>>(flag, out);
  EXPECT(out.is([](int) { return 1; }));
}

__global__ void rotate(int* values) {
  const auto grid = cooperative_groups::this_grid();
  int value = grid.thread_rank();
  for (int round = 0; round < 3; ++round) {
    values[grid.thread_rank()] = value;
    grid.sync();
    value = values[(grid.thread_rank() + 100) % grid.size()];
    grid.sync();
  }
  values[grid.thread_rank()] = value;
}

SCENE(cooperative_launch) {
  Array values(200 * 64);
  void* arguments[] = {&values.data};
  const auto* const kernel = reinterpret_cast<const void*>(rotate);
  EXPECT(cudaLaunchCooperativeKernel(kernel, 200, 64, arguments) == cudaSuccess);
  EXPECT(values.is([](int i) { return (i + 300) % (200 * 64); }));
}

__noinline__ __device__ int swap_with_neighbour(int value) {
  return __shfl_xor_sync(all_lanes, value, 1);
}

__global__ void shuffle_across_branches(int* out) {
  if (threadIdx.x % 2 == 0) {
    out[threadIdx.x] = swap_with_neighbour(threadIdx.x);
  } else {
    out[threadIdx.x] = __shfl_xor_sync(all_lanes, 100 + threadIdx.x, 1);
  }
}

SCENE(collective_across_branches) {
  Array out(32);
  shuffle_across_branches<<<1, 32>>>(out);
  EXPECT(out.is([](int i) { return i % 2 == 0 ? 101 + i : i - 1; }));
}

__global__ void sum_with_lanes_gone(int* out) {
  int sum = out[threadIdx.x] + 1;
  if (sum + threadIdx.x > 11) return;
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(all_lanes, sum, step);
  out[threadIdx.x] = sum;
}

SCENE(shuffle_from_lanes_that_have_left) {
  Array out(32);
  sum_with_lanes_gone<<<1, 32>>>(out);
  EXPECT(out.read()[0] == 11);
}

// nvcc moves the unlikely branch to the kernel's end, and lanes leave the loop at different times.
__global__ void join_again(unsigned* out, int* scratch) {
  for (unsigned i = 0; i < threadIdx.x; ++i) {
    if (i % 3 == 0) continue;
    atomicAdd(scratch + threadIdx.x, i);
  }
  if (__builtin_expect(threadIdx.x == 5, 0)) atomicAdd(scratch, 1);
  out[threadIdx.x] = __activemask();
}

SCENE(lanes_meet_again) {
  Array<unsigned> out(32);
  Array scratch(32);
  join_again<<<1, 32>>>(out, scratch);
  EXPECT(out.is([](int) { return all_lanes; }));
}

// The first warp produces and the second consumes, while the third takes no part.
__global__ void hand_over(int* out) {
  __shared__ int box[32];
  for (int round = 0; round < 3 && threadIdx.x < 64; ++round) {
    if (threadIdx.x < 32) {
      box[threadIdx.x] = threadIdx.x << 8 * round;
      asm volatile("bar.arrive 1, 64; bar.sync 2, 64;" ::: "memory");
    } else {
      asm volatile("bar.sync 1, 64;" ::: "memory");
      out[threadIdx.x - 32] += box[threadIdx.x - 32];
      asm volatile("bar.arrive 2, 64;" ::: "memory");
    }
  }
  __syncthreads();
}

SCENE(named_barriers) {
  Array out(32);
  hand_over<<<1, 96>>>(out);
  EXPECT(out.is([](int i) { return i * 0x010101; }));
}

// It polls for long enough to be taken for a deadlock, but the clock moves on.
__global__ void wait_with_timeout(volatile int* flag, int* out) {
  const long long start = clock64();
  while (*flag == 0 && clock64() - start < 3'500'000'000) {
  }
  *out = 1;
}

SCENE(timeout_is_no_deadlock) {
  Array flag(1), out(1);
  wait_with_timeout<<<1, 1>>>(flag, out);
  EXPECT(out.read()[0] == 1);
}

__global__ void pause_for(long long cycles, int* out) {
  const long long start = clock64();
  while (clock64() - start < cycles) {
  }
  atomicAdd(out, clock64() - start >= cycles);
}

// A GPU takes a tenth of a second. The warps' waits, one after the other, would take 800 seconds.
SCENE(many_warps_pause) {
  Array out(1);
  pause_for<<<256, 1024>>>(200'000'000, out);
  EXPECT(out.read()[0] == 256 * 1024);
}

// These never end on a GPU.

SCENE(deadlock_of_too_many_blocks) {
  const int blocks = resident_blocks(meet_all_blocks, 1024) + 1;
  meet_all_blocks<<<blocks, 1024>>>(Array<unsigned>(1), Array(blocks));
}

__global__ void wait_crosswise(int* out) {
  if (threadIdx.x < 16) {
    __syncthreads();  // waits for the other lanes
  } else {
    *out = __shfl_sync(all_lanes, *out, 0);  // waits for the first lanes
  }
}

SCENE(deadlock_of_barrier_and_shuffle) { wait_crosswise<<<1, 32>>>(Array(1)); }

__global__ void never_unlock(int* lock, int* out) {
  int tries = 0;
  while (atomicCAS(lock, 0, 1) != 0) ++tries;  // waits for the lock
  *out = tries;
}

SCENE(deadlock_on_a_lock) { never_unlock<<<4, 32>>>(Array(1), Array(1)); }
