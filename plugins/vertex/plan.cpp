#include "plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "teaching.hpp"
#include "vertex.hpp"

namespace vertex {
namespace {

// A lone warp moves little over 1 GB/s, so a grid that leaves multiprocessors idle gets a smaller
// array. This much still takes a full block thirty times as long as a launch does.
constexpr double mib_for_each_block = 8;

// Far more than any L2 cache, where the device has room for the three arrays.
double full_size_mib(const gpuhost::DeviceInfo& device) {
  return static_cast<double>(
      std::clamp<std::size_t>(std::bit_floor(device.memory_bytes >> 20) / 8, 1, 1024));
}

}  // namespace

void plan_sweep(gpuhost::Plan& plan) {
  const gpuhost::DeviceInfo& device = plan.device();
  std::vector<gpuhost::Value> block_sizes;
  for (int threads = warp_threads; threads <= device.max_threads_per_block;
       threads += warp_threads) {
    block_sizes.emplace_back(threads);
  }
  plan.set_default("cuda-block", block_sizes);
  if (device.emulated) return;

  plan.set_default("blocks", {1, device.multiprocessors, 2 * device.multiprocessors});
  plan.set_default("mib", {full_size_mib(device)});
}

void adjust_case(gpuhost::Case& planned) {
  const Teaching* teaching = find_teaching(planned.variant());
  if (teaching == nullptr || planned.device().emulated) return;

  gpuhost::Parameters& parameters = planned.parameters();
  const std::int64_t blocks = parameters.integer("blocks");
  if (!planned.given("mib") && blocks < planned.device().multiprocessors) {
    parameters.set("mib", std::min(parameters.number("mib"), mib_for_each_block * blocks));
  }

  const int limit = most_threads(teaching->depth);
  if (!planned.given("cuda-block") && limit > 0 && parameters.integer("cuda-block") > limit) {
    planned.skip(fmt::format("its registers allow at most {} threads a block", limit));
  }
}

}  // namespace vertex
