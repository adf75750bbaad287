// What libgpuhost_sim.so has of its own.
#include "host/modules/emulator/library.hpp"
#include "host/modules/emulator/ptx/machine/sites.hpp"

namespace gpuhost::emulator {

Sites& engine_sites() { return ptx::ptx_sites(); }

}  // namespace gpuhost::emulator
