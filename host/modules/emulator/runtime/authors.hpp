// Finds out whether the device or the host has written some buffers.
//
// The host's own stores announce nothing. So a few thousand bytes of each buffer are looked at
// before and after each piece of work on the device, and each byte counts for whoever changed it
// last.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "host/modules/emulator/runtime/types.hpp"

namespace gpuhost::emulator {

enum class Author : unsigned char { nobody, host, device };

GPUHOST_EMULATOR_EXPORT void watch_authors(const std::vector<std::span<const std::byte>>& buffers);

// All that has changed since the last call is this author's. It does nothing without a watch.
void credit_changes_to(Author author);

// Ends the watch, and names who wrote most of each buffer. Zeros count for nobody, since the host
// may well clear a buffer that kernels then add to.
GPUHOST_EMULATOR_EXPORT std::vector<Author> take_authors();

}  // namespace gpuhost::emulator
