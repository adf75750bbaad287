// A submission is run in two passes: timed, and under --check. The exercise's own solution goes
// first, which shows up bad options before anyone is blamed for them, and sets the limits.
#pragma once

#include "host/modules/compile/jobs/supervise.hpp"
#include "host/modules/teach/grading/confinement.hpp"
#include "host/modules/teach/grading/records.hpp"

namespace gpuhost {

struct GradingRun : Supervised {
  std::optional<Results> results;

  std::string last_message() const;  // of gpuhost's own, without its name
};

struct Pass {
  bool checks = false;
  std::string backend;
  Arguments options;
  double case_seconds = 0;
  Limits limits;
  Target target;
  std::optional<Target> fallback;  // for a submission that does not build for the first
  std::optional<Target> helper;    // a further build that the run uses if it can
  std::vector<CaseResult> due;     // the cases that the solution has run

  Arguments words() const;  // the first three as a command line
};

class Passes {
 public:
  // Runs the solution, unless that is on record, and notes in the book what it has shown.
  Passes(const Assignment& assignment, Confinement& confinement, const Records& records,
         bool has_gpu, Gradebook& book);

  const std::vector<Pass>& all() const { return passes_; }

  GradingRun run(const Pass& pass, const std::string& submission, const Arguments& left_out) const;

  // After a run that gave up, tells a broken machine from a broken submission. Throws MachineError.
  void require_working_machine(const Pass& pass) const;

 private:
  GradingRun run_gpuhost(const Arguments& options, const Limits& limits, bool is_solution) const;
  GradingRun run_solution(const Pass& pass) const;
  bool is_good(const GradingRun& run) const;
  SolutionRun try_solution(const Pass& pass);
  Pass calibrate(Pass pass, const Records& records, Gradebook& book);

  const Assignment& assignment_;
  Confinement& confinement_;
  bool has_gpu_;
  bool has_solution_;
  std::vector<Pass> passes_;
};

}  // namespace gpuhost
