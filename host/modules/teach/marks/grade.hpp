// What grading found, as plain data.
#pragma once

#include "host/modules/teach/downloads/download.hpp"

#include <gpuhost/support/results_file.hpp>

#include <map>

namespace gpuhost {

enum class GradeStatus { ok, wrong, fault, timeout, missing, ambiguous, build_failed };

// As the results spell it: "build-failed".
std::string to_string(GradeStatus status);

// What building and running a submission has shown. It depends on neither the rubric nor the
// learner, so it can be kept for the next time.
struct Judgement {
  GradeStatus status = GradeStatus::ok;
  std::string message;
  std::string log;  // the compiler's words

  std::vector<CaseResult> cases;
  std::vector<CaseResult> checked_cases;  // under --check
  double wall_seconds = 0;                // of both runs

  // By variant: why its run was stopped, and what --explain says of its kernels.
  std::map<std::string, std::string> why_stopped;
  std::map<std::string, std::string> explanations;

  // The first failure is the verdict.
  void fail(GradeStatus new_status, const std::string& new_message);
  // The sum of the cases' medians; 0 unless the submission passed.
  double seconds() const;
  // The first line of the message; a finding of --check goes on for several.
  std::string reason() const;
};

// The points for one part of one variant.
struct Mark {
  enum class Part { result, check, technique, speed };

  std::string variant;
  Part part = Part::result;
  std::string technique;
  double score = 0;
  double max_score = 0;       // 0 for a part that cannot be checked for anyone in the class
  bool is_unchecked = false;  // this back end could not tell
  std::string remark;         // one line on where the points went

  std::string name() const;  // "result", "--check", "uses shuffles" or "speed"
  bool is_full() const { return score >= max_score; }
};

std::string to_string(Mark::Part part);

// With up to two decimals: "7.5", "10".
std::string format_points(double points);
double rounded_points(double points);

struct Grade : Submission, Judgement {
  std::vector<std::string> files;  // those that were used
  std::string advice;              // where the starter is still empty
  bool is_final = false;           // false where an interrupt came first
  std::vector<Mark> marks;
  bool may_pass_next_time = false;  // its failure looks like the machine's, so it is not kept

  double score() const;
  double max_score() const;
};

// What the submissions are measured against. In a starter's copy of the exercise there is no
// solution, and the empty kernels' run only tells which cases there are.
struct Solution {
  RunInfo run;
  std::vector<CaseResult> cases;  // without those that were skipped
  std::vector<CaseResult> checked_cases;

  std::vector<std::string> variants() const;
  // The case that moves the most bytes, where the cost of a launch matters least. Null if none has
  // a time that means something.
  const CaseResult* speed_case(const std::string& variant) const;
};

// The one of `cases` that has the same variant and parameters; null if there is none.
const CaseResult* find_twin(const std::vector<CaseResult>& cases, const CaseResult& like);

struct Gradebook {
  Solution solution;
  bool emulated = false;
  bool estimated = false;
  bool checked = false;
  bool partial = false;
  std::string confinement;  // "full", "no-landlock" or "off"
  double max_score = 0;
  int shard = 0;
  int shards = 1;
  std::vector<Grade> grades;
  std::vector<Submission> not_graded;  // after an interrupt
  std::vector<UnusedFile> nobodys_files;
};

}  // namespace gpuhost
