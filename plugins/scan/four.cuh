// Four neighbouring elements in one 16-byte access. The array is aligned to 16 bytes, and `first`
// is a multiple of 4.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>

// Elements from n on count as zero, which changes no sum.
__device__ inline uint4 load_four(const unsigned* from, std::size_t first, std::size_t n) {
  if (first + 4 <= n) return *reinterpret_cast<const uint4*>(from + first);
  return {first < n ? from[first] : 0, first + 1 < n ? from[first + 1] : 0,
          first + 2 < n ? from[first + 2] : 0, 0};
}

// Elements from n on are left out.
__device__ inline void store_four(unsigned* to, std::size_t first, std::size_t n, uint4 four) {
  if (first + 4 <= n) {
    *reinterpret_cast<uint4*>(to + first) = four;
    return;
  }
  if (first < n) to[first] = four.x;
  if (first + 1 < n) to[first + 1] = four.y;
  if (first + 2 < n) to[first + 2] = four.z;
}

__device__ inline uint4 add_to_each(uint4 four, unsigned value) {
  return {four.x + value, four.y + value, four.z + value, four.w + value};
}
