#pragma once

#include "plugin_api/cpu/executor/grid.hpp"

namespace gpuhost::cpu {

// Runs a grid on the calling thread, and on up to `cores` - 1 others that are kept for later.
void run_on_cores(Grid& grid, int cores);

}  // namespace gpuhost::cpu
