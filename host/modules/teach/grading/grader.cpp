#include "host/modules/teach/grading/grader.hpp"

#include "host/cli/run_options.hpp"
#include "host/model/backend_kind.hpp"
#include "host/model/module_interfaces.hpp"
#include "host/modules/compile/jobs/parallel.hpp"
#include "host/modules/compile/jobs/supervise.hpp"
#include "host/modules/compile/recipes/own_headers.hpp"
#include "host/modules/report/content/plain_text.hpp"
#include "host/modules/teach/grading/machine_check.hpp"
#include "host/modules/teach/starters/starter.hpp"
#include "host/modules/teach/starters/submission.hpp"
#include "host/system/console.hpp"
#include "host/system/installation.hpp"
#include "host/system/strings.hpp"

#include <fmt/core.h>
#include <gpuhost/support/temporary_folder.hpp>
#include <gpuhost/text.hpp>

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <filesystem>
#include <limits>
#include <mutex>
#include <set>

namespace gpuhost {
namespace {

// A clumsy but correct kernel must pass, so the limits are multiples of what the solution takes.
constexpr double time_allowance = 10;
constexpr double least_case_seconds = 10;
constexpr std::size_t memory_allowance = 3;
constexpr std::size_t least_memory = std::size_t{2} << 30;

// To start up, and to build again what the cache has had no room for.
constexpr double spare_seconds = 60;

struct GradingRun : Supervised {
  std::optional<Results> results;
};

// The timed run, or the one under --check.
struct Pass {
  Arguments options;
  double case_seconds = 0;
  Limits limits;
  Target target;
  std::optional<Target> fallback;  // for a submission that does not build for the first
  std::size_t verified_cases = 0;  // by the solution
  std::vector<CaseResult> Grade::*cases = nullptr;
};

GradingRun run_cases(const Arguments& options, const Arguments& more, const Limits& limits) {
  const TemporaryFolder scratch;
  Arguments command{executable_path(), "--host:grading", "--quiet", "--host:json",
                    scratch / "results.json"};
  command.insert(command.end(), more.begin(), more.end());
  command.insert(command.end(), options.begin(), options.end());
  console::detail(shell_words(command));
  GradingRun run{supervise({command, "", {{"TMPDIR", scratch.path()}}}, limits)};
  if (std::filesystem::exists(scratch / "results.json")) {
    try {
      run.results = read_results_file(scratch / "results.json");
    } catch (const InputError& error) {
      run.output += error.what();
    }
  }
  return run;
}

std::string last_message(const std::string& output) {
  const std::string_view prefix = "gpuhost: ";
  const std::size_t start = output.rfind(prefix);
  return start == std::string::npos ? "" : std::string(trim(output.substr(start + prefix.size())));
}

// Runs the exercise's own solution, which shows up bad options before anyone is blamed for them.
Pass calibrate(bool check, const GradingOptions& options, Gradebook& book) {
  console::progress(check ? "checking the solution" : "running the solution");
  Pass pass{options.run_options};
  if (check) pass.options.insert(pass.options.begin(), "--check");
  const Limits measured_only{0, std::numeric_limits<std::size_t>::max()};
  GradingRun run = run_cases(pass.options, {}, measured_only);
  // A plugin that was given as source may just have been compiled, which must not count.
  if (run.status == exit_verified && options.is_source) {
    run = run_cases(pass.options, {}, measured_only);
  }
  if (run.status == exit_bad_input) throw InputError(last_message(run.output));
  if (run.status != exit_verified || !run.results) {
    console::relay(run.output);
    throw MachineError("nothing is graded, since the exercise's own solution does not pass here" +
                       std::string(check ? " under --check; --no-check leaves that out" : ""));
  }
  const std::vector<CaseResult>& cases = run.results->cases;
  if (!check) book.run = run.results->run;
  book.emulated = std::ranges::any_of(cases, &CaseResult::emulated);
  book.estimated |= std::ranges::any_of(cases, &CaseResult::estimated);

  const double case_seconds =
      options.case_seconds > 0
          ? options.case_seconds
          : std::max(least_case_seconds, std::ceil(time_allowance * run.seconds));
  pass.options.insert(pass.options.begin(), {"--host:timeout", fmt::format("{}", case_seconds)});
  pass.case_seconds = case_seconds;
  pass.limits.seconds = case_seconds * cases.size() + spare_seconds;
  pass.limits.memory = options.memory > 0
                           ? options.memory
                           : std::max(least_memory, memory_allowance * run.peak_memory);
  if (run.seconds > case_seconds || run.peak_memory > pass.limits.memory) {
    console::warn(fmt::format("the limits may fail correct work: the solution takes {} and {}{}",
                              format_seconds(run.seconds), format_bytes(run.peak_memory),
                              check ? " under --check" : ""));
  }
  const DeviceInfo& device = run.results->run.device;
  const BackendKind& backend = backend_kind(device.backend);
  pass.target = backend.target(check);
  pass.target.compute_capability = device.compute_capability;
  const GivenOptions given = OptionSet().add("", {backend_option()}).parse_known(pass.options);
  if (backend.is_simulator() && given.text("backend", "auto") == "auto") {
    pass.fallback = backend_kind("cpu").target(check);
  } else if (backend.emulated && !given.has("backend")) {
    // The solution has fallen back to `cpu`, and the submissions need not each find that out.
    pass.options.insert(pass.options.begin(), {"--backend", backend.name});
  }
  pass.verified_cases = std::ranges::count(cases, Status::ok, &CaseResult::status);
  pass.cases = check ? &Grade::checked_cases : &Grade::cases;
  return pass;
}

// The first failure is the verdict.
void fail(Grade& grade, GradeStatus status, const std::string& message) {
  if (grade.status != GradeStatus::ok) return;
  grade.status = status;
  grade.message = message;
}

// As the run itself will. One that has passed a limit gets no second try: its run would start that
// compiler again, with no limit.
void build_for(const Pass& pass, const Recipe& recipe, const BuildOptions& options) {
  const auto& compiler = load_module<Compiler>();
  try {
    compiler.compile(recipe, pass.target, options);
  } catch (const BuildError& first) {
    if (!pass.fallback || std::string_view(first.what()).starts_with("the compiler ")) throw;
    try {
      compiler.compile(recipe, *pass.fallback, options);
    } catch (const BuildError&) {
      throw BuildError(first.what(), first.log);
    }
  }
}

std::string why_unused(const std::string& name, const Grade& grade, const Recipe& recipe) {
  if (is_archive(name)) return "the files were found without unpacking it";
  if (grade.status == GradeStatus::ambiguous) return "the submission is ambiguous";
  if (grade.files.empty()) return "the submission is incomplete";
  const std::string base = std::filesystem::path(name).filename();
  std::error_code ignored;
  if (std::filesystem::exists(recipe.path_of(base), ignored) && !is_translation_unit(base)) {
    return "the exercise has its own";
  }
  return "the exercise does not ask for it, and no file includes it";
}

// Adds the learner's own headers to the files, and says of every other file why it is left out.
void account_for_files(Grade& grade, const Recipe& recipe) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  try {
    for (const auto& [name, path] : own_headers(recipe, grade.files)) grade.files.push_back(path);
  } catch (const InputError&) {  // building has reported the file that cannot be read
  }
  std::set<fs::path> used;
  for (const std::string& file : grade.files) used.insert(fs::weakly_canonical(file, ignored));
  try {
    for (const std::string& name : files_below(grade.path)) {
      if (used.contains(fs::weakly_canonical(fs::path(grade.path) / name, ignored))) continue;
      grade.unused.push_back({name, why_unused(name, grade, recipe)});
    }
  } catch (const SubmissionError&) {  // likewise for the folder
  }
}

void build_submission(Grade& grade, const Recipe& recipe, const std::vector<Pass>& passes,
                      const GradingOptions& options) {
  try {
    grade.files = find_learner_files(grade.path, recipe.learner_sources);
    grade.advice = where_to_go_on(recipe, grade.files);
    // A small limit for kernels is no reason to starve the compiler.
    const Limits limits{options.build_seconds, std::max(least_memory, options.memory)};
    for (const Pass& pass : passes) build_for(pass, recipe, {grade.files, limits});
  } catch (const SubmissionError& error) {
    const bool is_missing = error.kind == SubmissionError::Kind::missing;
    // An archive that could not be unpacked is the likely cause.
    const std::string cause =
        grade.unused.empty()
            ? ""
            : "; " + grade.unused[0].name + " was not used, since " + grade.unused[0].reason;
    fail(grade, is_missing ? GradeStatus::missing : GradeStatus::ambiguous,
         error.what() + (is_missing ? cause : ""));
  } catch (const BuildError& error) {
    fail(grade, GradeStatus::build_failed, error.what());
    grade.log = error.log;
  } catch (const InputError& error) {  // a file that cannot be read as text
    fail(grade, GradeStatus::build_failed, error.what());
  }
  grade.is_final = grade.status != GradeStatus::ok;
}

// A build that failed proves nothing until the machine has shown that it can build. One that met a
// full disk then gets a second try, since a learner's #error could print the same words.
void confirm_build_failures(std::vector<Grade>& grades, const Recipe& recipe,
                            const std::vector<Pass>& passes, const GradingOptions& options) {
  if (std::ranges::count(grades, GradeStatus::build_failed, &Grade::status) == 0) return;
  require_working_compiler(passes.front().target);
  for (Grade& grade : grades) {
    if (!contains(grade.log, "No space left") && !contains(grade.log, "quota exceeded")) continue;
    grade = {static_cast<const Submission&>(grade)};
    build_submission(grade, recipe, passes, options);
  }
}

void judge(Grade& grade, const Pass& pass, const GradingRun& run) {
  const std::string mode = pass.cases == &Grade::checked_cases ? "under --check, " : "";
  if (!run.excess.empty()) {
    fail(grade, run.timed_out ? GradeStatus::timeout : GradeStatus::fault,
         mode + "the run " + run.excess);
    return;
  }
  if (run.results) grade.*pass.cases = run.results->cases;
  std::size_t verified = 0;
  std::string skipped;
  for (const CaseResult& result : grade.*pass.cases) {
    const std::string message = fmt::format("{}{} ({}): {}", mode, result.variant,
                                            result.parameters().to_string(), result.message);
    if (result.status == Status::ok) ++verified;
    if (result.status == Status::skipped) skipped = message;
    if (result.status == Status::wrong) fail(grade, GradeStatus::wrong, message);
    if (result.status == Status::fault) fail(grade, GradeStatus::fault, message);
    if (result.status == Status::timeout) fail(grade, GradeStatus::timeout, message);
  }
  if (run.status != exit_verified) {
    const std::string cause = last_message(run.output);
    const bool hung_at_start = !run.results && run.seconds >= pass.case_seconds;
    fail(grade, hung_at_start ? GradeStatus::timeout : GradeStatus::fault,
         mode + (cause.empty() ? "the run " + run.to_string() : cause));
  } else if (verified < pass.verified_cases) {
    fail(grade, GradeStatus::fault, "not every case ran: " + skipped);
  }
}

void run_submission(Grade& grade, const std::vector<Pass>& passes) {
  for (const Pass& pass : passes) {
    const GradingRun run =
        run_cases(pass.options, {"--with", std::filesystem::absolute(grade.path)}, pass.limits);
    grade.wall_seconds += run.seconds;
    judge(grade, pass, run);
    // --check often explains a wrong result or a crash, but would only repeat a hang.
    if (grade.status == GradeStatus::timeout || !run.excess.empty()) break;
  }
  grade.is_final = true;
}

// A learner reads these, and has no use for the places of the teacher's files.
void shorten_paths(Grade& grade, const Recipe& recipe) {
  namespace fs = std::filesystem;
  const fs::path root = grade.path;
  const auto shorten = [&](std::string& text) {
    for (const std::string& folder : {fs::weakly_canonical(root).string(), recipe.folder}) {
      text = replace_all(text, folder + "/", "");
    }
  };
  for (std::string* text : {&grade.message, &grade.log}) shorten(*text);
  grade.advice = replace_all(grade.advice, " " + root.string() + "/", " ");
  for (std::string& file : grade.files) file = fs::relative(file, root);
  for (auto* cases : {&grade.cases, &grade.checked_cases}) {
    for (CaseResult& result : *cases) {
      shorten(result.message);
      for (Finding& finding : result.findings) shorten(finding.message);
    }
  }
}

// A line that is written over on a terminal, and a line each in a log.
void show_step(const char* verb, std::size_t number, std::size_t count, const Grade& grade) {
  static std::mutex turn;
  const std::lock_guard lock(turn);
  const std::string text =
      fmt::format("{} {} of {}: {}", verb, number, count, one_line(grade.name));
  if (isatty(STDERR_FILENO) != 0) {
    console::progress(text);
  } else {
    console::inform(text);
  }
}

}  // namespace

