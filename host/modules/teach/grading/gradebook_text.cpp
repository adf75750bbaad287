#include "host/modules/teach/grading/gradebook_text.hpp"

#include "host/modules/report/content/plain_text.hpp"
#include "host/modules/report/content/tables.hpp"
#include "host/modules/report/files/junit.hpp"
#include "host/modules/teach/grading/feedback.hpp"
#include "host/system/strings.hpp"

#include <fmt/core.h>
#include <gpuhost/support/results_json.hpp>
#include <gpuhost/text.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>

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

std::string summary_of(const Gradebook& book) {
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

}  // namespace

std::string gradebook_table(const Gradebook& book) {
  Table table{"",
              {"submission", "verdict",
               book.estimated  ? "time (estimated)"
               : book.emulated ? "time (emulated)"
                               : "time",
               "reason"}};
  for (const Grade& grade : book.grades) {
    const std::string time = grade.seconds() > 0 ? format_seconds(grade.seconds()) : "";
    table.rows.push_back({grade.name + (grade.late ? " (late)" : ""), to_string(grade.status), time,
                          short_reason_of(grade)});
  }
  if (book.grades.empty()) return summary_of(book) + "\n";
  return fmt::format("{} on {}, seed {}{}\n\n{}\n{}\n", one_line(book.run.plugin),
                     one_line(book.run.device.name), book.run.seed,
                     book.checked ? "" : ", without --check", table_text(table), summary_of(book));
}

std::string gradebook_csv(const Gradebook& book) {
  std::string text = fmt::format("name,status,message,seconds,emulated{},id,late\n",
                                 book.estimated ? ",estimated" : "");
  const auto add_row = [&](const Submission& who, const std::string& status,
                           const std::string& message, double seconds) {
    text += fmt::format("{},{},{},{},{}{},{},{}\n", csv_text(printable(who.name)), status,
                        csv_text(message), seconds > 0 ? fmt::format("{:.6g}", seconds) : "",
                        book.emulated, book.estimated ? ",true" : "", csv_text(printable(who.id)),
                        who.late);
  };
  for (const Grade& grade : book.grades) {
    add_row(grade, to_string(grade.status), grade.reason(), grade.seconds());
  }
  for (const Submission& submission : book.not_graded) {
    add_row(submission, "not-graded", interrupted, 0);
  }
  return text;
}

std::string gradebook_json(const Gradebook& book) {
  Json submissions = Json::array();
  for (const Grade& grade : book.grades) {
    submissions.push_back(learner_json(grade));
    submissions.back().update({{"status", to_string(grade.status)},
                               {"message", grade.message},
                               {"seconds", grade.seconds() > 0 ? Json(grade.seconds()) : Json()},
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
                  {"plugin", book.run.plugin},
                  {"device", book.run.device.name},
                  {"emulated", book.emulated},
                  {"estimated", book.estimated},
                  {"seed", book.run.seed},
                  {"checked", book.checked},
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
    cases.push_back({book.run.plugin, grade.name, has_passed ? Outcome::passed : failure,
                     to_string(grade.status), grade.reason(),
                     has_passed ? "" : feedback_text(book, grade), grade.wall_seconds});
  }
  for (const Submission& submission : book.not_graded) {
    cases.push_back(
        {book.run.plugin, submission.name, JunitCase::Outcome::error, "not-graded", interrupted});
  }
  return junit_text("gpuhost grade " + book.run.plugin, cases);
}

}  // namespace gpuhost
