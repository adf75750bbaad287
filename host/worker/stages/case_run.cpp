#include "host/worker/stages/case_run.hpp"

#include "host/model/cases.hpp"
#include "host/worker/stages/case_timer.hpp"
#include "host/worker/verify/poison.hpp"

#include <ctime>

namespace gpuhost {
namespace {

void require_kernels(const CaseParts& parts, const Run& run) {
  using enum Technique::State;
  const bool holds = run.not_by_kernels.empty();
  if (holds && parts.settings.concludes) return;  // under `grade`, the marks need to know
  const auto state = parts.backend.is_asynchronous() ? unchecked : holds ? met : missed;
  parts.result.techniques.push_back({kernels_write_outputs, state});
  if (!holds) throw CaseFailed{Status::wrong, run.not_by_kernels};
}

}  // namespace

void run_case(const CaseParts& parts) {
  CaseResult& result = parts.result;
  const BackendSettings& device = parts.settings.device;
  const bool migrates = device.managed && !result.on_host && !device.checking;
  result.bytes = parts.allocation.bytes_moved();
  result.flops = parts.allocation.flops();
  result.arithmetic = parts.allocation.arithmetic();
  Launcher launcher(
      parts.backend, parts.allocation, [&] { parts.variant.launch(parts.exercise, parts.launch); },
      result);
  Verifier verifier(parts, launcher);

  parts.enter(Stage::launch);
  const std::clock_t start = std::clock();  // processor time, which a busy machine does not stretch
  // A case that a GPU has timed comes with the kernels that ran there.
  const Counting counting{.last_launch = result.kernels.size(),
                          .watches_outputs = parts.variant.requires_kernels && !device.checking};
  const Launcher::Measured first = launcher.launch(
      [&](Backend& backend, auto& work) { return backend.count(work, counting); }, migrates);
  const bool is_cheap = !device.checking && std::clock() - start < 0.03 * CLOCKS_PER_SEC;
  result.kernels = first.kernels;
  if (first.skipped_blocks) return;
  verifier.verify_first_run();
  if (counting.watches_outputs) require_kernels(parts, first);
  if (parts.settings.only_counts) return verifier.require_techniques();
  // It takes a second run to catch a kernel that is right only once. --check is there for other
  // bugs.
  const bool runs_once = device.checking && !verifier.needs_other_poison();
  const std::size_t least_runs = is_cheap ? poison_turns : runs_once ? 1 : 2;

  parts.enter(Stage::samples);
  if (!device.checking) {
    if (migrates && !first.is_estimate) result.first_run_seconds = first.seconds;
    time_case(parts, launcher, verifier, first);
  }
  while (launcher.runs() < least_runs) {
    launcher.launch(&Backend::run);
    verifier.verify_if_changed();
  }
  verifier.verify_last_run();
  if (!device.checking) verifier.try_verify_on_zeros();
  launcher.restore_output();

  parts.enter(Stage::cross_check);
  verifier.cross_check();
  verifier.require_techniques();
}

}  // namespace gpuhost
