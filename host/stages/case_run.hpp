#pragma once

#include "host/stages/launcher.hpp"
#include "host/stages/sampling.hpp"
#include "host/verify/judge.hpp"

#include <set>

namespace gpuhost {

using StageListener = std::function<void(const std::string& stage)>;

// Launches, verifies and times one case whose buffers are ready.
class CaseRun final : private Judge {
 public:
  struct Parts {
    const RunSettings& settings;
    const LoadedPlugin& plugin;
    Exercise& exercise;
    Backend& backend;
    Allocation& allocation;
    const Launch& launch;
    const StageListener& enter;
  };

  CaseRun(const Parts& parts, CaseResult& result);

  // Fills in the result, or throws CaseFailed.
  void perform();

 private:
  void verify();
  void remember_outputs();
  void verify_if_changed();
  void stop_if_failed();
  void time_on_host(const Launcher::Measured& first);
  void time_on_device();
  void take_samples(std::vector<double> samples, double elapsed_seconds);
  void require_time_of_kernels();
  void flag_impossible_rate();
  void cross_check();
  void run(const std::string& inputs) override;

  Parts parts_;
  CaseResult& result_;
  Launcher launcher_;
  std::set<std::uint64_t> verified_fingerprints_;
  std::size_t last_verified_run_ = 0;
  std::vector<double> host_cycles_;
  std::string trial_inputs_;
};

}  // namespace gpuhost
