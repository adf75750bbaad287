// What the functions of one kernel share while they are translated.
#pragma once

#include <cstdint>
#include <map>

#include "host/modules/emulator/ptx/translation/names.hpp"

namespace gpuhost::emulator::ptx {

struct KernelPlan {
  Kernel& kernel;
  std::map<const FunctionDefinition*, Function*> functions;
  std::map<const Variable*, std::uint32_t> shared_addresses;
  std::map<const Variable*, std::uint32_t> parameter_offsets;

  // Where a value will be found. Asking twice gives the same slot.
  Slot preset(Slot::Bank bank, Preset wanted);
};

// Fills in the Function that the plan has for it (translator.cpp). Throws BadCode.
void translate_function(const Names& names, KernelPlan& plan);

}  // namespace gpuhost::emulator::ptx
