#include "host/stages/case_run.hpp"

#include "host/common/machine.hpp"
#include "host/common/stopwatch.hpp"
#include "host/stages/cycle_counter.hpp"

#include <gpuhost/text.hpp>

#include <fmt/core.h>
#include <algorithm>

namespace gpuhost {

CaseRun::CaseRun(const Parts& parts, CaseResult& result)
    : Judge(parts.launch, parts.allocation.buffers(), result,
            parts.backend.is_asynchronous() && !parts.settings.device.checking),
      parts_(parts),
      result_(result),
      launcher_(
          parts.backend, parts.allocation, [this] { parts_.exercise.launch(parts_.launch); },
          result) {}

void CaseRun::perform() {
  const BackendSettings& device = parts_.settings.device;
  const bool migrates = device.managed && !result_.on_host && !device.checking;
  result_.bytes = parts_.allocation.bytes_moved();

  parts_.enter("launch");
  const Launcher::Measured first = launcher_.launch(&Backend::run, migrates);
  result_.kernels = first.kernels;
  parts_.enter("verify");
  verify();
  check_surroundings();
  stop_if_failed();
  const bool is_ambiguous = needs_other_poison();

  parts_.enter("samples");
  if (!device.checking) {
    if (migrates) result_.first_run_seconds = first.seconds;
    parts_.backend.is_asynchronous() ? time_on_device() : time_on_host(first);
    result_.host_cycles = summarise(host_cycles_).median;
    result_.host_seconds = result_.host_cycles / cycle_counter().hz;
    if (!result_.on_host) {
      result_.upload_seconds = parts_.allocation.upload_seconds();
      result_.download_seconds = parts_.allocation.download_seconds();
    }
    flag_impossible_rate();
  }
  if (is_ambiguous && launcher_.runs() == 1) launcher_.launch(&Backend::run);
  if (launcher_.runs() > 1) {
    // In full, since `verify` may also look at things that are in no buffer.
    if (last_verified_run_ != launcher_.runs()) verify();
    check_surroundings();
    stop_if_failed();
  }
  launcher_.restore_output();

  parts_.enter("cross_check");
  cross_check();
  Run aftermath = parts_.backend.run([] {});  // of what `verify` did on the device
  absorb(aftermath, result_);
  require_substance();
  stop_if_failed();
}

void CaseRun::verify() {
  begin_round();
  parts_.exercise.verify(*this);
  end_round();
  require_coverage();
  last_verified_run_ = launcher_.runs();
  if (!failed()) return;
  if (launcher_.runs() > 1) {
    explain(fmt::format("passed at first, but not in run {}", launcher_.runs()));
  }
  check_surroundings();
  stop_if_failed();
}

void CaseRun::remember_outputs() {
  if (const auto outputs = fingerprint()) verified_fingerprints_.insert(*outputs);
}

// Outputs with the same bits as some that passed need no second look.
void CaseRun::verify_if_changed() {
  const std::optional<std::uint64_t> outputs = fingerprint();
  if (outputs && verified_fingerprints_.contains(*outputs)) return;
  verify();
  remember_outputs();
}

void CaseRun::stop_if_failed() {
  if (failed()) throw CaseFailed{Status::wrong, failure()};
}

void CaseRun::time_on_host(const Launcher::Measured& first) {
  host_cycles_ = {first.host_cycles};
  take_samples({first.seconds}, first.seconds);
}

void CaseRun::time_on_device() {
  remember_outputs();
  // These warm up, and show what a caller would wait, launch cost included.
  const Stopwatch stopwatch;
  while (host_cycles_.empty() || (host_cycles_.size() < 5 && stopwatch.seconds() < 0.005)) {
    host_cycles_.push_back(launcher_.launch(&Backend::run).host_cycles);
    verify_if_changed();
  }
  result_.kernels = launcher_.launch(&Backend::trace).kernels;
  verify_if_changed();
  take_samples({}, 0);
  require_time_of_kernels();
  for (const std::string& remark : parts_.backend.timing_notes()) result_.notes.push_back(remark);
}

void CaseRun::take_samples(std::vector<double> samples, double elapsed_seconds) {
  const SamplingRule rule = sampling_rule(parts_.settings, result_.on_host);
  const Stopwatch stopwatch;
  while (!rule.is_done(samples, elapsed_seconds + stopwatch.seconds())) {
    if (launcher_.runs() == 1) remember_outputs();
    const Launcher::Measured sample = launcher_.launch(&Backend::sample);
    samples.push_back(sample.seconds);
    if (!parts_.backend.is_asynchronous()) host_cycles_.push_back(sample.host_cycles);
    verify_if_changed();
  }
  result_.seconds = summarise(std::move(samples));
}

// No sample can be much shorter than a kernel in it, unless the kernel ran outside it.
void CaseRun::require_time_of_kernels() {
  for (int attempt = 0; !result_.kernels.empty(); ++attempt) {
    const KernelRecord longest = std::ranges::max(result_.kernels, {}, &KernelRecord::seconds);
    if (result_.seconds.median > 0.5 * longest.seconds - 3e-6) return;
    if (attempt == 2) {
      throw CaseFailed{
          Status::fault,
          fmt::format("{} runs for {}, yet a sample took {}: work is started outside `launch` or "
                      "behind its back, so it cannot be timed; launch it from the calling thread",
                      longest.name, format_seconds(longest.seconds),
                      format_seconds(result_.seconds.median))};
    }
    // One traced run may have been held up by another user of the GPU.
    result_.kernels = launcher_.launch(&Backend::trace).kernels;
    verify_if_changed();
  }
}

void CaseRun::flag_impossible_rate() {
  if (!parts_.settings.device.cold_cache) return;
  const bool is_gpu = parts_.backend.is_asynchronous();
  // A processor's peak is unknown, but no core moves a terabyte a second.
  const double peak = is_gpu ? parts_.launch.device.peak_bytes_per_second : usable_cores() * 1e12;
  if (peak == 0 || result_.bytes_per_second() <= peak) return;
  result_.notes.push_back(fmt::format(
      "suspect: {} from a cold cache is above the {} peak of {}; it skips work, leaves its output "
      "in the cache, or moves fewer bytes than are counted (see Device::count_bytes)",
      format_rate(result_.bytes_per_second()), is_gpu ? "device's" : "processor's conceivable",
      format_rate(peak)));
}

void CaseRun::cross_check() {
  parts_.allocation.allow_writes();
  begin_round();
  parts_.exercise.cross_check(*this);
  end_round();
  if (!trial_inputs_.empty()) explain("with " + trial_inputs_);
}

void CaseRun::run(const std::string& inputs) {
  end_round();
  if (failed()) return;
  Run preparation = parts_.backend.run([] {});
  trial_inputs_ = inputs;
  try {
    absorb(preparation, result_);
    parts_.allocation.settle();
    launcher_.launch(&Backend::run);
  } catch (CaseFailed& fault) {
    fault.message = "with " + inputs + ": " + fault.message;
    throw;
  }
  check_surroundings();
  begin_round();
}

}  // namespace gpuhost
