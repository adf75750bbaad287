// Three ways to transpose: out[column * rows + row] = in[row * columns + column]. A block of
// 32 x 8 threads moves a tile of 32 x 32 elements, so each thread moves four. The tiles at the
// right and at the bottom may reach past the matrix.
#include "kernels.cuh"

#include <gpuhost/tile_grid.hpp>

// The first row and the first column of this block's tile in `in`.
__device__ inline std::size_t tile_top() { return gpuhost::tile_row() * tile_side; }
__device__ inline std::size_t tile_left() { return gpuhost::tile_column() * tile_side; }

// A warp reads 32 floats of a row, which fill 4 sectors of memory. It writes them down a column,
// where each lands in a sector of its own.
__global__ void transpose_naive(const float* in, float* out, std::size_t rows,
                                std::size_t columns) {
  // BEGIN SOLUTION
  const std::size_t column = tile_left() + threadIdx.x;
  for (unsigned step = 0; step < tile_side; step += block_height) {
    const std::size_t row = tile_top() + threadIdx.y + step;
    if (row < rows && column < columns) out[column * rows + row] = in[row * columns + column];
  }
  // END SOLUTION
}

// The next two kernels can share a function, since they differ only in the length of the shared
// array's rows.
// BEGIN SOLUTION
template <unsigned row_length>
__device__ void transpose_through_tile(const float* in, float* out, std::size_t rows,
                                       std::size_t columns) {
  __shared__ float tile[tile_side][row_length];
  const std::size_t top = tile_top();
  const std::size_t left = tile_left();
  const unsigned x = threadIdx.x;

  for (unsigned step = 0; step < tile_side; step += block_height) {
    const unsigned y = threadIdx.y + step;
    if (top + y < rows && left + x < columns) tile[y][x] = in[(top + y) * columns + left + x];
  }
  __syncthreads();  // each thread goes on to read what other warps have stored

  // Now x counts along a row of `out`, which is a column of the tile.
  for (unsigned step = 0; step < tile_side; step += block_height) {
    const unsigned y = threadIdx.y + step;
    if (left + y < columns && top + x < rows) out[(left + y) * rows + top + x] = tile[x][y];
  }
}
// END SOLUTION

// The block copies its tile to shared memory and turns it there, so that a warp both reads and
// writes along a row of global memory. But a column of a 32 x 32 shared array lies all in one bank,
// and the 32 lanes that read it must take turns.
__global__ void transpose_tiled(const float* in, float* out, std::size_t rows,
                                std::size_t columns) {
  // BEGIN SOLUTION
  transpose_through_tile<tile_side>(in, out, rows, columns);
  // END SOLUTION
}

// With one unused float after each row of the shared array, every row starts one bank further on.
// A column then lies in 32 different banks, and is read at once.
__global__ void transpose_padded(const float* in, float* out, std::size_t rows,
                                 std::size_t columns) {
  // BEGIN SOLUTION
  transpose_through_tile<tile_side + 1>(in, out, rows, columns);
  // END SOLUTION
}
