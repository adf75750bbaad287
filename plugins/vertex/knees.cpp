#include "knees.hpp"

#include <gpuhost/occupancy.hpp>

#include <algorithm>
#include <map>
#include <set>

namespace vertex {
namespace {

using gpuhost::CaseResult;
using Cases = gpuhost::Report::Cases;

std::int64_t blocks_of(const CaseResult* result) { return result->launch.integer("blocks"); }
double mib_of(const CaseResult* result) { return result->problem.number("mib"); }

Cases cases_for(Goal::Kind kind, const gpuhost::Report& report) {
  Cases cases;
  for (const CaseResult& result : report.results()) {
    if (!result.timed() || find_teaching(result.variant) == nullptr) continue;
    const bool covers_device = blocks_of(&result) >= report.device().multiprocessors;
    if (covers_device == (kind == Goal::Kind::bandwidth)) cases.push_back(&result);
  }
  if (cases.empty()) return cases;
  if (kind == Goal::Kind::one_multiprocessor) {
    const std::int64_t fewest = blocks_of(std::ranges::min(cases, {}, blocks_of));
    std::erase_if(cases, [&](const CaseResult* each) { return blocks_of(each) != fewest; });
  }
  const double largest = mib_of(std::ranges::max(cases, {}, mib_of));
  std::erase_if(cases, [&](const CaseResult* each) { return mib_of(each) != largest; });
  return cases;
}

// Blocks that do not fit beside each other take turns, and hide no latency for one another.
int resident_warps(const CaseResult& result, const gpuhost::DeviceInfo& device) {
  gpuhost::KernelRecord kernel;
  if (!result.kernels.empty()) kernel = result.kernels.front();
  kernel.block = {static_cast<unsigned>(result.launch.integer("cuda-block")), 1, 1};

  const int multiprocessors = std::max(device.multiprocessors, 1);
  int blocks = static_cast<int>((blocks_of(&result) + multiprocessors - 1) / multiprocessors);
  if (const int fit = gpuhost::occupancy(device, kernel).blocks) blocks = std::min(blocks, fit);
  return blocks * static_cast<int>(kernel.block[0]) / warp_threads;
}

}  // namespace

int Reading::registers_a_thread() const {
  return result->kernels.empty() ? 0 : result->kernels.front().registers;
}

int Reading::registers() const { return warps * gpuhost::registers_per_warp(registers_a_thread()); }

const Reading& Curve::best() const {
  return *std::ranges::max_element(readings, {}, &Reading::rate);
}

const Reading* Curve::reaching(double rate) const {
  const auto found = std::ranges::find_if(
      readings, [&](const Reading& reading) { return reading.rate >= near_enough * rate; });
  return found == readings.end() ? nullptr : &*found;
}

// A rate in proportion to the warps has its knee at 95% of them; one that is flattening, earlier.
bool Curve::still_rising() const { return knee().warps >= 0.85 * readings.back().warps; }

const Curve& Goal::fastest() const {
  return *std::ranges::max_element(curves, {}, [](const Curve& each) { return each.best().rate; });
}

Goal measure(Goal::Kind kind, const gpuhost::Report& report) {
  Goal goal{.kind = kind};
  const Cases cases = cases_for(kind, report);
  std::set<std::int64_t> block_counts;
  for (const Teaching& teaching : teaching_variants) {
    std::map<int, Reading> by_warps;
    for (const CaseResult* result : gpuhost::of_variant(cases, teaching.variant)) {
      Reading reading{resident_warps(*result, report.device()), result->bytes_per_second(), result};
      if (kind == Goal::Kind::one_multiprocessor) reading.rate /= blocks_of(result);
      Reading& kept = by_warps.try_emplace(reading.warps, reading).first->second;
      if (reading.rate > kept.rate) kept = reading;
      block_counts.insert(blocks_of(result));
      goal.mib = mib_of(result);
    }
    if (by_warps.empty()) continue;
    Curve& curve = goal.curves.emplace_back(Curve{&teaching});
    for (const auto& [warps, reading] : by_warps) curve.readings.push_back(reading);
  }
  goal.block_counts.assign(block_counts.begin(), block_counts.end());
  return goal;
}

}  // namespace vertex
