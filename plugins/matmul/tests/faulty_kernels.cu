// A learner's kernels for the tests, in both types. All are one naive kernel, so no float rung but
// the first uses its technique. The number of rows picks a fault, and most touch one element of c.
#include "kernels.cuh"

#ifndef GPUHOST_CPU
#include "bf16/tensor_cores.cuh"
#endif

namespace {

// Keeps 11 bits of a float, as TF32 does, or 8, as bf16 does.
__device__ float cut_to(int bits, float value) {
  return __uint_as_float(__float_as_uint(value) & ~0U << (24 - bits));
}

template <class P>
__device__ float sum_of(const P& p, std::size_t row, std::size_t column) {
  constexpr bool is_bf16 = sizeof *p.a == 2;
  const bool is_victim = row == p.m - 1 && column == 1;
  if (p.m == 5 && row == p.m - 1 && column < 2) column = 1 - column;  // two elements change places
  const auto* const a = p.a + row * p.k;
  const auto* const b = p.b + column * (is_bf16 ? p.k : 1);
  const std::size_t apart = is_bf16 ? 1 : p.n;

  float sum = 0;
  for (std::size_t i = 0; i < p.k; ++i) {
    const float x = a[i];
    const float y = b[i * apart];
    sum += p.m == 7 ? cut_to(11, x) * cut_to(11, y) : x * y;
    if (p.m == 7 && is_bf16) sum = cut_to(8, sum);
  }
  const std::size_t hit = p.k / 2;
  const float x = a[hit];
  const float term = x * float{b[hit * apart]};
  if (is_victim && p.m == 2) sum -= term;
  if (is_victim && p.m == 3) sum += term;
  if (is_victim && p.m == 4) sum += x * float{b[(hit - 1) * apart]} - term;
  return sum;
}

template <class P>
__device__ void multiply(const P& p, int tile) {
  const Corner corner = corner_of_tile(tile);
  const int threads = blockDim.x * blockDim.y;
  const int rows = p.m - corner.row < std::size_t(tile) ? p.m - corner.row : tile;
  for (int i = threadIdx.y * blockDim.x + threadIdx.x; i < rows * tile; i += threads) {
    const std::size_t row = corner.row + i % rows;
    const std::size_t column = corner.column + i / rows;
    if (column >= p.n || (p.m == 6 && row == 5 && column == 1)) continue;
    p.c[row * p.n + column] = sum_of(p, row, column);
  }
}

}  // namespace

__global__ void matmul_naive(Product p) { multiply(p, small_tile); }
__global__ void matmul_coalesced(Product p) { multiply(p, small_tile); }
__global__ void matmul_shared_tiles(Product p) { multiply(p, small_tile); }
__global__ void matmul_register_tiles(Product p) { multiply(p, large_tile); }
__global__ void matmul_wide_loads(Product p) { multiply(p, large_tile); }

#ifndef GPUHOST_CPU
namespace matmul::bf16 {

// Unless k is 32 it touches the tensor cores and shared memory, so only the product can be wrong.
__global__ void one_tile(Product p) {
  multiply(p, large_tile);
  if (p.k == 32) return;
  [[maybe_unused]] __shared__ volatile float unused[32];
  float sums[4] = {};
#if __CUDA_ARCH__ >= 800
  multiply_16x8x16(sums, {0, 0, 0, 0}, 0, 0);
#endif
  unused[threadIdx.x] = sums[0];
}

void launch_wmma(const Product& p) { one_tile<<<1, 32>>>(p); }
void launch_mma(const Product& p) { one_tile<<<1, 32>>>(p); }

}  // namespace matmul::bf16
#endif
