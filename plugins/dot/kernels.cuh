// The ladder. Each kernel adds a[i] * b[i], for every i below n, to *total, which starts at zero.
// It gets a thread for each element, rounded up to whole blocks. A block has any multiple of 32
// threads up to 1024, and n may be past 2^32.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>

__global__ void dot_global_atomic(const float* a, const float* b, std::size_t n, float* total);
__global__ void dot_shared_atomic(const float* a, const float* b, std::size_t n, float* total);
__global__ void dot_warp_shuffle(const float* a, const float* b, std::size_t n, float* total);

// This one also gets a float of dynamic shared memory for each thread.
__global__ void dot_shared_tree(const float* a, const float* b, std::size_t n, float* total);
