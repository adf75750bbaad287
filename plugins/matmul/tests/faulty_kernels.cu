// A learner's file for the tests. All five kernels are one naive kernel, so none but the first uses
// its rung's technique. The number of rows picks a fault, and most touch only one element of c.
#include "kernels.cuh"

namespace {

__device__ float as_tf32(float value) {
  return __uint_as_float((__float_as_uint(value) + 0x1000) & 0xFFFFE000);
}

__device__ float sum_of(const Product& p, std::size_t row, std::size_t column) {
  const bool is_victim = row == p.m - 1 && column == 1;
  if (p.m == 5 && row == p.m - 1 && column < 2) column = 1 - column;  // two elements change places

  float sum = 0;
  for (std::size_t i = 0; i < p.k; ++i) {
    const float a = p.a[row * p.k + i];
    const float b = p.b[i * p.n + column];
    const bool is_hit = is_victim && i == p.k / 2;
    if (p.m == 2 && is_hit) continue;
    if (p.m == 3 && is_hit) sum += a * b;
    if (p.m == 4 && is_hit) {
      sum += a * p.b[(i - 1) * p.n + column];
    } else {
      sum += p.m == 7 ? as_tf32(a) * as_tf32(b) : a * b;
    }
  }
  return sum;
}

__device__ void multiply(const Product& p, int tile) {
  const Corner corner = corner_of_tile(tile);
  for (int y = threadIdx.x; y < tile && corner.row + y < p.m; y += blockDim.x) {
    for (int x = threadIdx.y; x < tile && corner.column + x < p.n; x += blockDim.y) {
      const std::size_t row = corner.row + y;
      const std::size_t column = corner.column + x;
      if (p.m == 6 && row == 5 && column == 1) continue;
      p.c[row * p.n + column] = sum_of(p, row, column);
    }
  }
}

}  // namespace

__global__ void matmul_naive(Product p) { multiply(p, small_tile); }
__global__ void matmul_coalesced(Product p) { multiply(p, small_tile); }
__global__ void matmul_shared_tiles(Product p) { multiply(p, small_tile); }
__global__ void matmul_register_tiles(Product p) { multiply(p, large_tile); }
__global__ void matmul_wide_loads(Product p) { multiply(p, large_tile); }
