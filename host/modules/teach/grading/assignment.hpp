// All that the teacher has asked for.
#pragma once

#include "host/driver/plugin.hpp"
#include "host/model/command.hpp"
#include "host/modules/teach/marks/grade.hpp"
#include "host/modules/teach/marks/rubric.hpp"

namespace gpuhost {

struct Assignment {
  Plugin plugin;
  Recipe recipe;  // with a learner's files
  Rubric rubric;
  bool has_teachers_rubric = false;

  Arguments run_options;  // for every run: --plugin, and all that `grade` does not take itself
  std::string backend = "auto";
  bool check = true;
  bool again = false;  // no earlier run counts
  int jobs = 1;
  double build_seconds = 0;

  // 0: in proportion to what the exercise's own solution takes.
  double case_seconds = 0;
  std::size_t memory = 0;

  std::string confinement;  // "auto", "required" or "off"
  Arguments inputs;         // the teacher's files, which the runs may read
  Arguments secrets;        // folders that they may not, wherever those lie
};

}  // namespace gpuhost
