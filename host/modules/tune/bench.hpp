// Compiles cases and runs them. It does one or the other, so no compiler disturbs a timing.
#pragma once

#include "host/driver/plugin.hpp"
#include "host/driver/sweep.hpp"

namespace gpuhost::tune {

using Macros = std::map<std::string, std::string>;

// How the exercise is compiled for each case.
struct Builder {
  Plugin source;
  Target target;
  Arguments macros;      // the parameters that are set by compiling
  bool is_cold = false;  // the plugin came built, so none of its files is in the cache yet

  Macros macros_of(const PlannedCase& planned) const;
  // Throws as Compiler::compile does.
  HeldFile compile(const Macros& values, Target for_target, int jobs) const;
};

class Bench {
 public:
  // `settings` names the libraries for the cases that set no macro.
  Bench(const Builder& builder, RunSettings settings, bool in_process, bool is_grading);

  // Makes these cases ready, on all cores, and lets go of those before.
  void compile(const std::vector<PlannedCase>& cases);
  bool is_ready(const PlannedCase& planned) const;

  // Adds ready cases of one build to the sweep. They are skipped if that build has failed, and so
  // is one whose kernel cannot be launched.
  void run(const std::vector<PlannedCase>& cases);

  // Runs one ready case beside the sweep. Throws Interrupted once the sweep is cut short.
  CaseResult measure(const PlannedCase& planned, const std::string& stage, bool is_repeat);

  Sweep sweep;
  bool has_all_literal = true;  // each case that ran had a second, barely optimised build

 private:
  struct Build {
    HeldFile library;
    HeldFile literal;
    std::string failure;
  };

  Build build(const Macros& macros, int jobs) const;

  const Builder& builder_;
  RunSettings settings_;
  bool is_grading_;
  Worker worker_;
  std::string library_in_worker_;
  std::map<Macros, Build> builds_;
  bool has_shared_objects_ = false;
};

// Runs the cases in groups with the same macro values, but leaves the results in the order of the
// cases. A case that gets no result is dropped.
void sweep_builds(Bench& bench, const Builder& builder, std::vector<PlannedCase>& cases);

}  // namespace gpuhost::tune
