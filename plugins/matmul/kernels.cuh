// The five teaching kernels for float, and the shapes in which they are launched.
#pragma once

#include <gpuhost/tile_grid.hpp>

#include <cstddef>

// c = a * b. All three matrices are stored row by row, and start at a multiple of 16 bytes.
struct Product {
  const float* a;  // m rows of k
  const float* b;  // k rows of n
  float* c;        // m rows of n
  std::size_t m, n, k;
};

// A block works out one square tile of c. In the first three kernels it has 32 x 32 threads, one
// for each element. In the last two it has 16 x 16 threads, and each has 8 x 8 elements.
constexpr int small_tile = 32;
constexpr int large_tile = 128;
constexpr int per_thread = 8;

struct Corner {
  std::size_t row, column;
};

// Where this block's tile starts in c.
__device__ inline Corner corner_of_tile(int side) {
  return {gpuhost::tile_row() * side, gpuhost::tile_column() * side};
}

__global__ void matmul_naive(Product p);
__global__ void matmul_coalesced(Product p);
__global__ void matmul_shared_tiles(Product p);
__global__ void matmul_register_tiles(Product p);
__global__ void matmul_wide_loads(Product p);
