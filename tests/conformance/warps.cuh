#pragma once

#include "expect.cuh"

namespace warps {

// Warps are formed from threads in the order x, then y.
__device__ inline int lane_here() { return (threadIdx.y * blockDim.x + threadIdx.x) % 32; }

__global__ void shuffles() {
  const int lane = lane_here();
  EXPECT(__shfl_sync(all_lanes, lane, 5) == 5);
  EXPECT(__shfl_sync(all_lanes, lane, 37) == 5);
  EXPECT(__shfl_sync(all_lanes, lane, -1) == 31);
  EXPECT(__shfl_sync(all_lanes, lane, 10, 8) == lane / 8 * 8 + 2);
  EXPECT(__shfl_up_sync(all_lanes, lane, 3) == (lane < 3 ? lane : lane - 3));
  EXPECT(__shfl_up_sync(all_lanes, lane, 3, 8) == (lane % 8 < 3 ? lane : lane - 3));
  EXPECT(__shfl_down_sync(all_lanes, lane, 3) == (lane > 28 ? lane : lane + 3));
  EXPECT(__shfl_down_sync(all_lanes, lane, 3, 16) == (lane % 16 > 12 ? lane : lane + 3));
  EXPECT(__shfl_xor_sync(all_lanes, lane, 21) == (lane ^ 21));
  // A part of a warp may read an earlier part, but not a later one.
  EXPECT(__shfl_xor_sync(all_lanes, lane, 16, 16) == lane % 16);
  EXPECT(__shfl_sync(all_lanes, lane + 0.5, 7) == 7.5);
  EXPECT(__shfl_sync(all_lanes, -(1LL << 40) * lane, 3) == -3 * (1LL << 40));
}

__global__ void votes() {
  const int lane = lane_here();
  EXPECT(__ballot_sync(all_lanes, lane % 4) == 0xEEEEEEEE);
  EXPECT(__any_sync(all_lanes, lane == 31) != 0);
  EXPECT(__any_sync(all_lanes, 0) == 0);
  EXPECT(__all_sync(all_lanes, lane + 1) != 0);
  EXPECT(__all_sync(all_lanes, lane) == 0);
  EXPECT(__uni_sync(all_lanes, 0) != 0);
  EXPECT(__uni_sync(all_lanes, lane) == 0);
  EXPECT(__match_any_sync(all_lanes, lane / 8) == 0xFFU << lane / 8 * 8);
  EXPECT(__match_any_sync(all_lanes, lane % 2 * 0.5) == 0x55555555U << lane % 2);
  int same = 0;
  EXPECT(__match_all_sync(all_lanes, 9, &same) == all_lanes && same != 0);
  EXPECT(__match_all_sync(all_lanes, lane, &same) == 0 && same == 0);
#if defined(GPUHOST_CPU) || __CUDA_ARCH__ >= 800
  EXPECT(__reduce_add_sync(all_lanes, lane) == 496);
  EXPECT(__reduce_min_sync(all_lanes, lane - 4) == -4);
  EXPECT(__reduce_max_sync(all_lanes, lane - 4U) == 0xFFFFFFFF);
  EXPECT(__reduce_and_sync(all_lanes, lane | 64U) == 64);
  EXPECT(__reduce_or_sync(all_lanes, 1U << lane) == all_lanes);
  EXPECT(__reduce_xor_sync(all_lanes, lane < 3 ? 5U : 0U) == 5);
#endif
}

__global__ void parts() {
  __shared__ int values[32];
  const int lane = lane_here();
  if (lane % 2 == 0) {
    EXPECT(__ballot_sync(0x55555555, lane < 8) == 0x55);
  } else {
    EXPECT(__shfl_sync(0xAAAAAAAA, lane, 9) == 9);
  }
  values[lane] = lane;
  __syncwarp();
  EXPECT(values[31 - lane] == 31 - lane);
  if (lane >= 20) return;
  EXPECT(__ballot_sync(all_lanes, 1) == 0xFFFFF);
  // CUDA promises only that the caller is among the active lanes, and no lane that has left.
  const unsigned active = __activemask();
  EXPECT((active >> lane & 1) == 1 && active <= 0xFFFFF);
}

__global__ void partial_warp() {
  EXPECT(__ballot_sync(all_lanes, 1) == (threadIdx.x < 32 ? all_lanes : 0x1F));
}

__global__ void barriers() {
  __shared__ unsigned ring[1000];
  const unsigned own = threadIdx.x;
  EXPECT(__syncthreads_count(own % 10 == 0) == 100);
  EXPECT(__syncthreads_and(own + 1) != 0);
  EXPECT(__syncthreads_and(own != 999) == 0);
  EXPECT(__syncthreads_or(own == 999) != 0);
  EXPECT(__syncthreads_or(0) == 0);
  if (own >= 700) return;
  unsigned value = own;
  for (int turn = 0; turn < 3; ++turn) {
    ring[own] = value;
    __syncthreads();
    value = ring[(own + 100) % 700];
    __syncthreads();
  }
  EXPECT(value == (own + 300) % 700);
}

inline void run() {
  shuffles<<<3, dim3(12, 8)>>>();
  votes<<<3, dim3(12, 8)>>>();
  parts<<<3, 32>>>();
  partial_warp<<<3, 37>>>();
  barriers<<<3, 1000>>>();
}

}  // namespace warps
