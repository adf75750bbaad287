// NVIDIA's own scan in its best form: its storage is allocated beforehand, and it counts in 32 bits
// where the length allows, which saves it up to 1%.
#include <cub/device/device_scan.cuh>

#include <gpuhost/cub.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>

#include "../launches.hpp"

namespace scan {

std::size_t scan_cub(Arrays arrays, void* storage, std::size_t bytes) {
  const auto sum = [&](auto count) {
    return cub::DeviceScan::InclusiveSum(storage, bytes, arrays.in, arrays.out, count);
  };
  const cudaError_t error = arrays.n <= std::numeric_limits<int>::max()
                                ? sum(static_cast<int>(arrays.n))
                                : sum(static_cast<std::int64_t>(arrays.n));
  gpuhost::require_cub_success(error);
  return bytes;
}

}  // namespace scan
