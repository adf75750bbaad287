#pragma once

#include <gpuhost/results.hpp>

namespace gpuhost {

// What the module "sass" exports; see common/module.hpp.
struct SassModule {
  // Sets `loops` in each kernel from the machine code in a plugin's CUDA build. It finds a kernel
  // by its symbol, or by its name where that is empty. Returns what is missing and how to get it,
  // or nothing. An emulated device gives only the predictions that need no GPU's figures.
  std::string (*add_loop_figures)(const std::string& library, const DeviceInfo& device,
                                  const std::vector<KernelRecord*>& kernels);
};

}  // namespace gpuhost
