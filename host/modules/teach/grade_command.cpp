#include "host/cli/run_options.hpp"
#include "host/cli/standard_output.hpp"
#include "host/driver/plugin.hpp"
#include "host/modules/compile/recipes/source_text.hpp"
#include "host/modules/report/content/plain_text.hpp"
#include "host/modules/report/destinations/destinations.hpp"
#include "host/modules/teach/commands.hpp"
#include "host/modules/teach/grade_arguments.hpp"
#include "host/modules/teach/grading/feedback.hpp"
#include "host/modules/teach/grading/gradebook_text.hpp"
#include "host/modules/teach/grading/grader.hpp"
#include "host/modules/teach/starters/submission.hpp"
#include "host/system/console.hpp"
#include "host/system/interrupt.hpp"
#include "host/system/machine.hpp"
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
    "that follows --. This is no sandbox: grade under an account that has nothing to lose.";

constexpr double default_build_seconds = 120;

OptionSet grade_options() {
  OptionSet options;
  options
      .add("Grading", {{"plugin", "NAME|DIR", "the exercise"},
                       plugin_dir_option(),
                       {"single", "", "take the path as one learner's submission"},
                       {"no-check", "", "do not run the submissions under --check as well"},
                       {"check", "", ""},
                       {"shard", "I/N", "grade part I of the submissions, counted from 0"},
                       {"jobs", "N", "submissions to build at once (default: one for each core)"}})
      .add("Limits",
           {{"timeout", "SECONDS", "for each case (default: 10 times the solution's run, or 10)"},
            {"build-timeout", "SECONDS", "for each run of the compiler (default: 120)"},
            {"memory-limit", "MIB", "for each run (default: 3 times the solution's, or 2048)"}})
      .add("Output", {{"csv", "FILE", "write a row for each submission; - is standard output"},
                      {"json", "FILE", "write the verdicts and every case"},
                      {"junit", "FILE", "write a test case for each submission"},
                      {"feedback", "DIR", "write NAME.txt for each learner, without the seed"}});
  return options;
}

GradingOptions read_grading_options(const GivenOptions& given, const Arguments& for_runs) {
  GradingOptions options{{"--plugin", given.text("plugin")}};
  for (const std::string& folder : given.all("plugin-dir")) {
    options.run_options.insert(options.run_options.end(), {"--plugin-dir", folder});
  }
  options.run_options.insert(options.run_options.end(), for_runs.begin(), for_runs.end());
  options.check = !given.has("no-check");
  options.jobs = static_cast<int>(given.integer("jobs", 1, 1024).value_or(usable_cores()));
  options.case_seconds = given.number("timeout", 0.001, 1e6).value_or(0);
  options.build_seconds = given.number("build-timeout", 0.001, 1e6).value_or(default_build_seconds);
  options.memory = given.integer("memory-limit", 1, 1 << 30).value_or(0) << 20;
  return options;
}

void require_own_verifier(const Recipe& recipe) {
  for (const std::string& file : recipe.learner_sources) {
    if (line_of_call(read_source(recipe.path_of(file)), "GPUHOST_PLUGIN") == 0) continue;
    throw InputError(file + " holds both the learner's part and the exercise, so a submission " +
                     "would replace its own verifier; move the kernels to a file of their own");
  }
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
      const bool may_be_work = contains(lower_case(file.name), ".cu.") ||
                               is_translation_unit(file.name) || is_archive(file.name);
      if (may_be_work) others.push_back(file.name);
    }
    if (grade.parts.size() < 2 || grade.files.empty() || others.empty()) continue;
    console::warn(one_line(grade.name + " is graded on " + list_of(grade.files) + ", and not on " +
                           some_of(others, 4)));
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

}  // namespace

int run_grade(const Arguments& arguments) {
  const SortedArguments sorted = sort_arguments(arguments, grade_options());
  const auto given = parse_command(grade_options(), sorted.own, grade_usage);
  if (!given) return exit_verified;
  if (sorted.folder.empty() || !given->has("plugin")) {
    throw InputError("`grade` needs a folder and a plugin: gpuhost grade DIR --plugin NAME");
  }
  GradingOptions options = read_grading_options(*given, sorted.for_runs);
  const Shard shard = read_shard(*given);
  const Plugin plugin =
      locate_plugin(given->text("plugin"), "", plugin_folders(given->all("plugin-dir")));
  const Recipe recipe = teaching_recipe(plugin);
  require_own_verifier(recipe);
  options.is_source = !plugin.built;

  // Only the runs know which of their arguments name files, so no output may be any of them.
  Arguments inputs = files_of(plugin);
  if (fs::is_regular_file(sorted.folder) && !given->has("single")) inputs.push_back(sorted.folder);
  for (const std::string& word : sorted.for_runs) {
    inputs.push_back(word.substr(word.starts_with("--") ? word.find('=') + 1 : 0));
  }
  const Destinations destinations(*given, {"csv", "json", "junit"}, inputs);
  Gradebook book;
  catch_interrupts();  // from here on there are unpacked files to remove
  const Download download(sorted.folder, recipe.learner_sources, given->has("single"), shard.index);
  for (const Submission& submission : download.submissions()) book.grades.push_back({submission});
  book.nobodys_files = download.nobodys_files();
  for (const UnusedFile& file : book.nobodys_files) {
    console::warn(one_line(file.name) + " is not graded, since " + file.reason);
  }
  if (given->has("feedback")) prepare_feedback_folder(given->text("feedback"), recipe, book.grades);
  require_outside_submissions(destinations.files(), book.grades);
  std::error_code ignored;
  if (shard.count > 1 && given->has("feedback") &&
      fs::equivalent(given->text("feedback") + "/..", sorted.folder, ignored)) {
    console::warn(
        "give every shard this same --feedback, or each will count the others' as learners");
  }
  keep_share(book, shard);

  grade_all(book, download, recipe, options);
  // Older files are worth more than empty ones.
  if (book.partial && book.grades.empty()) return 128 + interrupt_signal();

  warn_of_other_uploads(book);
  if (!destinations.takes_standard_output()) print(gradebook_table(book));
  destinations.write([&](const std::string& format, auto&&...) {
    if (format == "csv") return gradebook_csv(book);
    return format == "json" ? gradebook_json(book) : gradebook_junit(book);
  });
  for (const Grade& grade : book.grades) {
    if (!given->has("feedback")) break;
    // A file's name has at most 255 bytes, and `replace_file` needs some of them.
    replace_file(given->text("feedback") + "/" + grade.name.substr(0, 200) + ".txt",
                 feedback_text(book, grade));
  }
  if (book.partial) return 128 + interrupt_signal();
  const auto has_passed = [](const Grade& grade) { return grade.status == GradeStatus::ok; };
  return std::ranges::all_of(book.grades, has_passed) ? exit_verified : exit_failed;
}

}  // namespace gpuhost
