// What grading found, as plain data.
#pragma once

#include "host/modules/teach/downloads/download.hpp"

#include <gpuhost/support/results_file.hpp>

namespace gpuhost {

enum class GradeStatus { ok, wrong, fault, timeout, missing, ambiguous, build_failed };

// As the results spell it: "build-failed".
std::string to_string(GradeStatus status);

struct Grade : Submission {
  std::vector<std::string> files;  // those that were used

  bool is_final = false;  // false where an interrupt came first
  GradeStatus status = GradeStatus::ok;
  std::string message;
  std::string log;     // the compiler's words
  std::string advice;  // where the starter is still empty

  std::vector<CaseResult> cases;
  std::vector<CaseResult> checked_cases;  // under --check
  double wall_seconds = 0;                // of both runs

  // The sum of the cases' medians; 0 unless the submission passed.
  double seconds() const;
  // The first line of the message; a finding of --check goes on for several.
  std::string reason() const;
};

struct Gradebook {
  RunInfo run;  // that of the exercise's own solution
  bool emulated = false;
  bool estimated = false;
  bool checked = false;
  bool partial = false;
  int shard = 0;
  int shards = 1;
  std::vector<Grade> grades;
  std::vector<Submission> not_graded;  // after an interrupt
  std::vector<UnusedFile> nobodys_files;
};

}  // namespace gpuhost
