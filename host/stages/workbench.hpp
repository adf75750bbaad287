#pragma once

#include "host/discovery/loaded_plugin.hpp"
#include "host/plan/planned_case.hpp"
#include "host/stages/allocation.hpp"
#include "host/stages/redirect.hpp"
#include "host/stages/sampling.hpp"

#include <set>

namespace gpuhost {

using StageListener = std::function<void(const std::string& stage)>;

struct CaseOutcome {
  CaseResult result;
  bool spoils_process = false;  // the next case needs a new one

  // From `conclude`.
  std::vector<std::string> lines;
  std::vector<std::string> warnings;
  std::set<std::string> keys_seen;
  std::string input_error;
};

// A finding is the cause and anything else its effect, so it becomes the message.
void fail_on_findings(CaseResult& result);

// Takes cases through the stages, and keeps what the next one can use: the problem and the buffers.
class Workbench {
 public:
  Workbench(RunSettings settings, const LoadedPlugin& plugin, Backend& device,
            StageListener listener);

  // Throws InputError and MachineError, which end the sweep.
  CaseOutcome run(const PlannedCase& planned, std::set<std::string> keys_seen);

 private:
  void go_through_stages(const PlannedCase& planned, CaseOutcome& outcome);
  void set_up(const PlannedCase& planned);
  void allocate(const Launch& launch, Backend& backend, CaseResult& result);
  void conclude(CaseOutcome& outcome);
  void enter(const std::string& stage);

  RunSettings settings_;
  const LoadedPlugin& plugin_;
  Backend& device_;
  DeviceInfo device_info_;
  std::unique_ptr<Backend> host_;
  StageListener listener_;
  std::string stage_;
  std::optional<Parameters> problem_;
  std::unique_ptr<Exercise> exercise_;
  std::optional<Allocation> allocation_;
};

}  // namespace gpuhost
