#pragma once

#include "host/model/questions.hpp"
#include "host/model/stage.hpp"
#include "host/system/output_redirect.hpp"
#include "host/worker/loaded_plugin.hpp"
#include "host/worker/stages/allocation.hpp"
#include "host/worker/stages/sampling.hpp"

#include <set>

namespace gpuhost {

using StageListener = std::function<void(Stage)>;

// Takes cases through the stages, and keeps what the next one can use: the problem and the buffers.
class Workbench {
 public:
  Workbench(RunSettings settings, const LoadedPlugin& plugin, Backend& device,
            StageListener listener);

  // Throws InputError and MachineError, which end the sweep.
  CaseOutcome run(const CaseQuestion& question);
  const std::string& library() const { return settings_.library; }

 private:
  void go_through_stages(const PlannedCase& planned, CaseOutcome& outcome);
  void set_up(const PlannedCase& planned);
  void allocate(const Launch& launch, Backend& backend, CaseResult& result);
  void conclude(CaseOutcome& outcome);
  void enter(Stage stage);

  RunSettings settings_;
  const LoadedPlugin& plugin_;
  Backend& device_;
  DeviceInfo device_info_;
  std::unique_ptr<Backend> host_;
  StageListener listener_;
  Stage stage_ = Stage::none;
  std::optional<Parameters> problem_;
  std::unique_ptr<Exercise> exercise_;
  std::optional<Allocation> allocation_;
};

}  // namespace gpuhost
