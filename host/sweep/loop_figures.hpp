#pragma once

#include "host/discovery/plugin.hpp"

#include <gpuhost/description.hpp>
#include <gpuhost/support/results_file.hpp>

namespace gpuhost {

// Has the machine code analysed, for the variants that ask for it.
void add_loop_figures(Results& results, const Description::Facts& description, const Plugin& plugin,
                      Flavor in_use);

}  // namespace gpuhost
