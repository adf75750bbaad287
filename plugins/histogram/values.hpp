// What is counted: n values of 8 or 16 bits. The bins divide the range of that type evenly, so with
// 256 bins each byte has its own, and with 4,096 bins sixteen 16-bit values share one.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

constexpr unsigned most_bins = 8192;  // their 32 KiB fit in the shared memory of any GPU

struct Values {
  const void* data;  // aligned to 16 bytes
  std::size_t n;     // may be past 2^32
  unsigned bits;
  unsigned bins;

  // Reads value i, and gives the number of its bin.
  __host__ __device__ unsigned bin_at(std::size_t i) const {
    const unsigned value = bits == 8 ? static_cast<const std::uint8_t*>(data)[i]
                                     : static_cast<const std::uint16_t*>(data)[i];
    return value * bins >> bits;
  }
};
