// Under analyses, adds the ops that follow undefined values; see machine/undefined_values.hpp.
//
// Most registers can never hold one. So this first finds those that can, and adds ops only where
// they are used.
#pragma once

#include <string_view>

#include "host/modules/emulator/ptx/translation/draft.hpp"

namespace gpuhost::emulator::ptx {

// For the ops of an instruction, other than one that accesses memory.
Role role_of(std::string_view opcode);

void add_flows(Draft& draft, Function& function);

}  // namespace gpuhost::emulator::ptx
