// The tuned kernel and its peer, which only nvcc compiles. Both overwrite the counts, so both are
// timed while they clear them.
#pragma once

#include <gpuhost/device_info.hpp>
#include <gpuhost/variant.hpp>

#include <cstddef>

#include "values.hpp"

namespace histogram {

// The number of blocks to give count_tuned.
GPUHOST_NVCC_ONLY unsigned tuned_blocks(Values values, const gpuhost::DeviceInfo& device);

// *cleared is zero when it is new, and needs no reset after that. `serial` counts the launches that
// have used it, from 1.
GPUHOST_NVCC_ONLY void count_tuned(Values values, unsigned* counts, unsigned* cleared,
                                   unsigned serial, unsigned blocks);

// With no storage, this only returns the bytes of it that it needs.
GPUHOST_NVCC_ONLY std::size_t count_cub(Values values, unsigned* counts, void* storage,
                                        std::size_t bytes);

}  // namespace histogram
