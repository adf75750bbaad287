#include "host/modules/teach/grading/grader.hpp"

#include "host/driver/queries.hpp"
#include "host/modules/compile/jobs/parallel.hpp"
#include "host/modules/compile/recipes/own_headers.hpp"
#include "host/modules/report/content/plain_text.hpp"
#include "host/modules/teach/grading/builds.hpp"
#include "host/modules/teach/grading/runs.hpp"
#include "host/modules/teach/marks/marking.hpp"
#include "host/modules/teach/starters/starter.hpp"
#include "host/modules/teach/starters/submission.hpp"
#include "host/system/console.hpp"
#include "host/system/strings.hpp"

#include <fmt/core.h>
#include <gpuhost/text.hpp>

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <mutex>
#include <set>

namespace gpuhost {
namespace {

namespace fs = std::filesystem;

// Asking also has the driver make its device files, which a confined process could not.
Arguments names_of_gpus() {
  Arguments names;
  if (!has_module("backends/cuda")) return names;
  Worker worker;
  for (const DeviceInfo& device : list_devices(worker, "cuda").devices) {
    names.push_back(device.name);
  }
  return names;
}

// Returns a fingerprint of the files, and of the names that messages give them. It is empty if the
// submission has failed already.
std::string find_files(Grade& grade, const Recipe& recipe) {
  try {
    grade.files = find_learner_files(grade.path, recipe.learner_sources);
    grade.advice = where_to_go_on(recipe, grade.files);
    Fingerprint work;
    for (const std::string& file : grade.files) {
      work.add(fs::relative(file, grade.path).string()).add_file(file);
    }
    for (const auto& [name, path] : own_headers(recipe, grade.files)) work.add(name).add_file(path);
    return work.hex();
  } catch (const SubmissionError& error) {
    const bool is_missing = error.kind == SubmissionError::Kind::missing;
    // An archive that could not be unpacked is the likely cause.
    const std::string cause =
        grade.unused.empty()
            ? ""
            : "; " + grade.unused[0].name + " was not used, since " + grade.unused[0].reason;
    grade.fail(is_missing ? GradeStatus::missing : GradeStatus::ambiguous,
               error.what() + (is_missing ? cause : ""));
  } catch (const InputError& error) {  // a file that cannot be read as text
    grade.fail(GradeStatus::build_failed, error.what());
  }
  return "";
}

// `make handin` packs these for the teacher to read, so they are no sign of a mistake.
bool is_packed_by_handin(const fs::path& file) {
  const Arguments names{"Makefile", "notes.md", "results.json", "report.pdf", "report.html"};
  std::error_code ignored;
  return std::ranges::count(names, file.filename().string()) > 0 &&
         fs::exists(file.parent_path() / "Makefile", ignored);
}

std::string why_unused(const std::string& name, const Grade& grade, const Recipe& recipe) {
  if (is_archive(name)) return "the files were found without unpacking it";
  if (grade.status == GradeStatus::ambiguous) return "the submission is ambiguous";
  if (grade.files.empty()) return "the submission is incomplete";
  const std::string base = fs::path(name).filename();
  std::error_code ignored;
  if (fs::exists(recipe.path_of(base), ignored) && !is_translation_unit(base)) {
    return "the exercise has its own";
  }
  return "the exercise does not ask for it, and no file includes it";
}

// Adds the learner's own headers to the files, and says of every other file why it is left out.
void account_for_files(Grade& grade, const Recipe& recipe) {
  std::error_code ignored;
  try {
    grade.files = with_own_headers(recipe, grade.files);
  } catch (const InputError&) {  // `find_files` has reported the file that cannot be read
  }
  std::set<fs::path> used;
  for (const std::string& file : grade.files) used.insert(fs::weakly_canonical(file, ignored));
  try {
    for (const std::string& name : files_below(grade.path)) {
      const fs::path file = fs::weakly_canonical(fs::path(grade.path) / name, ignored);
      if (used.contains(file) || is_packed_by_handin(file)) continue;
      grade.unused.push_back({name, why_unused(name, grade, recipe)});
    }
  } catch (const SubmissionError&) {  // likewise for the folder
  }
  for (std::string& file : grade.files) file = fs::relative(file, grade.path);
}

// A learner reads these, and has no use for the places of the teacher's files.
void shorten_paths(Grade& grade, const Recipe& recipe) {
  const fs::path root = grade.path;
  const auto shorten = [&](std::string& text) {
    for (const std::string& folder : {fs::weakly_canonical(root).string(), recipe.folder}) {
      // nvcc is given the path with apostrophes for its quotation marks.
      text = replace_all(replace_all(text, folder + "/", ""), replace_all(folder, "\"", "'") + "/",
                         "");
    }
  };
  for (std::string* text : {&grade.message, &grade.log}) shorten(*text);
  grade.advice = replace_all(grade.advice, " " + root.string() + "/", " ");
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

void build_and_run(Gradebook& book, const Download& download, const Assignment& assignment) {
  std::vector<Grade>& grades = book.grades;
  const Recipe& recipe = assignment.recipe;
  const Arguments gpus = names_of_gpus();
  const Records records(assignment, gpus);
  Confinement confinement(assignment);
  const Passes passes(assignment, confinement, records, !gpus.empty(), book);
  if (assignment.has_teachers_rubric) assignment.rubric.require_cases_among(book.solution.cases);
  book.confinement = confinement.level();

  std::vector<std::string> prints(grades.size());
  std::atomic<std::size_t> begun = 0;
  std::atomic<std::size_t> recalled = 0;
  for_each_in_parallel(grades.size(), assignment.jobs, [&](std::size_t i) {
    Grade& grade = grades[i];
    const std::size_t number = ++begun;
    download.prepare(grade);
    prints[i] = find_files(grade, recipe);
    grade.is_final = prints[i].empty();
    if (grade.is_final) return;
    if (auto judgement = confinement.has_given_up() ? std::nullopt : records.judgement(prints[i])) {
      static_cast<Judgement&>(grade) = std::move(*judgement);
      grade.is_final = true;
      ++recalled;
      return;
    }
    show_step("building", number, grades.size(), grade);
    build_submission(grade, assignment, passes);
  });
  if (recalled > 0) {
    console::inform("keeping the earlier results of " + count_of(recalled, "unchanged submission") +
                    "; --again runs all anew");
  }
  confirm_build_failures(grades, assignment, passes, confinement);
  book.confinement = confinement.level();

  const auto settle = [&](std::size_t i) {
    shorten_paths(grades[i], recipe);
    if (!grades[i].may_pass_next_time && !confinement.has_given_up()) {
      records.keep(prints[i], grades[i]);
    }
    grades[i].is_final = true;
  };
  for (std::size_t i = 0; i < grades.size(); ++i) {
    if (!grades[i].is_final && grades[i].status != GradeStatus::ok) settle(i);
  }
  // No compiler runs from here on, and one submission at a time, so that times can be compared.
  for (std::size_t i = 0; i < grades.size(); ++i) {
    if (grades[i].is_final) continue;
    show_step("running", i + 1, grades.size(), grades[i]);
    run_submission(grades[i], passes, book.solution);
    settle(i);
  }
}

}  // namespace

void grade_all(Gradebook& book, const Download& download, const Assignment& assignment) {
  try {
    build_and_run(book, download, assignment);
  } catch (const StoppedBySignal&) {
    book.partial = true;
    for (const Grade& grade : book.grades) {
      if (!grade.is_final) book.not_graded.push_back(grade);
    }
    std::erase_if(book.grades, [](const Grade& grade) { return !grade.is_final; });
  }
  console::progress("");
  for (Grade& grade : book.grades) {
    account_for_files(grade, assignment.recipe);
    shorten_paths(grade, assignment.recipe);
    grade.marks = marks_for(grade, book.solution, assignment.rubric);
    book.max_score = grade.max_score();
  }
}

}  // namespace gpuhost
