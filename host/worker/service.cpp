#include "host/worker/service.hpp"

#include "host/model/backend_kind.hpp"
#include "host/system/cycle_counter.hpp"
#include "host/system/machine.hpp"

namespace gpuhost {
namespace {

const BackendModule& backend_module(const BackendKind& kind) {
  if (!has_module(kind.module_name())) throw MachineError(kind.why_not_built);
  return load_module<BackendModule>(kind.module_name());
}

SweepPlan planned_by(const std::function<SweepPlan()>& code) {
  try {
    return code();
  } catch (const PluginThrew& thrown) {
    throw MachineError(std::string("the plugin threw while planning: ") + thrown.what());
  }
}

}  // namespace

Answer Service::answer(const Question& question) {
  // Standard output is for results, whatever a plugin prints.
  const OutputRedirect redirect(OutputRedirect::To::standard_error);
  return std::visit([this](const auto& asked) -> Answer { return this->answer_one(asked); },
                    question);
}

const LoadedPlugin& Service::plugin(const DescribeQuestion& which) {
  // The back end brings the runtime that the plugin links, wherever the plugin has been moved to.
  backend_module(backend_for_library(which.library, which.backend)).expect_plugin(which.checking);
  return plugins_.try_emplace(which.library, which.library).first->second;
}

const LoadedPlugin& Service::plugin(const RunSettings& settings) {
  return plugin(DescribeQuestion{settings.library, settings.backend, settings.device.checking});
}

Backend& Service::backend(const RunSettings& settings) {
  if (!backend_) backend_ = backend_module(backend_kind(settings.backend)).open(settings.device);
  return *backend_;
}

PluginFacts Service::answer_one(const DescribeQuestion& question) {
  listener_(Stage::none);  // the timeout counts from here, since loading runs the plugin's code
  return plugin(question).facts();
}

DeviceList Service::answer_one(const DevicesQuestion& question) {
  try {
    return backend_module(backend_kind(question.backend)).devices();
  } catch (const MachineError& error) {
    return {.why_none = error.what()};
  }
}

RunInfo Service::answer_one(const OpenQuestion& question) {
  return {.timing_method = timing_method(question.settings),
          .device = backend(question.settings).info(),
          .processor = processor_name(),
          .cycle_counter = cycle_counter().name,
          .cycle_counter_hz = cycle_counter().hz};
}

SweepPlan Service::answer_one(const PlanQuestion& question) {
  return planned_by([&] {
    planner_ = make_planner(plugin(question.settings), question);
    SweepPlan plan = planner_->plan();
    if (!question.request.searching) planner_.reset();
    return plan;
  });
}

SweepPlan Service::answer_one(const PointsQuestion& question) {
  return planned_by([&] { return planner_->judge(question); });
}

CaseOutcome Service::answer_one(const CaseQuestion& question) {
  const RunSettings& settings = question.settings;
  if (!workbench_ || settings.library != workbench_->library()) {
    Backend& device = backend(settings);
    workbench_.emplace(settings, plugin(settings), device, listener_);
  }
  return workbench_->run(question);
}

Document Service::answer_one(const ReportQuestion& question) {
  const LoadedPlugin& loaded =
      plugin(DescribeQuestion{question.library, question.results.run.device.backend});
  Document document;
  Report report(question.results.run, question.results.cases, document);
  const std::unique_ptr<Exercise> exercise = loaded.create();
  loaded.call([&] { exercise->report(report); });
  return document;
}

}  // namespace gpuhost
