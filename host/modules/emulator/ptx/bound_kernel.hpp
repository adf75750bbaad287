// A translated kernel with its arguments, as the runtime launches it.
#pragma once

#include <memory>

#include "host/modules/emulator/ptx/machine/code.hpp"

namespace gpuhost::emulator::ptx {

// `handle` is what the program knows the kernel by.
std::shared_ptr<const KernelCall> bind_arguments(const Kernel& kernel, void** arguments);

}  // namespace gpuhost::emulator::ptx
