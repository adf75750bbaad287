#include "measurements.hpp"

#include <algorithm>

#include "steps.hpp"

namespace cla {

using gpuhost::fastest;
using gpuhost::KernelRecord;
using gpuhost::of_variant;

Sweep::Sweep(const gpuhost::RunInfo& run_info, const gpuhost::Report::Cases& cases)
    : run(run_info),
      stepwise(of_variant(cases, "stepwise")),
      best(*fastest(stepwise)),
      ripple(fastest(of_variant(cases, "serial-ripple"))),
      serial_cla(fastest(of_variant(cases, "serial-cla"))),
      all(cases) {
  std::ranges::sort(stepwise, {}, [](const CaseResult* result) { return block_of(*result); });
}

std::size_t bits_of(const CaseResult& result) { return result.problem.size("bits"); }
std::size_t block_of(const CaseResult& result) { return result.launch.size("cuda-block"); }

std::size_t blocks_launched(const CaseResult& result) {
  std::size_t blocks = 0;
  for (const KernelRecord& kernel : result.kernels) blocks += kernel.blocks();
  return blocks;
}

const KernelRecord* kernel_of_step(const CaseResult& result, std::size_t step) {
  const auto found = std::ranges::find(result.kernels, steps[step].kernel, &KernelRecord::name);
  return found == result.kernels.end() ? nullptr : &*found;
}

double seconds_of_step(const CaseResult& result, std::size_t step) {
  const KernelRecord* kernel = kernel_of_step(result, step);
  return kernel != nullptr ? kernel->seconds : 0;
}

gpuhost::Occupancy occupancy_of(const gpuhost::DeviceInfo& device, const CaseResult& result) {
  if (result.emulated || result.kernels.empty()) return {};
  return gpuhost::occupancy(device,
                            *std::ranges::max_element(result.kernels, {}, &KernelRecord::blocks));
}

double seconds_with_transfers(const CaseResult& result) {
  if (result.first_run_seconds > 0) return result.first_run_seconds + result.download_seconds;
  const double transfers = result.upload_seconds + result.download_seconds;
  return transfers > 0 ? result.host_seconds + transfers : 0;
}

}  // namespace cla
