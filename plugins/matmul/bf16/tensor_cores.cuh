// What the two rungs for bf16 are given: the shape of their tiles, reads and writes that stop at a
// matrix's edge, and the instructions of PTX that `mma` needs, each as a function.
#pragma once

#include <cuda_bf16.h>

#include <gpuhost/ptx.hpp>

#include <cstddef>

#include "launch.hpp"

namespace matmul::bf16 {

// A block works out a square of C, and goes along k in steps. Its 8 warps stand in 2 rows of 4, and
// each has a part of 64 x 32.
constexpr int tile_side = 128;
constexpr int tile_depth = 32;
constexpr int tile_threads = 256;
constexpr int part_rows = 64;
constexpr int part_columns = 32;

struct Corner {
  std::size_t row, column;
};

// The grid has one dimension, since a second could have only 65,535 blocks.
inline unsigned tiles_of(const Product& product) {
  return static_cast<unsigned>(((product.m + tile_side - 1) / tile_side) *
                               ((product.n + tile_side - 1) / tile_side));
}

// Where this block's tile starts in C.
__device__ inline Corner corner_of_tile(const Product& product) {
  const auto across = static_cast<unsigned>((product.n + tile_side - 1) / tile_side);
  return {std::size_t{blockIdx.x / across} * tile_side,
          std::size_t{blockIdx.x % across} * tile_side};
}

// Where this warp's part starts in the tile.
__device__ inline Corner corner_of_part() {
  const std::size_t warp = threadIdx.x / 32;
  return {warp / 4 * part_rows, warp % 4 * part_columns};
}

// Elements p to p + 7 of a row of A or B, with zeros for those outside; p is a multiple of 8. One
// load brings all 16 bytes, but only if they are aligned, and so only if k is a multiple of 8 too.
__device__ inline uint4 read_eight(const __nv_bfloat16* matrix, std::size_t rows, std::size_t k,
                                   std::size_t row, std::size_t p) {
  if (row >= rows || p >= k) return {};
  const __nv_bfloat16* from = matrix + row * k + p;
  if (k % 8 == 0) return *reinterpret_cast<const uint4*>(from);
  const auto* halves = reinterpret_cast<const unsigned short*>(from);
  const auto bits = [&](int i) { return p + i < k ? unsigned{halves[i]} : 0U; };
  const auto word = [&](int i) { return bits(i) | bits(i + 1) << 16; };
  return {word(0), word(2), word(4), word(6)};
}

// Rounds two sums and writes them side by side, if they are inside C. The column is even.
__device__ inline void write_two(const Product& product, std::size_t row, std::size_t column,
                                 float left, float right) {
  if (row >= product.m || column >= product.n) return;
  __nv_bfloat16* to = product.c + row * product.n + column;
  if (product.n % 2 == 0) {
    *reinterpret_cast<__nv_bfloat162*>(to) = __floats2bfloat162_rn(left, right);
  } else {
    to[0] = __float2bfloat16(left);
    if (column + 1 < product.n) to[1] = __float2bfloat16(right);
  }
}

using gpuhost::shared_address;

#if __CUDA_ARCH__ >= 800

// Like `*to = read_eight(...)` for shared memory, but the thread goes on before the data has come.
// cp.async has no form for 2 bytes, so rows that are not aligned are copied the ordinary way.
__device__ inline void start_copy_of_eight(uint4* to, const __nv_bfloat16* matrix, std::size_t rows,
                                           std::size_t k, std::size_t row, std::size_t p) {
  if (k % 8 == 0 && row < rows && p < k) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(to)),
                 "l"(matrix + row * k + p)
                 : "memory");
  } else {
    *to = read_eight(matrix, rows, k, row, p);
  }
}

// The copies that this thread has started since the last call become one group, even if none.
__device__ inline void close_group_of_copies() {
  asm volatile("cp.async.commit_group;" ::: "memory");
}

// Waits for all of this thread's groups but the latest few.
template <int latest>
__device__ inline void wait_for_copies_except() {
  asm volatile("cp.async.wait_group %0;" ::"n"(latest) : "memory");
}

// The warp loads four matrices of 8 x 8 from shared memory. Lanes 0 to 7 point to the rows of the
// first, lanes 8 to 15 to those of the second, and so on. Of each matrix, a lane gets two
// neighbours in one word: those in row lane / 4, from column 2 * (lane % 4).
__device__ inline void load_four_matrices(unsigned (&words)[4], const uint4* row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
               : "r"(shared_address(row))
               : "memory");
}

// The warp adds the product of 16 rows of A and 8 rows of B, each 16 long, to 16 x 8 sums. The
// words are those of load_four_matrices:
//   a     the upper left, lower left, upper right and lower right quarter
//   b     the left and the right half
//   sums  [0] and [1] are in row lane / 4, from column 2 * (lane % 4); [2] and [3] are 8 rows down
__device__ inline void multiply_16x8x16(float (&sums)[4], const unsigned (&a)[4], unsigned b_left,
                                        unsigned b_right) {
  asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b_left), "r"(b_right));
}

#endif

}  // namespace matmul::bf16
