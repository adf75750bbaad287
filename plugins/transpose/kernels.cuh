// The ladder. Each kernel writes the transpose of `in`, which has `rows` rows of `columns` floats,
// to `out`, which has `columns` rows of `rows` floats. It gets a block of 32 x 8 threads for each
// tile of 32 x 32 elements of `in`. The matrix may have more than 2^32 elements.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>

constexpr unsigned tile_side = 32;  // also the block's width, so each row of threads is a warp
constexpr unsigned block_height = 8;

__global__ void transpose_naive(const float* in, float* out, std::size_t rows, std::size_t columns);
__global__ void transpose_tiled(const float* in, float* out, std::size_t rows, std::size_t columns);
__global__ void transpose_padded(const float* in, float* out, std::size_t rows,
                                 std::size_t columns);
