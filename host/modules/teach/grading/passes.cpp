#include "host/modules/teach/grading/passes.hpp"

#include "host/model/backend_kind.hpp"
#include "host/modules/compile/jobs/processes.hpp"
#include "host/modules/compile/tools/toolchain.hpp"
#include "host/modules/teach/starters/starter.hpp"
#include "host/system/console.hpp"
#include "host/system/installation.hpp"

#include <fmt/core.h>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <limits>

namespace gpuhost {
namespace {

// A clumsy but correct kernel must pass, so the limits are multiples of what the solution takes.
constexpr double time_allowance = 10;
constexpr double least_case_seconds = 10;
constexpr double case_seconds_without_solution = 180;
constexpr std::size_t memory_allowance = 3;
constexpr std::size_t least_memory = std::size_t{2} << 30;

// To start up, and to build again what the cache has had no room for.
constexpr double spare_seconds = 60;

std::string why_it_failed(const GradingRun& run) {
  for (const CaseResult& result : run.results ? run.results->cases : std::vector<CaseResult>{}) {
    if (result.status != Status::ok && result.status != Status::skipped) return result.message;
  }
  return run.last_message().empty() ? "it " + run.to_string() : run.last_message();
}

// A built solution runs without nvcc, but the submissions could not follow it to a GPU or to `sim`.
std::string backend_to_ask_for(const Assignment& assignment) {
  if (assignment.backend != "auto") return assignment.backend;
  const std::string lack = Toolchain::why_not({.flavor = Flavor::cuda, .simulated = true});
  if (lack.empty()) return "auto";
  console::inform("grading on cpu, without speed and techniques, since " + lack);
  return "cpu";
}

void choose_targets(Pass& pass, const DeviceInfo& device) {
  const BackendKind& backend = backend_kind(device.backend);
  pass.target = backend.target(pass.checks);
  pass.target.compute_capability = device.compute_capability;
  if (backend.is_simulator() && pass.backend == "auto") {
    pass.fallback = backend_kind("cpu").target(pass.checks);
  } else {
    // The submissions need not each find the back end out, and must not end up on another.
    pass.backend = backend.name;
  }
  // --check on the simulator adds a barely optimised build, and a GPU's run adds the simulator's.
  if (pass.checks ? backend.is_simulator() : !backend.emulated) {
    pass.helper = Target{.flavor = Flavor::cuda, .simulated = true, .literal = pass.checks};
  }
  if (!pass.checks && backend.name != "cpu") {
    pass.options.insert(pass.options.begin(), "--host:explain");
  }
}

}  // namespace

std::string GradingRun::last_message() const {
  const std::string_view prefix = "gpuhost: ";
  const std::size_t start = output.rfind(prefix);
  return start == std::string::npos ? "" : std::string(trim(output.substr(start + prefix.size())));
}

Arguments Pass::words() const {
  Arguments all{"--backend", backend};
  if (checks) all.emplace_back("--check");
  append(all, options);
  return all;
}

Passes::Passes(const Assignment& assignment, Confinement& confinement, const Records& records,
               bool has_gpu, Gradebook& book)
    : assignment_(assignment),
      confinement_(confinement),
      has_gpu_(has_gpu),
      has_solution_(assignment.plugin.built || holds_solution(assignment.recipe)) {
  const std::string backend = backend_to_ask_for(assignment);
  passes_.push_back(calibrate({false, backend}, records, book));
  if (assignment.check) passes_.push_back(calibrate({true, backend}, records, book));
  book.checked = assignment.check;
}

GradingRun Passes::run_gpuhost(const Arguments& options, const Limits& limits,
                               bool is_solution) const {
  // A confined worker can read TMPDIR, so the results, which name the seed, go elsewhere.
  const TemporaryFolder scratch;
  const TemporaryFolder out;
  Invocation invocation{
      {executable_path(), "--host:grading", "--quiet", "--host:json", out / "results.json"},
      "",
      {{"TMPDIR", scratch.path()}}};
  append(invocation.arguments, options);
  confinement_.apply_to(invocation, is_solution);
  console::detail(shell_words(invocation.arguments));

  const OrphanSweeper sweeper;
  GradingRun run{supervise(invocation, limits)};
  if (std::filesystem::exists(out / "results.json")) {
    try {
      run.results = read_results_file(out / "results.json");
    } catch (const InputError& error) {
      run.output += error.what();
    }
  }
  return run;
}

GradingRun Passes::run(const Pass& pass, const std::string& submission,
                       const Arguments& left_out) const {
  Arguments options{"--with", std::filesystem::absolute(submission)};
  for (const std::string& variant : left_out) append(options, {"--host:leave-out", variant});
  append(options, pass.words());
  return run_gpuhost(options, pass.limits, false);
}

GradingRun Passes::run_solution(const Pass& pass) const {
  const Limits measured_only{0, std::numeric_limits<std::size_t>::max()};
  return run_gpuhost(pass.words(), measured_only, true);
}

bool Passes::is_good(const GradingRun& run) const {
  return run.results &&
         (run.status == exit_verified || (run.status == exit_failed && !has_solution_));
}

void Passes::require_working_machine(const Pass& pass) const {
  console::progress("trying the solution again");
  const GradingRun run = run_solution(pass);
  if (is_good(run)) return;
  throw MachineError("nobody is graded, since the exercise's own solution no longer passes here: " +
                     why_it_failed(run));
}

SolutionRun Passes::try_solution(const Pass& pass) {
  console::progress(pass.checks ? "checking the solution" : "running the solution");
  GradingRun run = run_solution(pass);
  // A plugin that was given as source may just have been compiled, which must not count.
  if (is_good(run) && !assignment_.plugin.built) run = run_solution(pass);

  // If the rules kept it from the GPU, `auto` would quietly take the simulator.
  const bool may_have_lost_gpu =
      is_good(run) && has_gpu_ && run.results->run.device.emulated && pass.backend == "auto";

  if (confinement_.is_on() && (!is_good(run) || may_have_lost_gpu)) {
    GradingRun free = confinement_.without_rules([&] { return run_solution(pass); });
    if (is_good(free) && (!is_good(run) || !free.results->run.device.emulated)) {
      confinement_.give_up(is_good(run) ? "it cannot use the GPU" : why_it_failed(run));
    }
    run = std::move(free);
  }
  if (run.status == exit_bad_input) throw InputError(run.last_message());
  if (!is_good(run)) {
    console::relay(run.output);
    throw MachineError(
        "nothing is graded, since the exercise's own solution does not pass here" +
        std::string(pass.checks ? " under --check; --no-check leaves that out" : ""));
  }
  // After its run on a GPU, the simulator counts each submission. The limits must allow for that.
  if (!pass.checks && !run.results->run.device.emulated) {
    Pass counting = pass;
    counting.options.insert(counting.options.begin(), "--host:explain");
    if (GradingRun counted = run_solution(counting); is_good(counted)) run = std::move(counted);
  }
  return {std::move(*run.results), run.seconds, run.peak_memory};
}

Pass Passes::calibrate(Pass pass, const Records& records, Gradebook& book) {
  const bool checks = pass.checks;
  pass.options = assignment_.run_options;
  const std::string what = checks ? "checked solution" : "solution";
  const std::optional<SolutionRun> recalled = records.solution_run(what);
  const SolutionRun run = recalled ? *recalled : try_solution(pass);
  if (!recalled && !confinement_.has_given_up()) records.keep(what, run);

  pass.due = run.results.cases;
  std::erase_if(pass.due, [](const CaseResult& one) { return one.status == Status::skipped; });
  for (CaseResult& result : pass.due) {
    if (!has_solution_) result.seconds = {};
  }
  (checks ? book.solution.checked_cases : book.solution.cases) = pass.due;
  if (!checks) {
    book.solution.run = run.results.run;
    book.emulated = std::ranges::any_of(pass.due, &CaseResult::emulated);
    book.estimated = backend_kind(run.results.run.device.backend).is_simulator();
  }

  const double usual_seconds =
      has_solution_ ? std::max(least_case_seconds, std::ceil(time_allowance * run.seconds))
                    : case_seconds_without_solution;
  pass.case_seconds = assignment_.case_seconds > 0 ? assignment_.case_seconds : usual_seconds;
  pass.options.insert(pass.options.begin(),
                      {"--host:timeout", fmt::format("{}", pass.case_seconds)});
  pass.limits.seconds = pass.case_seconds * pass.due.size() + spare_seconds;
  pass.limits.memory = assignment_.memory > 0
                           ? assignment_.memory
                           : std::max(least_memory, memory_allowance * run.peak_memory);
  if (run.seconds > pass.case_seconds || run.peak_memory > pass.limits.memory) {
    console::warn(fmt::format("the limits may fail correct work: the solution takes {} and {}{}",
                              format_seconds(run.seconds), format_bytes(run.peak_memory),
                              checks ? " under --check" : ""));
  }
  choose_targets(pass, run.results.run.device);
  return pass;
}

}  // namespace gpuhost
