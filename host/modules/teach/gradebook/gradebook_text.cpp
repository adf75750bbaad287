#include "host/modules/teach/gradebook/gradebook_text.hpp"

#include "host/modules/report/content/plain_text.hpp"
#include "host/modules/report/content/tables.hpp"
#include "host/modules/report/files/junit.hpp"
#include "host/modules/teach/gradebook/feedback.hpp"
#include "host/system/strings.hpp"

#include <fmt/core.h>
#include <gpuhost/support/results_json.hpp>
#include <gpuhost/text.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace gpuhost {
namespace {

using Json = nlohmann::ordered_json;

constexpr int gradebook_format = 1;
constexpr const char* interrupted = "grading was interrupted before this submission";

// A message's later clauses are advice for the learner, which a table has no room for.
std::string short_reason_of(const Grade& grade) {
  constexpr std::size_t room = 120;
  std::string reason = grade.reason();
  while (reason.size() > room && contains(reason, "; ")) {
    reason.resize(reason.rfind("; "));
  }
  return reason;
}

// Work that has fallen back to `cpu` has no time that could stand beside the others' estimates.
double seconds_of(const Grade& grade, const Gradebook& book) {
  const bool has_fallen_back = std::ranges::any_of(grade.cases, [&](const CaseResult& result) {
    return result.backend != book.solution.run.device.backend;
  });
  return has_fallen_back ? 0 : grade.seconds();
}

Json unused_json(const std::vector<UnusedFile>& files) {
  Json list = Json::array();
  for (const UnusedFile& file : files) {
    list.push_back({{"name", file.name}, {"reason", file.reason}});
  }
  return list;
}

Json learner_json(const Submission& submission) {
  return {{"name", submission.name},
          {"id", submission.id.empty() ? Json() : Json(submission.id)},
          {"late", submission.late}};
}

Json cases_json(const std::vector<CaseResult>& cases) {
  Json list = Json::array();
  for (const CaseResult& result : cases) {
    list.push_back({{"variant", result.variant},
                    {"backend", result.backend},
                    {"parameters", result.parameters()},
                    {"status", to_string(result.status)},
                    {"message", result.message}});
    if (result.timed()) list.back()["seconds"] = result.seconds.median;
  }
  return list;
}

Json marks_json(const std::vector<Mark>& marks) {
  Json list = Json::array();
  for (const Mark& mark : marks) {
    list.push_back({{"variant", mark.variant}, {"part", to_string(mark.part)}});
    if (mark.part == Mark::Part::technique) list.back()["technique"] = mark.technique;
    list.back().update({{"score", mark.score},
                        {"max_score", mark.max_score},
                        {"unchecked", mark.is_unchecked},
                        {"remark", mark.remark}});
  }
  return list;
}

// The same for the whole class, so the first grade tells.
std::string parts_left_out(const Gradebook& book) {
  std::vector<std::string> parts;
  for (const auto& [part, name] :
       {std::pair{Mark::Part::technique, "techniques"}, {Mark::Part::speed, "speed"}}) {
    const auto is_left_out = [wanted = part](const Mark& mark) {
      return mark.part == wanted && mark.max_score == 0;
    };
    if (std::ranges::any_of(book.grades[0].marks, is_left_out)) parts.emplace_back(name);
  }
  if (parts.empty()) return "";
  return "Unchecked here, and left out of the score: " + list_of(parts) + ".\n";
}

}  // namespace

std::string verdicts_text(const Gradebook& book) {
  std::vector<std::string> parts;
  for (int status = 0; status <= static_cast<int>(GradeStatus::build_failed); ++status) {
    const auto count = std::ranges::count(book.grades, GradeStatus{status}, &Grade::status);
    if (count > 0) parts.push_back(format_count(count) + " " + to_string(GradeStatus{status}));
  }
  return count_of(book.grades.size(), "submission") + (parts.empty() ? "" : ": ") +
         join(parts, ", ") +
         (book.partial
              ? "; interrupted, with " + format_count(book.not_graded.size()) + " not graded"
              : "");
}

std::string gradebook_table(const Gradebook& book) {
  Table table{"",
              {"submission", "verdict", "score of " + format_points(book.max_score),
               book.estimated  ? "time (estimated)"
               : book.emulated ? "time (emulated)"
                               : "time",
               "reason"}};
  for (const Grade& grade : book.grades) {
    const std::string time =
        seconds_of(grade, book) > 0 ? format_seconds(seconds_of(grade, book)) : "";
    table.rows.push_back({grade.name + (grade.late ? " (late)" : ""), to_string(grade.status),
                          format_points(grade.score()), time, short_reason_of(grade)});
  }
  if (book.grades.empty()) return verdicts_text(book) + "\n";
  return fmt::format("{} on {}, seed {}{}\n\n{}\n{}{}\n", one_line(book.solution.run.plugin),
                     one_line(book.solution.run.device.name), book.solution.run.seed,
                     book.checked ? "" : ", without --check", table_text(table),
                     parts_left_out(book), verdicts_text(book));
}

