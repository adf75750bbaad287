#pragma once

#include "host/discovery/loaded_plugin.hpp"
#include "host/plan/planned_case.hpp"

namespace gpuhost {

// Multiplies the options' values into cases, through the exercise's `plan` and `adjust`.
SweepPlan plan_sweep(const LoadedPlugin& plugin, const PlanRequest& request,
                     const DeviceInfo& device);

}  // namespace gpuhost
