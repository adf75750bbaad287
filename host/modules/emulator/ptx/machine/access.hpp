// Loads and stores for instructions that need no fast path of their own. They check each address,
// and tell the analyses. A bad one throws a Fault. They are defined in spaces.cpp.
#pragma once

#include <cstdint>

#include "host/modules/emulator/ptx/machine/warp.hpp"
#include "host/modules/emulator/ptx/syntax/tree.hpp"

namespace gpuhost::emulator::ptx {

using Addresses = Each<std::uint64_t>;

// Of an operand that Decoder::address has named.
Addresses addresses_of(const Warp& warp, const Op& op, Slot base);

// Each of `lanes` moves `bytes` bytes, a power of two to which its address must be aligned. Those
// of lane i lie at `values + i * bytes`.
void load_each(Warp& warp, const Op& op, StateSpace space, const Addresses& addresses, Mask lanes,
               unsigned bytes, void* values);
void store_each(Warp& warp, const Op& op, StateSpace space, const Addresses& addresses, Mask lanes,
                unsigned bytes, const void* values);

}  // namespace gpuhost::emulator::ptx
