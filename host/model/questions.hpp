// What a worker can be asked. Each question is complete, so a new worker can take over at any time.
#pragma once

#include "host/model/cases.hpp"
#include "host/model/stage.hpp"
#include "plugin_api/src/facts.hpp"

#include <gpuhost/detail/entry.hpp>
#include <gpuhost/support/results_file.hpp>

#include <variant>

namespace gpuhost {

struct DescribeQuestion {
  using Answer = PluginFacts;
  std::string library;
  std::string backend;  // that will run it in this worker; empty if none will
  bool checking = false;
};

struct DevicesQuestion {
  using Answer = DeviceList;
  std::string backend;
};

// The answer has the device, the processor, the cycle counter and the method of timing.
struct OpenQuestion {
  using Answer = RunInfo;
  RunSettings settings;
};

struct PlanQuestion {
  using Answer = SweepPlan;
  RunSettings settings;
  PlanRequest request;
  DeviceInfo device;
};

// A search asks thousands of these, so this one alone is not complete: it is about a space of the
// plan that the same worker has made.
struct PointsQuestion {
  using Answer = SweepPlan;
  std::size_t space = 0;
  std::vector<std::vector<std::size_t>> points;  // each has an index for each dimension
  bool wants_cases = false;                      // besides which of them are allowed
};

struct CaseQuestion {
  using Answer = CaseOutcome;
  RunSettings settings;
  PlannedCase planned;
  std::set<std::string> keys_seen;
};

struct ReportQuestion {
  using Answer = Document;
  std::string library;
  Results results;
};

using Question = std::variant<DescribeQuestion, DevicesQuestion, OpenQuestion, PlanQuestion,
                              PointsQuestion, CaseQuestion, ReportQuestion>;
using Answer = std::variant<PluginFacts, DeviceList, RunInfo, SweepPlan, CaseOutcome, Document>;

// A worker sends any number of these, and then an answer or what it threw.
struct StageEntered {
  Stage stage = Stage::none;
};

using Reply = std::variant<StageEntered, Answer, detail::Thrown>;

}  // namespace gpuhost
