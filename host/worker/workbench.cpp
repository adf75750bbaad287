#include "host/worker/workbench.hpp"

#include "host/model/host_backend.hpp"
#include "host/system/machine.hpp"
#include "host/worker/stages/case_run.hpp"

#include <gpuhost/text.hpp>

#include <fmt/core.h>
#include <algorithm>

namespace gpuhost {
namespace {

class Concluding final : public Conclusion {
 public:
  Concluding(CaseOutcome& outcome, bool checking) : outcome_(outcome), checking_(checking) {}

  const CaseResult& result() const override { return outcome_.result; }
  bool checking() const override { return checking_; }
  bool first_time(const std::string& key) override { return outcome_.keys_seen.insert(key).second; }
  void print(const std::string& line) override { outcome_.lines.push_back(line); }
  void warn(const std::string& text) override { outcome_.warnings.push_back(text); }

 private:
  CaseOutcome& outcome_;
  bool checking_;
};

void add_all(Parameters& to, const Parameters& more) {
  for (const auto& [name, value] : more.entries()) to.set(name, value);
}

}  // namespace

Workbench::Workbench(RunSettings settings, const LoadedPlugin& plugin, Backend& device,
                     StageListener listener)
    : settings_(std::move(settings)),
      plugin_(plugin),
      device_(device),
      device_info_(device.info()),
      host_(std::make_unique<HostBackend>()),
      listener_(std::move(listener)) {}

void Workbench::enter(Stage stage) {
  if (stage_ != Stage::none) device_.leave_stage();
  stage_ = stage;
  if (stage == Stage::none) return;
  listener_(stage);
  device_.enter_stage(name_of(stage));
}

CaseOutcome Workbench::run(const CaseQuestion& question) {
  const PlannedCase& planned = question.planned;
  settings_.concludes = question.settings.concludes;
  CaseOutcome outcome{.result = planned.result, .keys_seen = question.keys_seen};
  CaseResult& result = outcome.result;
  const std::size_t threads_before = thread_count();
  try {
    plugin_.call([&] { go_through_stages(planned, outcome); });
  } catch (const PluginThrew& thrown) {
    if (thrown.out_of_memory && (stage_ == Stage::setup || stage_ == Stage::allocate)) {
      throw MachineError(fmt::format(
          "{} with {} needs more memory than the {} that are free; choose a smaller size",
          result.plugin, result.problem.to_string(),
          format_bytes(static_cast<double>(available_memory()))));
    }
    fail(result, Status::fault, "threw " + place_of(stage_) + ": " + thrown.what());
  }
  enter(Stage::none);
  if (result.status != Status::ok) {
    outcome.spoils_process = result.status == Status::fault || thread_count() > threads_before;
    if (allocation_) allocation_->retire();
  }
  return outcome;
}

void Workbench::go_through_stages(const PlannedCase& planned, CaseOutcome& outcome) {
  CaseResult& result = outcome.result;
  Backend& backend = result.on_host ? *host_ : device_;
  Launch launch;
  add_all(launch, planned.values());
  launch.variant = result.variant;
  launch.cuda_block = planned.cuda_block;
  launch.device = device_info_;

  std::optional<OutputRedirect> silence;
  if (planned.is_repeat) silence.emplace(OutputRedirect::To::nowhere);
  backend.set_order(planned.order);
  set_up(planned);
  try {
    allocate(launch, backend, result);
    run_case({settings_, *exercise_, plugin_.facts().variant(result.variant), backend, *allocation_,
              launch, result, [this](Stage stage) { enter(stage); }});
  } catch (const CaseFailed& failure) {
    fail(result, failure.status, failure.message);
  }
  fail_on_findings(result);
  if (result.status == Status::ok && settings_.concludes && !planned.is_repeat) conclude(outcome);
}

void Workbench::set_up(const PlannedCase& planned) {
  if (problem_ == planned.result.problem) return;
  if (exercise_) enter(Stage::teardown);
  problem_.reset();
  allocation_.reset();
  exercise_.reset();
  enter(Stage::setup);
  Problem problem;
  add_all(problem, planned.result.problem);
  add_all(problem, planned.settings);
  problem.seed = settings_.seed;
  problem.device = device_info_;
  exercise_ = plugin_.create();
  exercise_->setup(problem);
  problem_ = planned.result.problem;
}

void Workbench::allocate(const Launch& launch, Backend& backend, CaseResult& result) {
  enter(Stage::allocate);
  backend.watch_calls(true);
  // A checker needs fresh memory, and no guards that would hide a bad access from it.
  const bool is_checked = settings_.device.checking && !result.on_host;
  if (allocation_ && !is_checked && allocation_->serves(launch)) return;
  allocation_.emplace(backend, launch, is_checked);
  const VariantFacts& variant = plugin_.facts().variant(launch.variant);
  Run filling = backend.run([&] { variant.allocate(*exercise_, *allocation_); });
  absorb(filling, result);
  allocation_->settle();
}

void Workbench::conclude(CaseOutcome& outcome) {
  enter(Stage::conclude);
  Concluding conclusion(outcome, settings_.device.checking);
  try {
    plugin_.call([&] { exercise_->conclude(conclusion); });
  } catch (const InputError& error) {
    outcome.input_error = error.what();  // the case's result still stands
  }
}

}  // namespace gpuhost
