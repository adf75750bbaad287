#pragma once

#include "expect.cuh"

namespace atomics {

__global__ void return_the_old_value() {
  __shared__ int i;
  __shared__ unsigned u;
  __shared__ long long wide;
  __shared__ float f;
  i = 5, u = 2, wide = -1, f = 1.5F;
  EXPECT(atomicAdd(&i, 2) == 5 && atomicSub(&i, 10) == 7 && atomicMax(&i, 1) == -3);
  EXPECT(atomicMin(&i, -8) == 1 && atomicExch(&i, 12) == -8 && atomicAnd(&i, 6) == 12);
  EXPECT(atomicOr(&i, 1) == 4 && atomicXor(&i, 3) == 5 && i == 6);
  EXPECT(atomicCAS(&i, 0, 1) == 6 && atomicCAS(&i, 6, 1) == 6 && i == 1);
  EXPECT(atomicInc(&u, 4) == 2 && atomicInc(&u, 3) == 3 && u == 0);
  EXPECT(atomicDec(&u, 9) == 0 && atomicDec(&u, 10) == 9 && atomicDec(&u, 4) == 8 && u == 4);
  EXPECT(atomicMax(&wide, 1LL << 40) == -1 && wide == 1LL << 40);
  EXPECT(atomicAdd_block(&f, 1) == 1.5F && atomicExch(&f, 0) == 2.5F && f == 0);
}

constexpr unsigned blocks = 40;
constexpr unsigned threads = 96;

struct Totals {
  unsigned long long count;
  double sum;
  int largest;
  int lock;
  int guarded;
  unsigned finished;
  unsigned partials[blocks];
  unsigned chain[blocks];
  unsigned ticket;
};
__device__ Totals totals;

__global__ void clear() { totals = {}; }

__global__ void contend() {
  atomicAdd(&totals.count, 1ULL << 32);
  atomicAdd(&totals.sum, 0.5);
  // The programming guide's way to build any atomic from atomicCAS.
  const int own = blockIdx.x * threads + threadIdx.x;
  for (int seen = totals.largest, assumed = ~seen; seen != assumed;) {
    assumed = seen;
    seen = atomicCAS(&totals.largest, assumed, max(assumed, own));
  }
  if (threadIdx.x % 32 != 0) return;
  while (atomicCAS(&totals.lock, 0, 1) != 0) {
  }
  __threadfence();
  ++totals.guarded;
  __threadfence();
  atomicExch(&totals.lock, 0);
}

__global__ void nothing_was_lost() {
  EXPECT(totals.count == (1ULL << 32) * blocks * threads && totals.sum == 0.5 * blocks * threads);
  EXPECT(totals.largest == blocks * threads - 1 && totals.guarded == 3 * blocks);
}

__global__ void last_block_sees_all() {
  __shared__ bool is_last;
  if (threadIdx.x == 0) {
    totals.partials[blockIdx.x] = blockIdx.x + 1;
    __threadfence();
    is_last = atomicInc(&totals.finished, blocks) == blocks - 1;
    __threadfence();
  }
  __syncthreads();
  if (!is_last) return;
  EXPECT(totals.partials[threadIdx.x] == threadIdx.x + 1);
  if (threadIdx.x == 0) totals.finished = 0;
}

__global__ void looks_back() {
  const unsigned own = atomicAdd(&totals.ticket, 1);
  volatile unsigned* const chain = totals.chain;
  while (own > 0 && chain[own - 1] == 0) {
  }
  EXPECT(own == 0 || chain[own - 1] == own);
  chain[own] = own + 1;
}

__global__ void waits_for_a_later_warp() {
  __shared__ int flag, message;
  if (threadIdx.x == 0) flag = 0;
  __syncthreads();
  if (threadIdx.x == 64) {
    message = 42;
    __threadfence_block();
    atomicExch(&flag, 1);
  } else if (threadIdx.x == 0) {
    while (atomicAdd(&flag, 0) == 0) {
    }
    __threadfence_block();
    EXPECT(message == 42);
  }
}

inline void run() {
  return_the_old_value<<<1, 1>>>();
  clear<<<1, 1>>>();
  contend<<<blocks, threads>>>();
  nothing_was_lost<<<1, 1>>>();
  last_block_sees_all<<<blocks, blocks>>>();
  looks_back<<<blocks, 1>>>();
  waits_for_a_later_warp<<<2, threads>>>();
}

}  // namespace atomics
