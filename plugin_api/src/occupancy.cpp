#include <gpuhost/occupancy.hpp>
#include <gpuhost/rounding_up.hpp>

#include <algorithm>

namespace gpuhost {
namespace {

constexpr int warp_threads = 32;

}  // namespace

int registers_per_warp(int registers_per_thread) {
  return round_up(registers_per_thread * warp_threads, 256);
}

Occupancy occupancy(const DeviceInfo& device, const KernelRecord& kernel) {
  const int most_warps = device.max_threads_per_multiprocessor / warp_threads;
  const int block_warps =
      round_up(static_cast<int>(kernel.threads_per_block()), warp_threads) / warp_threads;
  if (most_warps == 0 || block_warps == 0 || device.max_blocks_per_multiprocessor == 0) return {};

  Occupancy result{.blocks = most_warps / block_warps, .limited_by = "threads"};
  const auto limit = [&](int blocks, const char* resource) {
    if (blocks < result.blocks) result = {.blocks = blocks, .limited_by = resource};
  };
  limit(device.max_blocks_per_multiprocessor, "blocks");
  if (kernel.registers > 0) {
    // Each of the four schedulers has a quarter of the file, and a warp lives in one of them.
    const int warps =
        device.registers_per_multiprocessor / 4 / registers_per_warp(kernel.registers) * 4;
    limit(warps / block_warps, "registers");
  }
  const std::size_t shared_unit = device.compute_capability >= 80 ? 128 : 256;
  const std::size_t shared =
      round_up(kernel.shared_bytes + device.reserved_shared_bytes_per_block, shared_unit);
  if (shared > 0) {
    limit(static_cast<int>(device.shared_bytes_per_multiprocessor / shared), "shared memory");
  }
  result.warps = result.blocks * block_warps;
  result.fraction = static_cast<double>(result.warps) / most_warps;
  return result;
}

}  // namespace gpuhost
