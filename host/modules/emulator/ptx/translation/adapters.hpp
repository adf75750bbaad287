// The ops that the translator puts around others, to make operands fit.
#pragma once

#include "host/modules/emulator/ptx/machine/op.hpp"
#include "host/modules/emulator/ptx/syntax/tree.hpp"

namespace gpuhost::emulator::ptx {

// Each writes its first slot from its second.
Handler copy_handler(Type type);
Handler narrowing_handler();  // from 8 bytes to 4

// From 4 bytes to those of `to`. Op::mode is `extension_mode` of the value's own type.
Handler extending_handler(Type to);
std::uint32_t extension_mode(Type from);

// Writes the local address of its function's variables plus Op::offset, in 8 bytes.
Handler frame_address_handler();

}  // namespace gpuhost::emulator::ptx
