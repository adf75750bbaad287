// The tuned kernel for a product whose c is a single row or a single column. Each element of the
// matrix is then used once, so tiles save nothing, and all that counts is to read it quickly.
#pragma once

#include <cstddef>

#include "../overlap.cuh"

namespace matmul {

// Result r is the sum over i of vector[i] times element i of the matrix's row r, or its column r.
struct VectorProduct {
  const float* matrix;
  const float* vector;  // null stands for all ones
  float* results;       // with a grid of several rows, each result's parts, side by side
  std::size_t count, k;
};

constexpr int vector_threads = 256;
constexpr int vector_batch = 16;

// A team of threads shares one result. threadIdx.x goes the way that the matrix lies in memory: by
// rows it counts the members of a team, and by columns it counts the teams.
template <bool by_rows>
__global__ void __launch_bounds__(vector_threads) matmul_vector(VectorProduct p) {
  const unsigned team = by_rows ? blockDim.x : blockDim.y;
  const unsigned member = by_rows ? threadIdx.x : threadIdx.y;
  const std::size_t result =
      std::size_t{blockIdx.x} * (vector_threads / team) + (by_rows ? threadIdx.y : threadIdx.x);
  const unsigned stride = gridDim.y * team;
  const unsigned k = result < p.count ? static_cast<unsigned>(p.k) : 0;
  unsigned i = blockIdx.y * team + member;
  const float* from = p.matrix + (by_rows ? result * k + i : i * p.count + result);
  const std::size_t step = by_rows ? stride : stride * p.count;
  wait_for_kernel_ahead();
  let_next_kernel_start();

  // All the loads of a batch are under way before the first is used.
  float sum = 0;
  while (i < k) {
    float elements[vector_batch];
    float weights[vector_batch];
#pragma unroll
    for (int j = 0; j < vector_batch; ++j, i += stride, from += step) {
      elements[j] = i < k ? *from : 0;
      weights[j] = i < k && p.vector != nullptr ? p.vector[i] : 1;
    }
#pragma unroll
    for (int j = 0; j < vector_batch; ++j) sum += elements[j] * weights[j];
  }

  __shared__ float sums[vector_threads];
  const unsigned thread = threadIdx.y * blockDim.x + threadIdx.x;
  for (unsigned half = team / 2; half > 0; half /= 2) {
    if (member >= half && member < 2 * half) sums[thread] = sum;
    __syncthreads();
    if (member < half) sum += sums[thread + half * (by_rows ? 1 : blockDim.x)];
  }
  if (member == 0 && result < p.count) p.results[result * gridDim.y + blockIdx.y] = sum;
}

}  // namespace matmul
