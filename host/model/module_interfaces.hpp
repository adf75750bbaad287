// What the first process asks of its modules. Each interface names the module that has it.
#pragma once

#include "host/model/module.hpp"
#include "host/model/questions.hpp"
#include "host/model/recipe.hpp"

namespace gpuhost {

class GivenOptions;
struct Plugin;
struct Sweep;

// Turns source into a plugin's library, through the cache.
class Compiler : public Module {
 public:
  static constexpr const char* module_name = "modules/compile";

  // Of a .cu file, or of a folder: what its CMakeLists.txt names, or else all its sources. Throws
  // InputError.
  virtual Recipe read_recipe(const std::string& path) const = 0;

  // Of its sources, their headers, its definitions and the user's extra flags.
  virtual std::string fingerprint(const Recipe& recipe, Flavor flavor) const = 0;

  // Those flags, by the environment variable that holds them.
  virtual Parameters extra_flags(const Recipe& recipe, Flavor flavor) const = 0;

  // The names of the sources whose code, or whose headers' code, has this macro in it.
  virtual Arguments users_of(const std::string& macro, const Recipe& recipe,
                             const Arguments& learner_files) const = 0;

  // What this machine lacks for the target, with the way out; empty if nothing.
  virtual std::string why_not(Target target) const = 0;

  // Throws BuildError for a fault in the source, MachineError and StoppedBySignal.
  virtual HeldFile compile(const Recipe& recipe, Target target,
                           const BuildOptions& options) const = 0;
};

// Puts a learner's files in the place of an exercise's own.
class Teacher : public Module {
 public:
  static constexpr const char* module_name = "modules/teach";

  // How an exercise is built with a learner's files. Throws an InputError if it has none.
  virtual Recipe recipe_for(const Plugin& plugin) const = 0;

  // A path for each of the recipe's learner_sources, in the file or folder that --with names.
  virtual Arguments find_files(const std::string& submission, const Recipe& recipe) const = 0;

  // Those paths, and after them the headers of the learner's own that they include.
  virtual Arguments with_own_headers(const Recipe& recipe, const Arguments& files) const = 0;

  // The first place that the files still leave empty; empty if there is none.
  virtual std::string advice(const Recipe& recipe, const Arguments& learner_files) const = 0;
};

// Shuts a worker in for good, by the rules that `grade` has named in this environment variable.
class Confiner : public Module {
 public:
  static constexpr const char* module_name = "modules/confine";
  static constexpr const char* variable = "GPUHOST_CONFINE";
  virtual void confine_worker() const = 0;
};

// Where a command's results are to go.
class Outputs {
 public:
  virtual ~Outputs() = default;

  // Throws an InputError where an output would replace a file that the plugin's options name, or
  // one of those cannot be written. Returns whether one is `-`, and leaves standard output to it.
  virtual bool admit_plugin_files(const PluginFacts& facts,
                                  const std::vector<PlannedCase>& cases) = 0;

  // Whether `-` is among them. Nothing else may go to standard output then.
  virtual bool takes_standard_output() const = 0;

  // Writes the files, and the table and findings on standard output unless that is taken (then
  // only the failures, on standard error). One file that fails does not keep the others back.
  // `only_files` leaves the terminal to the caller.
  virtual void write(const Results& results, bool only_files) const = 0;
};

// Renders results. Every format is a function of the results and the settings alone.
class Reporter : public Module {
 public:
  static constexpr const char* module_name = "modules/report";

  // Finds all that could go wrong before any work is done, such as a path that cannot be written.
  // No output may replace one of `inputs`.
  virtual std::unique_ptr<Outputs> prepare(const GivenOptions& given, Arguments inputs) const = 0;
};

// A sweep with --define or --search.
class Tuning {
 public:
  virtual ~Tuning() = default;

  // In place of run_cases. Afterwards the plan holds the cases of the results, in their order.
  virtual Sweep run(const RunSettings& settings, SweepPlan& plan, RunInfo& run) = 0;
  // Empty for a case that sets no macro.
  virtual HeldFile library_for(const PlannedCase& planned, Target target) const = 0;
  // Writes the outputs. It also saves an unfinished search to a file, and says how to go on.
  virtual void write(const Results& results, const Outputs& outputs) const = 0;
};

class Tuner : public Module {
 public:
  static constexpr const char* module_name = "modules/tune";

  // For source that compiles only with its macros set. Empty if their first values do not help.
  virtual HeldFile first_build(const Plugin& plugin, Target target,
                               const Arguments& definitions) const = 0;
  // Adds the macros to the request. `typed` is the command line before the plugin's options were
  // taken out, which left `given`. Throws InputError.
  virtual std::unique_ptr<Tuning> prepare(const Plugin& plugin, Target target,
                                          const PluginFacts& facts, const GivenOptions& typed,
                                          const GivenOptions& given,
                                          PlanRequest& request) const = 0;
  // Adds the section on the search to their document.
  virtual void add_findings(Results& results) const = 0;
};

// Reads kernels' machine code.
class LoopAnalyser : public Module {
 public:
  static constexpr const char* module_name = "modules/sass";

  // Sets `loops` in the kernels of the variants that ask for it, or says why it cannot.
  virtual void add_loop_figures(Results& results, const PluginFacts& facts, const Plugin& plugin,
                                const std::string& library_in_use) const = 0;
};

class Explainer : public Module {
 public:
  static constexpr const char* module_name = "modules/explain";

  // Adds the kernels' source lines. After a GPU's sweep it first has the simulator count the cases
  // that need it; what keeps it from that becomes the kernels' `why_not_counted`.
  using LibraryFor = std::function<HeldFile(const PlannedCase&)>;
  virtual void complete(Results& results, const std::vector<PlannedCase>& planned,
                        RunSettings settings, const LibraryFor& library_for_simulator) const = 0;
};

// Does --check from outside, by running workers under a tool. BackendKind names its module.
class CheckingTool : public Module {
 public:
  // Why it cannot check on this device, in the tool's own words; empty if it can.
  virtual std::string why_not(int device) const = 0;

  // Runs the case, and gives one verdict. Throws as Worker::ask does.
  virtual CaseOutcome check(const CaseQuestion& question) const = 0;
};

}  // namespace gpuhost
