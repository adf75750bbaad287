#include "host/worker/stages/case_timer.hpp"

#include "host/system/cycle_counter.hpp"
#include "host/system/machine.hpp"
#include "host/system/stopwatch.hpp"
#include "host/worker/stages/sampling.hpp"

#include <gpuhost/report.hpp>
#include <gpuhost/text.hpp>

#include <fmt/core.h>
#include <algorithm>
#include <cmath>

namespace gpuhost {
namespace {

class CaseTimer {
 public:
  CaseTimer(const CaseParts& parts, Launcher& launcher, Verifier& verifier)
      : parts_(parts), result_(parts.result), launcher_(launcher), verifier_(verifier) {}

  // There is no warm-up, so the first run is a sample.
  void time_on_host(const Launcher::Measured& first) {
    add_sample(first);
    take_samples(first.seconds);
  }

  // An estimate is the same every time. A warm cache takes a second run.
  void estimate(Launcher::Measured run) {
    if (!parts_.settings.device.cold_cache) {
      run =
          verified_run([](Backend& b, auto& work) { return b.count(work, {.keeps_cache = true}); });
    }
    result_.estimated = true;
    result_.kernels = run.kernels;
    result_.seconds = summarise({run.seconds});
    host_cycles_ = {run.seconds * cycle_counter().hz};
    if (run.used_stand_in) result_.notes.emplace_back("the estimate leaves out cuBLAS and cuRAND");
  }

  void time_on_device() {
    // The second run is still watched, since that is where a second cudaFree shows. Its time counts
    // only where it is so long that watching makes no difference.
    const Launcher::Measured second = verified_run(&Backend::run);
    parts_.backend.watch_calls(false);
    const bool is_long = second.seconds > 0.005;
    if (is_long) host_cycles_.push_back(second.host_cycles);

    // These warm up, and show what a caller would wait, launch cost included.
    const Stopwatch stopwatch;
    while (host_cycles_.empty() ||
           (!is_long && host_cycles_.size() < 5 && stopwatch.seconds() < 0.005)) {
      host_cycles_.push_back(verified_run(&Backend::run).host_cycles);
    }
    result_.kernels = verified_run(&Backend::trace).kernels;
    take_samples(0);
    require_time_of_kernels();
    for (const std::string& remark : parts_.backend.timing_notes()) result_.notes.push_back(remark);
  }

  double host_cycles() const { return summarise(host_cycles_).median; }

 private:
  Launcher::Measured verified_run(const Launcher::Method& method) {
    Launcher::Measured run = launcher_.launch(method);
    verifier_.verify_if_changed();
    return run;
  }

  void add_sample(const Launcher::Measured& run) {
    if (run.left_thread) return;
    samples_.push_back(run.seconds);
    if (parts_.backend.is_asynchronous()) return;
    host_cycles_.push_back(run.host_cycles);
    // The first run's kernels also pay for page faults and cold stacks.
    if (run.seconds < fastest_) {
      fastest_ = run.seconds;
      result_.kernels = run.kernels;
    }
  }

  void take_samples(double elapsed_seconds) {
    const SamplingRule rule = sampling_rule(parts_.settings, result_.on_host);
    const Stopwatch stopwatch;
    while (!rule.is_done(samples_, elapsed_seconds + stopwatch.seconds())) {
      add_sample(verified_run(&Backend::sample));
    }
    result_.seconds = summarise(std::move(samples_));
  }

  // No sample can be much shorter than a kernel in it, unless the kernel ran outside it.
  void require_time_of_kernels() {
    for (int attempt = 0; !result_.kernels.empty(); ++attempt) {
      const KernelRecord longest = std::ranges::max(result_.kernels, {}, &KernelRecord::seconds);
      if (result_.seconds.median > 0.5 * longest.seconds - 3e-6) return;
      if (attempt == 2) {
        throw CaseFailed{
            Status::fault,
            fmt::format("{} runs for {}, yet a sample took {}: work is started outside `launch` or "
                        "by another thread, so it cannot be timed; launch from the calling thread",
                        longest.name, format_seconds(longest.seconds),
                        format_seconds(result_.seconds.median))};
      }
      // One traced run may have been held up by another user of the GPU.
      result_.kernels = verified_run(&Backend::trace).kernels;
    }
  }

  const CaseParts& parts_;
  CaseResult& result_;
  Launcher& launcher_;
  Verifier& verifier_;
  std::vector<double> samples_;
  std::vector<double> host_cycles_;
  double fastest_ = HUGE_VAL;
};

void flag_impossible_rate(const CaseParts& parts) {
  if (!parts.settings.device.cold_cache) return;
  CaseResult& result = parts.result;
  const bool is_gpu = parts.backend.is_asynchronous() || result.estimated;
  // A processor's peak is unknown, but no core moves a terabyte a second.
  const double peak = is_gpu ? parts.launch.device.peak_bytes_per_second : usable_cores() * 1e12;
  if (peak == 0 || result.bytes_per_second() <= peak) return;
  result.notes.push_back(fmt::format(
      "suspect: {} from a cold cache is above the {} peak of {}; it skips work, leaves its output "
      "in the cache, or moves fewer bytes than are counted (see Device::count_bytes)",
      format_rate(result.bytes_per_second()), is_gpu ? "device's" : "processor's conceivable",
      format_rate(peak)));
}

void flag_impossible_flops(const CaseParts& parts) {
  CaseResult& result = parts.result;
  if (fraction_of_peak_flops(result, parts.launch.device) <= 1) return;
  result.notes.push_back(fmt::format(
      "suspect: {} is above the device's peak of {} in {}; it skips work, uses tensor cores, or "
      "makes fewer operations than are counted (see Device::count_flops)",
      format_flop_rate(result.flops_per_second()),
      format_flop_rate(peak_flops_per_second(parts.launch.device, result.arithmetic)),
      to_string(result.arithmetic)));
}

}  // namespace

void time_case(const CaseParts& parts, Launcher& launcher, Verifier& verifier,
               const Launcher::Measured& first) {
  CaseTimer timer(parts, launcher, verifier);
  first.is_estimate                 ? timer.estimate(first)
  : parts.backend.is_asynchronous() ? timer.time_on_device()
                                    : timer.time_on_host(first);

  CaseResult& result = parts.result;
  result.host_cycles = timer.host_cycles();
  result.host_seconds = result.host_cycles / cycle_counter().hz;
  if (!result.on_host && !result.estimated) {
    result.upload_seconds = parts.allocation.upload_seconds();
    result.download_seconds = parts.allocation.download_seconds();
  }
  flag_impossible_rate(parts);
  flag_impossible_flops(parts);
}

}  // namespace gpuhost