std::string gradebook_csv(const Gradebook& book) {
  std::string text = fmt::format("name,status,message,seconds,emulated{},id,late,score,max_score\n",
                                 book.estimated ? ",estimated" : "");
  const auto add_row = [&](const Submission& who, const std::string& status,
                           const std::string& message, double seconds, const std::string& score) {
    text += fmt::format("{},{},{},{},{}{},{},{},{},{}\n", csv_text(printable(who.name)), status,
                        csv_text(message), seconds > 0 ? fmt::format("{:.6g}", seconds) : "",
                        book.emulated, book.estimated ? ",true" : "", csv_text(printable(who.id)),
                        who.late, score, score.empty() ? "" : format_points(book.max_score));
  };
  for (const Grade& grade : book.grades) {
    add_row(grade, to_string(grade.status), grade.reason(), seconds_of(grade, book),
            format_points(grade.score()));
  }
  for (const Submission& submission : book.not_graded) {
    add_row(submission, "not-graded", interrupted, 0, "");
  }
  return text;
}

std::string gradebook_json(const Gradebook& book) {
  Json submissions = Json::array();
  for (const Grade& grade : book.grades) {
    submissions.push_back(learner_json(grade));
    submissions.back().update(
        {{"status", to_string(grade.status)},
         {"message", grade.message},
         {"score", grade.score()},
         {"max_score", grade.max_score()},
         {"marks", marks_json(grade.marks)},
         {"seconds", seconds_of(grade, book) > 0 ? Json(seconds_of(grade, book)) : Json()},
         {"wall_seconds", grade.wall_seconds},
         {"files", grade.files},
         {"unused_files", unused_json(grade.unused)},
         {"cases", cases_json(grade.cases)},
         {"checked_cases", cases_json(grade.checked_cases)}});
  }
  Json not_graded = Json::array();
  for (const Submission& submission : book.not_graded) {
    not_graded.push_back(learner_json(submission));
  }
  const Json root{{"format", gradebook_format},
                  {"plugin", book.solution.run.plugin},
                  {"device", book.solution.run.device.name},
                  {"emulated", book.emulated},
                  {"estimated", book.estimated},
                  {"seed", book.solution.run.seed},
                  {"checked", book.checked},
                  {"confinement", book.confinement},
                  {"shard", book.shard},
                  {"shards", book.shards},
                  {"partial", book.partial},
                  {"submissions", submissions},
                  {"not_graded", not_graded},
                  {"unused_files", unused_json(book.nobodys_files)}};
  return root.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string gradebook_junit(const Gradebook& book) {
  std::vector<JunitCase> cases;
  for (const Grade& grade : book.grades) {
    using Outcome = JunitCase::Outcome;
    const bool has_passed = grade.status == GradeStatus::ok;
    const Outcome failure = grade.status == GradeStatus::wrong ? Outcome::failed : Outcome::error;
    cases.push_back({book.solution.run.plugin, grade.name, has_passed ? Outcome::passed : failure,
                     to_string(grade.status), grade.reason(),
                     has_passed ? "" : feedback_text(book, grade), grade.wall_seconds});
  }
  for (const Submission& submission : book.not_graded) {
    cases.push_back({book.solution.run.plugin, submission.name, JunitCase::Outcome::error,
                     "not-graded", interrupted});
  }
  return junit_text("gpuhost grade " + book.solution.run.plugin, cases);
}

// Gradescope shows a test for each mark, and ranks the class by `leaderboard`.
std::string gradescope_json(const Gradebook& book) {
  const Grade& grade = book.grades.at(0);
  Json tests = Json::array();
  for (const Mark& mark : grade.marks) {
    tests.push_back({{"name", mark.variant + ": " + mark.name()},
                     {"score", mark.score},
                     {"max_score", mark.max_score},
                     {"status", mark.is_full() ? "passed" : "failed"},
                     {"output", trim(details_text(book, grade, mark))},
                     {"visibility", "visible"}});
  }
  Json leaderboard = Json::array({{{"name", "Score"}, {"value", grade.score()}}});
  if (seconds_of(grade, book) > 0 && (book.estimated || !book.emulated)) {
    leaderboard.push_back({{"name", book.estimated ? "Estimated time (us)" : "Time (us)"},
                           {"value", std::round(1e8 * seconds_of(grade, book)) / 100},
                           {"order", "asc"}});
  }
  const Json root{{"score", grade.score()},
                  {"execution_time", std::ceil(grade.wall_seconds)},
                  {"output", summary_text(book, grade)},
                  {"output_format", "text"},
                  {"test_output_format", "text"},
                  {"test_name_format", "text"},
                  {"stdout_visibility", "hidden"},  // the teacher's table names the seed
                  {"tests", tests},
                  {"leaderboard", leaderboard}};
  return root.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace gpuhost
