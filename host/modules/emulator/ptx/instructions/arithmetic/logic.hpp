// Logic on predicates, for instructions that combine their result with one.
#pragma once

#include "host/modules/emulator/ptx/instructions/arithmetic/operands.hpp"

namespace gpuhost::emulator::ptx::arithmetic {

// Takes .and, .or or .xor, and returns the handler that does so to two predicates, or null. Its
// mode is a mask that flips the first of them.
Handler take_combiner(Decoder& d);

}  // namespace gpuhost::emulator::ptx::arithmetic
