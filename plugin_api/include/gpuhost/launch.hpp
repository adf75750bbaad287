#pragma once

#include <gpuhost/device_info.hpp>
#include <gpuhost/parameters.hpp>

namespace gpuhost {

// The case to run: its variant, and its problem's and launch's parameters.
class Launch : public Parameters {
 public:
  std::string variant;
  unsigned cuda_block = 0;  // the plugin's default for a variant that does not take it
  DeviceInfo device;

  // Blocks of `cuda_block` threads that give each item a thread. Throws past CUDA's largest grid.
  unsigned blocks_for(std::size_t items) const { return blocks_for(items, cuda_block); }

  // The same where a block covers another number of items, such as the side of a tile.
  static unsigned blocks_for(std::size_t items, std::size_t per_block);
};

}  // namespace gpuhost
