#pragma once

#include <gpuhost/results.hpp>

namespace gpuhost {

// How much of one multiprocessor a kernel can fill. All 0 where the device's limits are unknown.
struct Occupancy {
  int blocks = 0;          // that fit at once
  int warps = 0;           // in those blocks
  double fraction = 0;     // of the most warps that a multiprocessor holds
  std::string limited_by;  // "threads", "blocks", "registers" or "shared memory"
};

Occupancy occupancy(const DeviceInfo& device, const KernelRecord& kernel);

// The registers that a warp takes from the register file, which hands them out in units of 256.
int registers_per_warp(int registers_per_thread);

}  // namespace gpuhost
