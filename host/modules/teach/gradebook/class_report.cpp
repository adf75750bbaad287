#include "host/modules/teach/gradebook/class_report.hpp"

#include "host/modules/report/content/cases.hpp"
#include "host/modules/report/content/plain_text.hpp"
#include "host/modules/teach/gradebook/gradebook_text.hpp"
#include "host/system/strings.hpp"

#include <fmt/core.h>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <numeric>

namespace gpuhost {
namespace {

constexpr std::size_t most_failures_shown = 10;
constexpr std::size_t most_learners_named = 4;

Section spread_of_marks(const Gradebook& book) {
  std::vector<double> scores;
  scores.reserve(book.grades.size());
  for (const Grade& grade : book.grades) scores.push_back(grade.score());
  std::ranges::sort(scores);
  const std::size_t count = scores.size();
  Section section{"The spread of the marks"};
  section.paragraph(fmt::format(
      "Of {} points, the median is {} and the mean is {}. The lowest is {} and the highest is {}.",
      format_points(book.max_score),
      format_points((scores[(count - 1) / 2] + scores[count / 2]) / 2),
      format_points(std::accumulate(scores.begin(), scores.end(), 0.0) / count),
      format_points(scores.front()), format_points(scores.back())));
  if (book.max_score == 0) return section;

  Chart chart{.kind = Chart::Kind::bars,
              .title = "Learners by their share of the points",
              .x = {"Score", "%"},
              .y = {"Learners"},
              .series = {{"learners"}}};
  for (int tenth = 0; tenth <= 10; ++tenth) {
    chart.categories.push_back(tenth == 10 ? "100"
                                           : fmt::format("{}-{}", 10 * tenth, 10 * tenth + 9));
    chart.series[0].points.push_back({static_cast<double>(tenth), 0});
  }
  for (const double score : scores) {
    ++chart.series[0].points.at(static_cast<std::size_t>(10 * score / book.max_score + 1e-9)).y;
  }
  return section.add(chart);
}

// Two messages stand for one mistake if they differ only in their numbers and their file.
std::string gist_of(const std::string& message) {
  std::string gist;
  const std::size_t error = message.find("error");
  for (const char c : message.substr(error == std::string::npos ? 0 : error)) {
    if (c == '(' || c == ';') break;
    if (is_letter(c)) gist += c;
  }
  return gist;
}

// The first of each variant, by what sets it apart from other failures.
std::map<std::string, std::string> failures_of(const Grade& grade) {
  std::map<std::string, std::string> failures;
  for (const auto* cases : {&grade.cases, &grade.checked_cases}) {
    std::set<std::string> variants;
    for (const CaseResult& result : *cases) {
      const auto finding = std::ranges::find(result.findings, true, &Finding::is_failure);
      const bool is_finding = finding != result.findings.end();
      if (!has_failed(result) || (cases != &grade.cases && !is_finding)) continue;
      if (!variants.insert(result.variant).second) continue;
      const std::string line = first_line(result.message);
      failures.emplace(result.variant + " " + (is_finding ? finding->kind : gist_of(line)),
                       result.variant + ": " + line);
    }
  }
  if (failures.empty() && grade.status != GradeStatus::ok) {
    const bool is_told_by_status =
        grade.status == GradeStatus::missing || grade.status == GradeStatus::ambiguous;
    failures.emplace(is_told_by_status ? to_string(grade.status) : gist_of(grade.reason()),
                     to_string(grade.status) + ": " + grade.reason());
  }
  return failures;
}

Section commonest_failures(const Gradebook& book) {
  struct Failure {
    std::string example;
    std::vector<std::string> learners;
  };
  std::map<std::string, Failure> by_gist;
  for (const Grade& grade : book.grades) {
    for (const auto& [gist, example] : failures_of(grade)) {
      by_gist.try_emplace(gist, Failure{example}).first->second.learners.push_back(grade.name);
    }
  }
  std::vector<Failure> failures;
  failures.reserve(by_gist.size());
  for (const auto& one : by_gist) failures.push_back(one.second);
  std::ranges::stable_sort(failures, std::greater{},
                           [](const Failure& f) { return f.learners.size(); });
  failures.resize(std::min(failures.size(), most_failures_shown));

  Section section{"The commonest failures"};
  if (failures.empty()) return section.paragraph("No submission failed.");
  Table table{
      "Messages that differ only in their numbers count as one. The first learner's is shown.",
      {"Learners", "Failure", "Who"}};
  for (const auto& [example, learners] : failures) {
    table.rows.push_back(
        {format_count(learners.size()), example, some_of(learners, most_learners_named)});
  }
  return section.add(table);
}

// Every grade has the same parts in the same order.
Section where_points_went(const Gradebook& book) {
  Table table{"", {"Variant", "Part", "Points", "Mean", "Learners with all of them"}};
  for (std::size_t i = 0; i < book.grades[0].marks.size(); ++i) {
    const Mark& part = book.grades[0].marks[i];
    if (part.max_score == 0) {
      table.rows.push_back({part.variant, part.name() + " (unchecked)"});
      continue;
    }
    double sum = 0;
    std::size_t full = 0;
    for (const Grade& grade : book.grades) {
      sum += grade.marks[i].score;
      full += grade.marks[i].is_full();
    }
    table.rows.push_back({part.variant, part.name(), format_points(part.max_score),
                          format_points(sum / book.grades.size()), format_count(full)});
  }
  return {.heading = "Each part", .blocks = {table}};
}

}  // namespace

Article class_report(const Gradebook& book) {
  const RunInfo& run = book.solution.run;
  Article article{.title = "The class's work on " + run.plugin, .byline = verdicts_text(book)};
  if (book.partial) {
    article.caveats.emplace_back("Grading was interrupted, so this is a part of the class.");
  }
  if (book.shards > 1) {
    article.caveats.push_back(
        fmt::format("This is shard {}/{} of the class.", book.shard, book.shards));
  }
  if (!book.grades.empty()) {
    article.sections = {spread_of_marks(book), commonest_failures(book), where_points_went(book)};
  }
  article.facts = {{"Device", device_with_role(run.device)},
                   {"Seed", std::to_string(run.seed)},
                   {"Under --check", book.checked ? "yes" : "no"},
                   {"Confinement", book.confinement},
                   {"Version", "gpuhost " + run.gpuhost_version}};
  article.cases_heading = "Submissions";
  article.cases.header = {"Submission", "Verdict", "Score", "Reason"};
  for (const Grade& grade : book.grades) {
    article.cases.rows.push_back({grade.name + (grade.late ? " (late)" : ""),
                                  to_string(grade.status), format_points(grade.score()),
                                  grade.reason()});
  }
  for (const Submission& one : book.not_graded) {
    article.cases.rows.push_back({one.name, "not-graded"});
  }
  return article;
}

}  // namespace gpuhost
