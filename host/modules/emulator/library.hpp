// Each of the emulator's two libraries is the runtime, an engine and the analyses. Only this part
// knows all three: it switches the analyses on, and gives them the engine's sites.
#pragma once

#include <gpuhost/results.hpp>

#include <vector>

#include "host/modules/emulator/runtime/types.hpp"

namespace gpuhost::emulator {

class Sites;
Sites& engine_sites();  // in cpu.cpp or sim.cpp

// For the rest of the process. Loading a plugin that was built for --check calls it too.
GPUHOST_EMULATOR_EXPORT void start_checking();

// Since the last call.
GPUHOST_EMULATOR_EXPORT std::vector<Finding> take_findings();

}  // namespace gpuhost::emulator
