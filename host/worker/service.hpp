#pragma once

#include "host/model/questions.hpp"
#include "host/worker/planner.hpp"
#include "host/worker/workbench.hpp"

namespace gpuhost {

// Answers questions in this process. It is the only place where plugins and back ends are loaded.
class Service {
 public:
  explicit Service(StageListener listener) : listener_(std::move(listener)) {}

  Answer answer(const Question& question);

 private:
  PluginFacts answer_one(const DescribeQuestion& question);
  static DeviceList answer_one(const DevicesQuestion& question);
  RunInfo answer_one(const OpenQuestion& question);
  SweepPlan answer_one(const PlanQuestion& question);
  SweepPlan answer_one(const PointsQuestion& question);
  CaseOutcome answer_one(const CaseQuestion& question);
  Document answer_one(const ReportQuestion& question);

  const LoadedPlugin& plugin(const DescribeQuestion& which);
  const LoadedPlugin& plugin(const RunSettings& settings);
  Backend& backend(const RunSettings& settings);

  StageListener listener_;
  std::map<std::string, LoadedPlugin> plugins_;
  std::unique_ptr<Backend> backend_;
  std::optional<Workbench> workbench_;
  std::unique_ptr<Planner> planner_;  // of a search
};

}  // namespace gpuhost
