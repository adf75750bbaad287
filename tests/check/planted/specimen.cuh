// A specimen is a kernel with a bug that `fixed` takes out. `// <-` marks the lines that a finding
// must name.
#pragma once

#include <vector>

namespace planted {

constexpr int blocks = 3;
constexpr int threads = 64;
constexpr int count = blocks * threads;
constexpr unsigned all_lanes = 0xFFFFFFFF;

struct Memory {
  const int* x;  // count elements: 1, 2, 3 and so on
  int* y;        // count zeros, and the result
  int* scratch;  // count elements that nothing has written
  int* flags;    // a zero for each block
};

struct Specimen {
  const char* name;
  void (*launch)(Memory, bool fixed);
  int (*expected)(int index);
  bool may_hang_gpu = false;
};

template <void (*kernel)(Memory, bool), int dynamic_bytes = 0>
void start(Memory m, bool fixed) {
  kernel<<<blocks, threads, dynamic_bytes>>>(m, fixed);
}

__device__ inline int place() { return blockIdx.x * blockDim.x + threadIdx.x; }

// Bounded, so that no GPU can hang in it.
__device__ inline void await(int* flag) {
  for (int tries = 0; tries < 1000000 && atomicAdd(flag, 0) == 0; ++tries) continue;
}

// Expected results. x[first] + ... + x[end - 1] is a difference of triangular numbers.
inline int sum_of(int first, int end) { return (end * (end + 1) - first * (first + 1)) / 2; }
inline int same_as_x(int i) { return i + 1; }
inline int x_of_other_warp(int i) { return (i ^ 32) + 1; }
inline int x_before(int i) { return i; }
inline int x_before_in_block(int i) { return i % threads == 0 ? 0 : i; }
inline int total(int i) { return i == 0 ? sum_of(0, count) : 0; }
inline int block_sums(int i) { return i < blocks ? sum_of(i * threads, (i + 1) * threads) : 0; }
inline int running_block_sums(int i) { return i < blocks ? sum_of(0, (i + 1) * threads) : 0; }

}  // namespace planted
