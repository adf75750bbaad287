// The ladder for bf16: two kernels on tensor cores, where a whole warp multiplies small matrices in
// one instruction. Each writes the Product of launch.hpp, for any sides, with a block for each tile
// of C. tensor_cores.cuh has the tiles' shape and the functions to build with.
#ifndef GPUHOST_CPU  // that back end has no tensor cores

#include "tensor_cores.cuh"

#include <mma.h>

namespace matmul::bf16 {

// The block copies a step of A and B to shared memory, and each warp multiplies its part as 4 x 2
// fragments of 16 x 16, with nvcuda::wmma. One mma_sync does the work of 128 multiply-adds in each
// lane. But the tensor cores stand idle while the block waits for its next step.
__global__ void __launch_bounds__(tile_threads, 2) matmul_wmma(Product product) {
#if __CUDA_ARCH__ >= 800
  // BEGIN SOLUTION
  namespace wmma = nvcuda::wmma;
  const auto [a, b, c, m, n, k] = product;
  const Corner tile = corner_of_tile(product);
  const Corner part = corner_of_part();

  // A fragment is read 8 rows at a time, and rows that are 80 bytes apart all miss each other's
  // banks. Without the 8 spare elements, four rows would meet in each.
  constexpr int pitch = tile_depth + 8;
  __shared__ __align__(32) __nv_bfloat16 a_tile[tile_side][pitch];
  __shared__ __align__(32) __nv_bfloat16 b_tile[tile_side][pitch];

  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[4][2];
#pragma unroll
  for (int i = 0; i < 8; ++i) wmma::fill_fragment(sums[i / 2][i % 2], 0.0F);

  for (std::size_t start = 0; start < k; start += tile_depth) {
    // Four neighbouring threads copy a row, so the block copies 64 rows at once.
#pragma unroll
    for (unsigned first = 0; first < tile_side; first += tile_threads / 4) {
      const unsigned row = first + threadIdx.x / 4;
      const unsigned p = threadIdx.x % 4 * 8;
      const uint4 of_a = read_eight(a, m, k, tile.row + row, start + p);
      const uint4 of_b = read_eight(b, n, k, tile.column + row, start + p);
      *reinterpret_cast<uint4*>(&a_tile[row][p]) = of_a;
      *reinterpret_cast<uint4*>(&b_tile[row][p]) = of_b;
    }
    __syncthreads();

#pragma unroll
    for (int p = 0; p < tile_depth; p += 16) {
      // A row of B, as it is stored, is a column of the right-hand factor.
      wmma::fragment<wmma::matrix_b, 16, 16, 16, __nv_bfloat16, wmma::col_major> right[2];
      wmma::load_matrix_sync(right[0], &b_tile[part.column][p], pitch);
      wmma::load_matrix_sync(right[1], &b_tile[part.column + 16][p], pitch);
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        wmma::fragment<wmma::matrix_a, 16, 16, 16, __nv_bfloat16, wmma::row_major> left;
        wmma::load_matrix_sync(left, &a_tile[part.row + 16 * i][p], pitch);
        wmma::mma_sync(sums[i][0], left, right[0], sums[i][0]);
        wmma::mma_sync(sums[i][1], left, right[1], sums[i][1]);
      }
    }
    __syncthreads();
  }

  // wmma does not say which lane holds which sum, so each fragment passes through shared memory.
  __shared__ __align__(32) float patches[tile_threads / 32][16][16];
  auto& patch = patches[threadIdx.x / 32];
  const unsigned lane = threadIdx.x % 32;
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    wmma::store_matrix_sync(&patch[0][0], sums[i / 2][i % 2], 16, wmma::mem_row_major);
    __syncwarp();
    const unsigned x = lane % 8 * 2;
#pragma unroll 1
    for (unsigned y = lane / 8; y < 16; y += 4) {
      write_two(product, tile.row + part.row + i / 2 * 16 + y,
                tile.column + part.column + i % 2 * 16 + x, patch[y][x], patch[y][x + 1]);
    }
    __syncwarp();
  }
  // END SOLUTION
