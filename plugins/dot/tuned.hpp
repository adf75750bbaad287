#pragma once

#include <gpuhost/device_info.hpp>

#include <cstddef>

namespace dot {

// Where a worker block leaves the bits of its sum for the last block. Zero means empty.
using Mailbox = unsigned;

// The blocks that read the vectors. Their number fixes the order of the additions.
unsigned tuned_workers(std::size_t n, const gpuhost::DeviceInfo& device);

// The most roundings that any product passes through.
std::size_t tuned_depth(std::size_t n, unsigned workers);

// Both vectors are aligned to 16 bytes. There is an empty mailbox for each worker, and the
// kernel leaves them empty again, so nothing has to be cleared between launches.
void launch_tuned(const float* a, const float* b, std::size_t n, unsigned workers,
                  Mailbox* mailboxes, float* total);

}  // namespace dot
