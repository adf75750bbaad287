// What libgpuhost_cpu.so has of its own.
#include "host/modules/emulator/library.hpp"
#include "host/modules/emulator/source/code_sites.hpp"

namespace gpuhost::emulator {

Sites& engine_sites() { return code_sites(); }

// The compiler makes a checked plugin call this before its own constructors, which allocate its
// __device__ variables.
extern "C" GPUHOST_EMULATOR_EXPORT void __tsan_init() { start_checking(); }

}  // namespace gpuhost::emulator