#endif
}

// The same tiles, but shared memory holds three steps. While the warps multiply one, asynchronous
// copies bring the next two, so nobody waits for global memory and a step needs only one barrier.
// PTX's mma says which lane holds which sum, so the results go straight from registers to C.
__global__ void __launch_bounds__(tile_threads, 2) matmul_mma(Product product) {
#if __CUDA_ARCH__ >= 800
  // BEGIN SOLUTION
  const Corner tile = corner_of_tile(product);
  const Corner part = corner_of_part();
  const unsigned lane = threadIdx.x % 32;

  // A row of a step is four pieces of 16 bytes. In place of padding, each pair of rows keeps its
  // pieces in another order, a "swizzle", so that the same piece of 8 rows covers all the banks.
  constexpr int stages = 3;
  __shared__ uint4 a_tiles[stages][tile_side * 4];
  __shared__ uint4 b_tiles[stages][tile_side * 4];
  const auto place = [](unsigned row, unsigned piece) { return row * 4 + (piece ^ (row / 2 % 4)); };

  const auto start_step = [&](int stage, std::size_t start) {
    if (start < product.k) {
#pragma unroll
      for (unsigned first = 0; first < tile_side; first += tile_threads / 4) {
        const unsigned row = first + threadIdx.x / 4;
        const unsigned piece = threadIdx.x % 4;
        start_copy_of_eight(&a_tiles[stage][place(row, piece)], product.a, product.m, product.k,
                            tile.row + row, start + 8 * piece);
        start_copy_of_eight(&b_tiles[stage][place(row, piece)], product.b, product.n, product.k,
                            tile.column + row, start + 8 * piece);
      }
    }
    close_group_of_copies();  // even past the end, so that "all but the latest" keeps its meaning
  };
  start_step(0, 0);
  start_step(1, tile_depth);

  float sums[4][4][4] = {};
  int stage = 0;
  for (std::size_t start = 0; start < product.k; start += tile_depth) {
    // After the barrier, every thread's copies for this step have come. Every warp has also
    // finished the step before, whose stage can now be filled again.
    wait_for_copies_except<1>();
    __syncthreads();
    start_step((stage + 2) % stages, start + 2 * tile_depth);

#pragma unroll
    for (unsigned half = 0; half < 2; ++half) {
      // Each load brings 16 rows of 16: upper left, lower left, upper right, lower right.
      const unsigned piece = 2 * half + lane / 16;
      unsigned right[2][4];
      load_four_matrices(right[0], &b_tiles[stage][place(part.column + lane % 16, piece)]);
      load_four_matrices(right[1], &b_tiles[stage][place(part.column + 16 + lane % 16, piece)]);
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        unsigned left[4];
        load_four_matrices(left, &a_tiles[stage][place(part.row + 16 * i + lane % 16, piece)]);
#pragma unroll
        for (int j = 0; j < 4; ++j) {
          multiply_16x8x16(sums[i][j], left, right[j / 2][j % 2], right[j / 2][j % 2 + 2]);
        }
      }
    }
    stage = (stage + 1) % stages;
  }

#pragma unroll
  for (int i = 0; i < 4; ++i) {
#pragma unroll
    for (int j = 0; j < 4; ++j) {
      const std::size_t row = tile.row + part.row + 16 * i + lane / 4;
      const std::size_t column = tile.column + part.column + 8 * j + lane % 4 * 2;
      write_two(product, row, column, sums[i][j][0], sums[i][j][1]);
      write_two(product, row + 8, column, sums[i][j][2], sums[i][j][3]);
    }
  }
  // END SOLUTION
#endif
}

void launch_wmma(const Product& product) {
  matmul_wmma<<<tiles_of(product), tile_threads>>>(product);
}

void launch_mma(const Product& product) {
  matmul_mma<<<tiles_of(product), tile_threads>>>(product);
}

}  // namespace matmul::bf16

#endif
