// The ladder. Each kernel writes the softmax of every row of x to y. Both are stored row by row,
// and may have more than 2^32 elements. A block has any multiple of 32 threads up to 1024.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>

// These two get a thread, or a warp, for each row, rounded up to whole blocks.
__global__ void softmax_thread(const float* x, float* y, std::size_t rows, std::size_t columns);
__global__ void softmax_warp(const float* x, float* y, std::size_t rows, std::size_t columns);

// These two get exactly one block for each row.
__global__ void softmax_block(const float* x, float* y, std::size_t rows, std::size_t columns);
__global__ void softmax_online(const float* x, float* y, std::size_t rows, std::size_t columns);
