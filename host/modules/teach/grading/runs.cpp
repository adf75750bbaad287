#include "host/modules/teach/grading/runs.hpp"

#include "host/modules/compile/recipes/source_text.hpp"
#include "host/modules/report/terminal/explanation_text.hpp"
#include "host/system/strings.hpp"

#include <fmt/core.h>
#include <gpuhost/support/kernel_records.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <filesystem>

namespace gpuhost {
namespace {

// The lines that the run has quoted are not trusted, since #line could name the solution's file.
std::vector<SourceText> own_sources(const Grade& grade) {
  std::vector<SourceText> sources;
  for (const std::string& file : grade.files) {
    const std::string text = read_source(file);
    const std::vector<std::string_view> lines = split(text, '\n');
    sources.push_back({std::filesystem::path(file).filename(), 1, {lines.begin(), lines.end()}});
  }
  return sources;
}

// Of the case that its speed is marked on, unless another has missed a technique.
std::string explanation_of(const std::string& variant, const Results& results, const Grade& grade,
                           const Solution& solution) {
  const CaseResult* const due = solution.speed_case(variant);
  const CaseResult* chosen = due != nullptr ? find_twin(results.cases, *due) : nullptr;
  const auto misses = [](const CaseResult* one) {
    return one != nullptr && has_technique(*one, Technique::State::missed);
  };
  for (const CaseResult& result : results.cases) {
    if (result.variant == variant && misses(&result) && !misses(chosen)) chosen = &result;
  }
  if (chosen == nullptr) return "";

  Results alone{.run = results.run, .cases = {*chosen}};
  alone.run.sources = own_sources(grade);
  Explanation explanation = explain(alone, Extent::brief);
  if (explanation.kernels.empty()) return "";
  explanation.heading =
      fmt::format("--explain on {} ({})", variant, chosen->parameters().to_string());
  return explanation_text(explanation, {.width = 96});
}

bool has_given_up(const GradingRun& run) {
  return run.excess.empty() && run.status != exit_verified && run.status != exit_failed;
}

bool hung_as_it_loaded(const GradingRun& run, const Pass& pass) {
  return !run.results && run.seconds >= pass.case_seconds && contains(run.output, "cannot load");
}

class SubmissionRunner {
 public:
  SubmissionRunner(Grade& grade, const Passes& passes, const Solution& solution)
      : grade_(grade), passes_(passes), solution_(solution) {}

  void go_through(const Pass& pass) {
    // --check often explains a wrong result or a crash, but would only repeat a hang.
    Arguments variants;
    for (const CaseResult& due : pass.due) {
      if (std::ranges::count(variants, due.variant) > 0 ||
          grade_.why_stopped.contains(due.variant)) {
        continue;
      }
      variants.push_back(due.variant);
    }
    if (variants.empty()) return;
    const GradingRun together = run_only(pass, variants);
    if (has_given_up(together)) passes_.require_working_machine(pass);
    // A run that is stopped, or gives up, does so whole. Running each variant alone finds the one
    // to blame, and is a second try if the machine was at fault for a moment.
    const bool tries_again = has_given_up(together)
                                 ? !hung_as_it_loaded(together, pass)
                                 : !together.excess.empty() && variants.size() > 1;
    if (!tries_again) return judge(pass, together, variants);
    for (const std::string& variant : variants) judge(pass, run_only(pass, {variant}), {variant});
  }

 private:
  GradingRun run_only(const Pass& pass, const Arguments& variants) {
    Arguments left_out = solution_.variants();
    for (const std::string& variant : variants) std::erase(left_out, variant);
    GradingRun run = passes_.run(pass, grade_.path, left_out);
    grade_.wall_seconds += run.seconds;
    return run;
  }

  void stop(const Arguments& variants, GradeStatus status, const std::string& message) {
    grade_.fail(status, message);
    for (const std::string& variant : variants) grade_.why_stopped.emplace(variant, message);
  }

  void judge(const Pass& pass, const GradingRun& run, const Arguments& variants) {
    const std::string mode = pass.checks ? "under --check, " : "";
    if (!run.excess.empty()) {
      return stop(variants, run.timed_out ? GradeStatus::timeout : GradeStatus::fault,
                  mode + "the run " + run.excess);
    }

    if (run.results) take_cases(pass, *run.results, variants);
    if (run.status == exit_verified) return require_every_case(pass, variants);

    const std::string cause = run.last_message();
    const std::string message = mode + (cause.empty() ? "the run " + run.to_string() : cause);
    if (hung_as_it_loaded(run, pass)) return stop(variants, GradeStatus::timeout, message);
    grade_.fail(GradeStatus::fault, message);
    if (has_given_up(run)) stop(variants, GradeStatus::fault, message);
    grade_.may_pass_next_time = grade_.may_pass_next_time || run.signal != 0;
  }

  void note_failure(const Pass& pass, const CaseResult& result) {
    const std::string message =
        fmt::format("{}{} ({}): {}", pass.checks ? "under --check, " : "", result.variant,
                    result.parameters().to_string(), result.message);
    if (result.status == Status::wrong) grade_.fail(GradeStatus::wrong, message);
    if (result.status == Status::fault) grade_.fail(GradeStatus::fault, message);
    if (result.status == Status::timeout) stop({result.variant}, GradeStatus::timeout, message);
  }

  void take_cases(const Pass& pass, const Results& results, const Arguments& variants) {
    // The first failure is the one that a learner reads, and learners write the variants in order.
    for (const std::string& variant : variants) {
      for (const CaseResult& result : results.cases) {
        if (result.variant == variant) note_failure(pass, result);
      }
    }
    for (CaseResult result : results.cases) {
      if (std::ranges::count(variants, result.variant) == 0) continue;

      // These are most of a case's size, and a whole class's cases are kept.
      result.kernels = {};
      if (result.timed()) result.seconds.samples = std::vector{result.seconds.median};
      (pass.checks ? grade_.checked_cases : grade_.cases).push_back(std::move(result));
    }
    for (const std::string& variant : variants) {
      const std::string text =
          pass.checks ? "" : explanation_of(variant, results, grade_, solution_);
      if (!text.empty()) grade_.explanations[variant] = text;
    }
  }

  void require_every_case(const Pass& pass, const Arguments& variants) {
    for (const CaseResult& due : pass.due) {
      const CaseResult* const own =
          find_twin(pass.checks ? grade_.checked_cases : grade_.cases, due);
      if (std::ranges::count(variants, due.variant) == 0 ||
          (own != nullptr && own->status == Status::ok)) {
        continue;
      }
      grade_.fail(GradeStatus::fault, fmt::format("not every case ran: {} ({}){}", due.variant,
                                                  due.parameters().to_string(),
                                                  own != nullptr ? ": " + own->message : ""));
    }
  }

  Grade& grade_;
  const Passes& passes_;
  const Solution& solution_;
};

}  // namespace

void run_submission(Grade& grade, const Passes& passes, const Solution& solution) {
  SubmissionRunner runner(grade, passes, solution);
  for (const Pass& pass : passes.all()) runner.go_through(pass);
}

}  // namespace gpuhost
