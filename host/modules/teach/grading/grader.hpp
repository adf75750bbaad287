// Builds and runs submissions. Each run is `gpuhost --plugin P --with S`, as the learner's own was.
#pragma once

#include "host/model/command.hpp"
#include "host/model/recipe.hpp"
#include "host/modules/teach/grading/grade.hpp"

namespace gpuhost {

struct GradingOptions {
  Arguments run_options;   // for every run: --plugin, and all that `grade` does not take itself
  bool is_source = false;  // the plugin is compiled on demand
  bool check = true;
  int jobs = 1;
  double build_seconds = 0;

  // 0: in proportion to what the exercise's own solution takes.
  double case_seconds = 0;
  std::size_t memory = 0;
};

// Settles `book.grades`. After an interrupt, those that were not finished are in `not_graded`.
// Throws where the options, the machine or the exercise are at fault, and not a submission.
void grade_all(Gradebook& book, const Download& download, const Recipe& recipe,
               const GradingOptions& options);

}  // namespace gpuhost
