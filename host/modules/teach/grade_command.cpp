#include "host/cli/run_options.hpp"
#include "host/cli/standard_output.hpp"
#include "host/model/cases.hpp"
#include "host/modules/report/content/plain_text.hpp"
#include "host/modules/report/destinations/destinations.hpp"
#include "host/modules/report/documents/report_file.hpp"
#include "host/modules/teach/commands.hpp"
#include "host/modules/teach/grade_arguments.hpp"
#include "host/modules/teach/gradebook/class_report.hpp"
#include "host/modules/teach/gradebook/feedback.hpp"
#include "host/modules/teach/gradebook/gradebook_text.hpp"
#include "host/modules/teach/grading/grader.hpp"
#include "host/modules/teach/rosters/roster.hpp"
#include "host/modules/teach/starters/submission.hpp"
#include "host/system/console.hpp"
#include "host/system/interrupt.hpp"
#include "host/system/strings.hpp"

#include <gpuhost/error.hpp>
#include <gpuhost/files.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <filesystem>

namespace gpuhost {
namespace {

namespace fs = std::filesystem;

constexpr const char* grade_usage =
    "Usage: gpuhost grade FOLDER|ARCHIVE --plugin NAME [options]\n\n"
    "Takes a download from Canvas or Moodle, or a folder, archive or .cu file for each learner.\n"
    "Other options, such as --seed, --backend and the plugin's own, go to every run, as does all\n"
    "that follows --.";

OptionSet grade_options() {
  OptionSet options = assignment_options();
  options
      .add("The class",
           {{"single", "", "take the path as one learner's submission"},
            {"again", "", "run unchanged submissions too, and the solution"},
            {"shard", "I/N", "grade part I of the submissions, counted from 0"},
            {"jobs", "N", "submissions to build at once (default: one for each core)"},
            {"roster", "FILE", "the course's export from Canvas or Moodle, for --gradebook"},
            {"assignment", "NAME", "the roster's column to fill in, if it has several"}})
      .add("Output (- is standard output)",
           {{"csv", "FILE", "write a row for each submission"},
            {"json", "FILE", "write the verdicts, the marks and every case"},
            {"junit", "FILE", "write a test case for each submission"},
            {"gradebook", "FILE", "write the roster with the grades filled in"},
            {"gradescope", "FILE", "write Gradescope's results.json, of one submission"},
            {"report", "FILE", "write the class at a glance: .pdf, .html or .md", true},
            {"feedback", "DIR", "write NAME.txt for each learner, without the seed"}});
  return options;
}

std::optional<Roster> read_roster(const GivenOptions& given, const Recipe& recipe) {
  if (given.has("roster") != given.has("gradebook") ||
      (given.has("assignment") && !given.has("roster"))) {
    throw InputError(
        "give both --roster, the course's export, and --gradebook, the filled-in copy to write");
  }
  if (!given.has("roster")) return {};
  return Roster(given.text("roster"), given.text("assignment"), recipe.name);
}

void require_outside_submissions(const Arguments& outputs, const std::vector<Grade>& grades) {
  const auto as_folder = [](const std::string& path) {
    std::error_code ignored;
    return (fs::weakly_canonical(fs::absolute(path), ignored) / "").string();
  };
  for (const std::string& output : outputs) {
    for (const Grade& grade : grades) {
      const auto holds_it = [&](const Submission::Part& part) {
        return as_folder(output).starts_with(as_folder(part.path));
      };
      if (std::ranges::none_of(grade.parts, holds_it)) continue;
      throw InputError(output + " is part of the submission '" + grade.name +
                       "', which `grade` never changes; name another place");
    }
  }
}

bool holds_work(const Grade& grade, const Recipe& recipe) {
  try {
    find_learner_files(grade.parts[0].path, recipe.learner_sources);
    return true;
  } catch (const SubmissionError& error) {
    return error.kind != SubmissionError::Kind::missing;
  }
}

void prepare_feedback_folder(const std::string& folder, const Recipe& recipe,
                             std::vector<Grade>& grades) {
  std::error_code failure;
  // It may lie among the submissions, from the last time.
  std::erase_if(grades, [&](const Grade& grade) {
    return fs::equivalent(grade.parts[0].path, folder, failure) && !holds_work(grade, recipe);
  });
  require_outside_submissions({folder}, grades);
  fs::create_directories(folder, failure);
  if (failure) throw InputError("cannot make the folder " + folder + ": " + failure.message());
  require_writable(folder + "/feedback.txt");
}

// Which of several uploads a learner meant is for the teacher to say.
void warn_of_other_uploads(const Gradebook& book) {
  for (const Grade& grade : book.grades) {
    Arguments others;
    for (const UnusedFile& file : grade.unused) {
      const bool may_be_work = may_be_source(file.name) || is_archive(file.name);
      if (may_be_work) others.push_back(file.name + " (" + file.reason + ")");
    }
    if (grade.parts.size() < 2 || grade.files.empty() || others.empty()) continue;
    console::warn(one_line(grade.name + " is graded on " + list_of(grade.files) + ", and not on " +
                           some_of(others, 4)));
  }
}

// These parts score 0, and still count towards max_score. Otherwise a learner could skip a
// technique by writing code that only `cpu` can build.
void warn_of_unchecked_parts(const Gradebook& book) {
  for (const Grade& grade : book.grades) {
    double points = 0;
    for (const Mark& mark : grade.marks) points += mark.is_unchecked ? mark.max_score : 0;
    if (points == 0) continue;
    console::warn(one_line(grade.name) + " lacks " + format_points(points) +
                  " points that could not be checked, since the simulator cannot run that work; "
                  "look at it yourself");
  }
}

// On a GPU only the simulator's run can tell, and no mark depends on it where that run fails.
void warn_of_unchecked_kernels(const Gradebook& book) {
  const auto is_unchecked = [](const CaseResult& result) {
    return std::ranges::any_of(result.techniques, [](const Technique& one) {
      return one.name == kernels_write_outputs && one.state == Technique::State::unchecked;
    });
  };
  for (const Grade& grade : book.grades) {
    if (book.emulated || std::ranges::none_of(grade.cases, is_unchecked)) continue;
    console::warn("the simulator cannot run the work of " + one_line(grade.name) +
                  ", so check yourself that its kernels compute the result, and not its host code");
  }
}

void keep_share(Gradebook& book, const Shard& shard) {
  book.shard = shard.index;
  book.shards = shard.count;
  std::vector<Grade> kept;
  for (std::size_t i = shard.index; i < book.grades.size(); i += shard.count) {
    kept.push_back(book.grades[i]);
  }
  book.grades = kept;
}

// `everyone` is the whole download, of which the book may have a part.
std::string filled_roster(const Roster& roster, const Gradebook& book,
                          const std::vector<Submission>& everyone) {
  std::vector<RosterMark> marks;
  for (const Submission& submission : everyone) {
    RosterMark& mark = marks.emplace_back(RosterMark{submission.name, submission.id});
    const auto grade = std::ranges::find(book.grades, submission.name, &Grade::name);
    if (grade == book.grades.end() || book.max_score == 0) continue;
    mark.share = grade->score() / book.max_score;
    mark.comment = summary_text(book, *grade) + marks_text(book, *grade);
  }
  const FilledRoster filled = roster.fill(marks, book.max_score);
  for (const std::string& warning : filled.warnings) console::warn(one_line(warning));
  for (const std::string& name : filled.without_submission) {
    console::warn("no submission from " + one_line(name));
  }
  return filled.text;
}

}  // namespace

int run_grade(const Arguments& arguments) {
  std::optional<GradingCommand> command =
      read_grading_command(arguments, grade_options(), grade_usage);
  if (!command) return exit_verified;
  const GivenOptions& given = command->given;
  const std::string& path = command->path;
  Assignment& assignment = command->assignment;
  if (path.empty()) {
    throw InputError("`grade` needs a folder or an archive: gpuhost grade DIR --plugin NAME");
  }
  const Shard shard = read_shard(given);
  for (const std::string& file : given.all("report")) require_report_format(file);
  assignment.secrets.push_back(path);
  const Recipe& recipe = assignment.recipe;
  const std::optional<Roster> roster = read_roster(given, recipe);

  // Only the runs know which of their arguments name files, so no output may be any of them.
  Arguments inputs = files_of(assignment.plugin);
  if (fs::is_regular_file(path) && !given.has("single")) inputs.push_back(path);
  for (const Arguments& more : {values_among(command->for_runs), assignment.inputs,
                                given.all("rubric"), given.all("roster")}) {
    inputs.insert(inputs.end(), more.begin(), more.end());
  }
  const Destinations destinations(
      given, {"csv", "json", "junit", "gradebook", "gradescope", "report"}, inputs);
  Gradebook book;
  catch_interrupts();  // from here on there are unpacked files to remove
  const Download download(path, recipe.learner_sources, given.has("single"), shard.index);
  for (const Submission& submission : download.submissions()) book.grades.push_back({submission});
  book.nobodys_files = download.nobodys_files();
  for (const UnusedFile& file : book.nobodys_files) {
    console::warn(one_line(file.name) + " is not graded, since " + file.reason);
  }
  if (given.has("feedback")) prepare_feedback_folder(given.text("feedback"), recipe, book.grades);
  require_outside_submissions(destinations.files(), book.grades);
  std::error_code ignored;
  if (shard.count > 1 && given.has("feedback") &&
      fs::equivalent(given.text("feedback") + "/..", path, ignored)) {
    console::warn(
        "give every shard this same --feedback, or each will count the others' as learners");
  }
  keep_share(book, shard);

  if (given.has("gradescope") && book.grades.size() != 1) {
    throw InputError("--gradescope writes one learner's results, and here are " +
                     count_of(book.grades.size(), "submission") +
                     "; add --single if it is all one");
  }

  grade_all(book, download, assignment);
  // An interrupt before the first verdict must not replace an earlier gradebook with an empty one.
  if (book.partial && book.grades.empty()) return 128 + interrupt_signal();

  warn_of_other_uploads(book);
  warn_of_unchecked_parts(book);
  warn_of_unchecked_kernels(book);
  if (!destinations.takes_standard_output()) {
    print(gradebook_table(book));
    const bool has_marks =
        given.has("single") && !book.grades.empty() && !book.grades[0].cases.empty();
    if (has_marks) print(marks_text(book, book.grades[0]));
  }
  destinations.write([&](const std::string& format, const std::string& file) {
    if (format == "csv") return gradebook_csv(book);
    if (format == "json") return gradebook_json(book);
    if (format == "junit") return gradebook_junit(book);
    if (format == "gradescope") return gradescope_json(book);
    if (format == "report") return render_report(class_report(book), file, "letter");
    return filled_roster(roster.value(), book, download.submissions());
  });
  for (const Grade& grade : book.grades) {
    if (!given.has("feedback")) break;
    // A file's name has at most 255 bytes, and `replace_file` needs some of them.
    replace_file(given.text("feedback") + "/" + grade.name.substr(0, 200) + ".txt",
                 feedback_text(book, grade));
  }
  if (book.partial) return 128 + interrupt_signal();
  const auto has_passed = [](const Grade& grade) { return grade.status == GradeStatus::ok; };
  return std::ranges::all_of(book.grades, has_passed) ? exit_verified : exit_failed;
}

}  // namespace gpuhost
