// A GPU gives times but no counts. So its cases run once more on the simulator, which plays that
// GPU.
#include "host/driver/queries.hpp"
#include "host/model/module_interfaces.hpp"
#include "host/modules/emulator/gpus/gpu.hpp"
#include "host/modules/explain/sources/sources.hpp"
#include "host/system/console.hpp"
#include "host/system/installation.hpp"

#include <gpuhost/report.hpp>
#include <gpuhost/support/kernel_records.hpp>
#include <gpuhost/support/temporary_folder.hpp>

#include <algorithm>
#include <utility>

namespace gpuhost {
namespace {

// A sweep may have hundreds of large cases, so only those that a report shows are counted: the
// ladder, and for a learner each case that requires a technique.
std::vector<std::size_t> cases_to_count(const Results& results) {
  Document unused;
  Report::Cases chosen;
  if (results.run.explained) {
    chosen = Report::ladder(Report(results.run, results.cases, unused).largest_problem());
  }
  for (const CaseResult& result : results.cases) {
    if (results.run.learner_files.empty() || !result.timed() ||
        !has_technique(result, Technique::State::unchecked)) {
      continue;
    }
    if (std::ranges::count(chosen, &result) == 0) chosen.push_back(&result);
  }
  std::vector<std::size_t> places;
  for (const CaseResult* result : chosen) {
    if (!result->on_host) places.push_back(result - results.cases.data());
  }
  std::ranges::sort(places);
  return places;
}

void give_reason(CaseResult& result, const std::string& reason) {
  for (KernelRecord& kernel : result.kernels) {
    if (!kernel.counts) kernel.why_not_counted = reason;
  }
}

void take_case(CaseResult& measured, const CaseResult& counted) {
  const bool has_run = counted.status == Status::ok || counted.status == Status::wrong;
  const bool misses_technique = has_technique(counted, Technique::State::missed);
  if (!has_run || (counted.status == Status::wrong && !misses_technique)) {
    return give_reason(measured,
                       (counted.status == Status::skipped ? "the simulator cannot run it, since it "
                                                          : "on the simulator: ") +
                           counted.message);
  }
  // Without CUPTI the GPU has listed no kernels, and the simulator's stand in without their times.
  if (measured.kernels.empty()) {
    measured.kernels = counted.kernels;
    for (KernelRecord& kernel : measured.kernels) kernel.seconds = 0;
  }
  std::vector<bool> is_taken(counted.kernels.size());
  for (KernelRecord& kernel : measured.kernels) {
    for (std::size_t i = 0; !kernel.counts && i < is_taken.size(); ++i) {
      if (is_taken[i] || !have_same_shape(kernel, counted.kernels[i])) continue;
      is_taken[i] = true;
      take_counts(kernel, counted.kernels[i]);
    }
  }
  give_reason(measured, "the simulator saw no launch like it; it may be a library's");
  if (!counted.techniques.empty()) measured.techniques = counted.techniques;
  if (misses_technique) fail(measured, Status::wrong, counted.message);
}

class ExplainModule final : public Explainer {
 public:
  void complete(Results& results, const std::vector<PlannedCase>& planned, RunSettings settings,
                const LibraryFor& library_for_simulator) const override {
    if (!results.run.device.emulated) {
      count(results, planned, std::move(settings), library_for_simulator);
    }
    attach_sources(results);
  }

 private:
  static void count(Results& results, const std::vector<PlannedCase>& planned, RunSettings settings,
                    const LibraryFor& library_for_simulator) {
    const std::vector<std::size_t> places = cases_to_count(results);
    if (places.empty()) return;
    const TemporaryFolder scratch;
    HeldFile library;
    Worker worker({.relays_output = false});
    settings.backend = "sim";
    settings.only_counts = true;
    settings.concludes = false;
    settings.timeout *= 3;
    std::string lasting_reason;
    for (const std::size_t place : places) {
      CaseResult& result = results.cases[place];
      try {
        if (!lasting_reason.empty()) throw MachineError(lasting_reason);
        if (library.path.empty()) {
          const Gpu gpu = gpu_like(results.run.device, gpu_folder());
          settings.device.gpu = scratch.write("gpu.json", to_text(gpu));
        }
        if (library.path.empty() || !results.run.macros.empty()) {
          library = library_for_simulator(planned[place]);
          if (std::exchange(settings.library, library.path) != library.path) worker.stop();
        }
        console::progress("counting " + result.plugin + "/" + result.variant + " on the simulator");
        PlannedCase again = planned[place];
        again.result.backend = "sim";
        // Told of the launches, the simulator may skip blocks, but then `verify` cannot run.
        if (!has_technique(result, Technique::State::unchecked)) {
          again.result.kernels = result.kernels;
        }
        const CaseOutcome outcome = worker.ask(CaseQuestion{settings, again}, settings.timeout);
        if (outcome.spoils_process) worker.stop();
        take_case(result, outcome.result);
      } catch (const Interrupted&) {
        give_reason(result, lasting_reason = "the counting was interrupted");
      } catch (const std::runtime_error& error) {
        if (library.path.empty()) lasting_reason = error.what();
        give_reason(result, error.what());
        worker.stop();
      }
    }
    console::progress("");
  }
};

}  // namespace
}  // namespace gpuhost

GPUHOST_MODULE(gpuhost::ExplainModule)