void grade_all(Gradebook& book, const Download& download, const Recipe& recipe,
               const GradingOptions& options) {
  std::vector<Grade>& grades = book.grades;
  try {
    std::vector<Pass> passes{calibrate(false, options, book)};
    if (options.check) passes.push_back(calibrate(true, options, book));
    book.checked = options.check;

    std::atomic<std::size_t> begun = 0;
    for_each_in_parallel(grades.size(), options.jobs, [&](std::size_t i) {
      show_step("building", ++begun, grades.size(), grades[i]);
      download.prepare(grades[i]);
      build_submission(grades[i], recipe, passes, options);
    });
    confirm_build_failures(grades, recipe, passes, options);
    // No compiler runs from here on, and one submission at a time, so that times can be compared.
    for (std::size_t i = 0; i < grades.size(); ++i) {
      if (grades[i].is_final) continue;
      show_step("running", i + 1, grades.size(), grades[i]);
      run_submission(grades[i], passes);
    }
  } catch (const StoppedBySignal&) {
    book.partial = true;
    for (const Grade& grade : grades) {
      if (!grade.is_final) book.not_graded.push_back(grade);
    }
    std::erase_if(grades, [](const Grade& grade) { return !grade.is_final; });
  }
  console::progress("");
  for (Grade& grade : grades) {
    account_for_files(grade, recipe);
    shorten_paths(grade, recipe);
  }
}

}  // namespace gpuhost
