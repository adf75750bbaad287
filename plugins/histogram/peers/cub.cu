// NVIDIA's own histogram in its best form: its storage is allocated beforehand, and the range of
// the values is given in whichever type makes it fastest.
#include <cub/device/device_histogram.cuh>

#include <gpuhost/cub.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>

#include "../launches.hpp"

namespace histogram {

std::size_t count_cub(Values values, unsigned* counts, void* storage, std::size_t bytes) {
  const auto count = [&](const auto* data, auto end) {
    return cub::DeviceHistogram::HistogramEven(storage, bytes, data, counts,
                                               static_cast<int>(values.bins) + 1, decltype(end){0},
                                               end, static_cast<std::int64_t>(values.n));
  };

  // With a range in integers, CUB divides to find each 16-bit value's bin, which takes it up to 2.7
  // times as long. With floats it multiplies, and that is exact if the product fits in 24 bits.
  const bool float_is_exact = values.bins >> std::countr_zero(values.bins) < 256;
  const auto* const wide = static_cast<const std::uint16_t*>(values.data);
  const cudaError_t error = values.bits == 8
                                ? count(static_cast<const std::uint8_t*>(values.data), 256)
                            : float_is_exact ? count(wide, 65536.0F)
                                             : count(wide, 65536);
  gpuhost::require_cub_success(error);
  return bytes;
}

}  // namespace histogram
