// A grid with a block for each tile of a matrix, however tall that is. CUDA allows only 65,535
// blocks along y, so further rows of tiles go on along z.
//
//   kernel<<<gpuhost::tile_grid({rows, columns}, {32, 32}), threads>>>(...);
//
//   const std::size_t top = gpuhost::tile_row() * 32;  // in the kernel
//   const std::size_t left = gpuhost::tile_column() * 32;
//
// A very tall matrix may get a few spare rows of tiles, which lie wholly below it. The test that
// keeps a kernel inside the matrix at its last row takes care of those too.
#pragma once

#if !defined(__CUDACC__) && !defined(GPUHOST_CPU)
#error "include <gpuhost/tile_grid.hpp> from a .cu file: the others are compiled without CUDA"
#endif

#include <cuda_runtime.h>
#include <gpuhost/matrix_shape.hpp>

#include <climits>
#include <cstddef>

namespace gpuhost {

inline dim3 tile_grid(MatrixShape matrix, MatrixShape tile) {
  // A count that is too large must not wrap round to a small one, but have its launch refused.
  const auto tiles = [](std::size_t length, std::size_t each) {
    const std::size_t count = length == 0 ? 0 : (length - 1) / each + 1;
    return count < UINT_MAX ? static_cast<unsigned>(count) : UINT_MAX;
  };
  const unsigned down = tiles(matrix.rows, tile.rows);
  const unsigned layers = tiles(down, 65'535);
  return {tiles(matrix.columns, tile.columns), tiles(down, layers), layers};
}

// The place of this block's tile, counted in tiles.
__device__ inline std::size_t tile_row() { return blockIdx.z * gridDim.y + blockIdx.y; }
__device__ inline std::size_t tile_column() { return blockIdx.x; }

}  // namespace gpuhost
