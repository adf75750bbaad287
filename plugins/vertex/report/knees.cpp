#include <gpuhost/rounding_up.hpp>

#include <map>

#include "report.hpp"

namespace vertex {
namespace {

using gpuhost::CaseResult;

std::int64_t blocks_of(const CaseResult* result) { return result->launch.integer("blocks"); }
double mib_of(const CaseResult* result) { return result->problem.number("mib"); }

// Blocks that do not fit beside each other take turns, and hide no latency for one another.
Reading reading_of(const CaseResult& result, const gpuhost::DeviceInfo& device) {
  gpuhost::KernelRecord kernel;
  if (!result.kernels.empty()) kernel = result.kernels.front();
  kernel.block = {static_cast<unsigned>(result.launch.integer("cuda-block")), 1, 1};

  const int multiprocessors = std::max(device.multiprocessors, 1);
  int blocks = static_cast<int>(gpuhost::divide_up(blocks_of(&result), multiprocessors));
  if (const int fit = gpuhost::occupancy(device, kernel).blocks) blocks = std::min(blocks, fit);
  const int warps = blocks * static_cast<int>(kernel.block[0]) / warp_threads;
  return {warps, result.bytes_per_second(), kernel.registers, &result};
}

}  // namespace

Goal measure(Goal::Kind kind, const gpuhost::Report& report) {
  Goal goal{.is_bandwidth = kind == Goal::Kind::bandwidth};
  gpuhost::Report::Cases cases = gpuhost::rankable(report.timed());
  std::erase_if(cases, [&](const CaseResult* result) {
    return find_teaching(result->variant) == nullptr ||
           (blocks_of(result) >= report.device().multiprocessors) != goal.is_bandwidth;
  });
  if (cases.empty()) return goal;
  if (!goal.is_bandwidth) {
    const std::int64_t fewest = blocks_of(std::ranges::min(cases, {}, blocks_of));
    std::erase_if(cases, [&](const CaseResult* result) { return blocks_of(result) != fewest; });
  }
  goal.mib = mib_of(std::ranges::max(cases, {}, mib_of));

  for (const Teaching& teaching : teaching_variants) {
    std::map<int, Reading> by_warps;
    for (const CaseResult* result : gpuhost::of_variant(cases, teaching.variant)) {
      if (mib_of(result) != goal.mib) continue;
      Reading reading = reading_of(*result, report.device());
      if (!goal.is_bandwidth) reading.rate /= blocks_of(result);
      Reading& kept = by_warps.try_emplace(reading.warps, reading).first->second;
      if (reading.rate > kept.rate) kept = reading;
      goal.block_counts.insert(blocks_of(result));
    }
    if (by_warps.empty()) continue;
    Curve& curve = goal.curves.emplace_back(Curve{&teaching});
    for (const auto& [warps, reading] : by_warps) curve.readings.push_back(reading);
  }
  return goal;
}

}  // namespace vertex
