#include "host/modules/teach/grading/builds.hpp"

#include "host/model/module_interfaces.hpp"
#include "host/modules/compile/tools/object.hpp"
#include "host/modules/teach/starters/scaffold.hpp"
#include "host/system/console.hpp"

#include <algorithm>

namespace gpuhost {
namespace {

// A small limit for kernels is no reason to starve the compiler.
constexpr std::size_t least_compiler_memory = std::size_t{2} << 30;

// As the run itself will. One that has passed a limit gets no second try: its run would start that
// compiler again, with no limit.
void build_for(const Pass& pass, const Recipe& recipe, const BuildOptions& options) {
  const auto& compiler = load_module<Compiler>();
  try {
    compiler.compile(recipe, pass.target, options);
  } catch (const LimitPassed&) {
    throw;
  } catch (const BuildError& first) {
    if (!pass.fallback) throw;
    try {
      compiler.compile(recipe, *pass.fallback, options);
      return;
    } catch (const BuildError&) {
      throw BuildError(first.what(), first.log);
    }
  }
  try {
    if (pass.helper) compiler.compile(recipe, *pass.helper, options);
  } catch (const LimitPassed&) {
    throw;
  } catch (const BuildError&) {
    return;  // the run does without it
  }
}

// Builds an exercise that is known to be right.
void require_working_compiler(Target target) {
  console::progress("trying the compiler");
  // Its path is new each time, so the cache cannot answer in the compiler's place.
  const TemporaryFolder folder;
  const std::string file = folder.write("probe.cu", new_plugin_files("probe").at("probe.cu"));
  const auto& compiler = load_module<Compiler>();
  try {
    compiler.compile(compiler.read_recipe(file), target, {});
  } catch (const BuildError& error) {
    console::relay(error.log);
    throw MachineError(
        std::string("nobody is graded, since this machine cannot build even a correct exercise: ") +
        error.what());
  }
}

// Builds the exercise's own files as if a learner had handed them in. Empty if that works.
std::string why_own_files_fail(const Recipe& recipe, Target target) {
  Arguments files;
  for (const std::string& file : recipe.learner_sources) files.push_back(recipe.path_of(file));
  try {
    load_module<Compiler>().compile(recipe, target, {files});
    return "";
  } catch (const BuildError& error) {
    return error.what();
  }
}

}  // namespace

void build_submission(Grade& grade, const Assignment& assignment, const Passes& passes) {
  const Limits limits{assignment.build_seconds, std::max(least_compiler_memory, assignment.memory)};
  try {
    for (const Pass& pass : passes.all()) build_for(pass, assignment.recipe, {grade.files, limits});
  } catch (const BuildError& error) {
    grade.fail(GradeStatus::build_failed, error.what());
    grade.log = error.log;
    grade.may_pass_next_time = looks_like_machines_fault(error.log);
  }
}

void confirm_build_failures(std::vector<Grade>& grades, const Assignment& assignment,
                            const Passes& passes, Confinement& confinement) {
  const auto is_in_doubt = [](const Grade& grade) {
    return grade.status == GradeStatus::build_failed && !grade.is_final;
  };
  if (std::ranges::none_of(grades, is_in_doubt)) return;

  const Target target = passes.all().front().target;
  const auto try_own_files = [&] { return why_own_files_fail(assignment.recipe, target); };
  require_working_compiler(target);
  const std::string cause = confinement.is_on() ? try_own_files() : "";
  const bool rules_are_at_fault =
      !cause.empty() && confinement.without_rules(try_own_files).empty();
  if (rules_are_at_fault) confinement.give_up(cause);

  for (Grade& grade : grades) {
    if (!is_in_doubt(grade) || !(rules_are_at_fault || grade.may_pass_next_time)) continue;
    grade.may_pass_next_time = false;
    static_cast<Judgement&>(grade) = {};
    build_submission(grade, assignment, passes);
  }
}

}  // namespace gpuhost
