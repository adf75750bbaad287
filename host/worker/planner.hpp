#pragma once

#include "host/model/questions.hpp"
#include "host/worker/loaded_plugin.hpp"

namespace gpuhost {

// Multiplies the options' values into cases, through the exercise's `plan` and `adjust`.
class Planner {
 public:
  virtual ~Planner() = default;
  virtual SweepPlan plan() = 0;
  virtual SweepPlan judge(const PointsQuestion& question) = 0;  // after planning a search
};

std::unique_ptr<Planner> make_planner(const LoadedPlugin& plugin, const PlanQuestion& question);

}  // namespace gpuhost
