// The small kernels that stand beside the wgmma kernel, for the shapes and the GPUs that it does
// not suit. Only tuned.cu includes this.
#pragma once

#include <cuda_bf16.h>

#include <cstddef>

#include "../overlap.cuh"
#include "launch.hpp"
#include "tensor_cores.cuh"

namespace matmul::bf16 {
namespace {

// Where k is cut into slices, blockIdx.y numbers them, and each has its own copy of C in float.
struct Slices {
  float2* sums;
  unsigned count;
  unsigned pairs;  // in a row
};

// A column of the block's 256 threads adds up two elements of C. Unlike atomics, this adds in the
// same order in every run.
__global__ void matmul_add_slices(Product product, Slices slices) {
  __shared__ float2 shares[256];
  const unsigned pair = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned row = pair / slices.pairs;
  const unsigned column = pair % slices.pairs * 2;
  wait_for_kernel_ahead();

  float2 sum{};
  if (row < product.m) {
#pragma unroll 8
    for (unsigned slice = threadIdx.y; slice < slices.count; slice += blockDim.y) {
      const float2 part = slices.sums[slice * product.m * slices.pairs + pair];
      sum = {sum.x + part.x, sum.y + part.y};
    }
  }
  shares[threadIdx.y * blockDim.x + threadIdx.x] = sum;
  __syncthreads();
  if (threadIdx.y != 0) return;
  for (unsigned y = 1; y < blockDim.y; ++y) {
    const float2 share = shares[y * blockDim.x + threadIdx.x];
    sum = {sum.x + share.x, sum.y + share.y};
  }
  write_two(product, row, column, sum.x, sum.y);
}

// TMA needs each row to start at a multiple of 16 bytes. Where k is no multiple of 8, this copies A
// and then B to longer rows that end in zeros.
__global__ void matmul_pad_rows(Product product, uint4* padded, unsigned pieces_in_row) {
  let_next_kernel_start();
  const auto [a, b, c, m, n, k] = product;
  const std::size_t piece = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const std::size_t row = piece / pieces_in_row;
  const std::size_t p = (piece - row * pieces_in_row) * 8;
  if (row >= m + n) return;
  padded[piece] = row < m ? read_eight(a, m, k, row, p) : read_eight(b, n, k, row - m, p);
}

// For a product so small that no tile would be used often enough to repay its trip
// through shared memory. A block has 16 x 16 of C, and its warps, up to 16, take turns along k.
template <bool rows_are_aligned>
__global__ void __launch_bounds__(512) matmul_small(Product product, unsigned across) {
#if __CUDA_ARCH__ >= 800
  const auto [a, b, c, m, n, k] = product;
  if constexpr (rows_are_aligned) __builtin_assume(k % 8 == 0);
  const unsigned lane = threadIdx.x;
  const unsigned warp = threadIdx.y;
  const unsigned top = blockIdx.x / across * 16 + lane / 4;
  const unsigned left = blockIdx.x % across * 16;

  // The order of the terms does not matter, as long as A and B have the same. So a lane takes 8
  // neighbours in one load, although mma believes them to be scattered over two steps of 16.
  float sums[2][4] = {};
  for (unsigned start = warp * 32; start < k; start += blockDim.y * 32) {
    const unsigned p = start + lane % 4 * 8;
    const uint4 upper = read_eight(a, m, k, top, p);
    const uint4 lower = read_eight(a, m, k, top + 8, p);
    const uint4 right[2] = {read_eight(b, n, k, left + lane / 4, p),
                            read_eight(b, n, k, left + lane / 4 + 8, p)};
#pragma unroll
    for (int j = 0; j < 2; ++j) {
      multiply_16x8x16(sums[j], {upper.x, lower.x, upper.y, lower.y}, right[j].x, right[j].y);
      multiply_16x8x16(sums[j], {upper.z, lower.z, upper.w, lower.w}, right[j].z, right[j].w);
    }
  }

  // Each lane has four pairs of sums. The warps share out the work of adding them up.
  __shared__ float2 shares[16][4][32];
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    shares[warp][i][lane] = {sums[i / 2][i % 2 * 2], sums[i / 2][i % 2 * 2 + 1]};
  }
  __syncthreads();
#pragma unroll 1
  for (unsigned i = warp; i < 4; i += blockDim.y) {
    float2 sum{};
#pragma unroll 4
    for (unsigned other = 0; other < blockDim.y; ++other) {
      sum = {sum.x + shares[other][i][lane].x, sum.y + shares[other][i][lane].y};
    }
    const unsigned row = top + i % 2 * 8;
    const unsigned column = left + i / 2 * 8 + lane % 4 * 2;
    write_two(product, row, column, sum.x, sum.y);
  }
#endif
}

// For a GPU whose tensor cores have no bf16: tiles of 16 x 16 in shared memory, on ordinary cores.
__global__ void matmul_without_tensor_cores(Product product, unsigned across) {
  __shared__ float a_tile[16][17];
  __shared__ float b_tile[16][17];
  const auto [a, b, c, m, n, k] = product;
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y;
  const unsigned top = blockIdx.x / across * 16;
  const unsigned left = blockIdx.x % across * 16;
  float sum = 0;
  for (std::size_t p = x; p - x < k; p += 16) {
    a_tile[y][x] = top + y < m && p < k ? __bfloat162float(a[(top + y) * k + p]) : 0;
    b_tile[y][x] = left + y < n && p < k ? __bfloat162float(b[(left + y) * k + p]) : 0;
    __syncthreads();
    for (int i = 0; i < 16; ++i) sum += a_tile[y][i] * b_tile[x][i];
    __syncthreads();
  }
  if (top + y < m && left + x < n) c[(top + y) * n + left + x] = __float2bfloat16(sum);
}

}  // namespace
}  // namespace matmul::bf16
