#pragma once

#include <gpuhost/device_info.hpp>

#include <cstddef>

namespace dot {

// Where one block leaves its sum for the last block. Zero means empty.
using Mailbox = unsigned long long;

// The grid depends on nothing but the length and the device, and it fixes the order of additions.
unsigned tuned_blocks(std::size_t n, const gpuhost::DeviceInfo& device);

// The most roundings that any product passes through.
std::size_t tuned_depth(std::size_t n, unsigned blocks);

// `a` and `b` are aligned to 16 bytes. There is an empty mailbox for each block, and the kernel
// leaves them empty again, so nothing has to be cleared between launches.
void launch_tuned(const float* a, const float* b, std::size_t n, unsigned blocks,
                  Mailbox* mailboxes, float* total);

}  // namespace dot
