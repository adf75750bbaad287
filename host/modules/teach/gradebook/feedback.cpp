#include "host/modules/teach/gradebook/feedback.hpp"

#include "host/modules/report/content/plain_text.hpp"
#include "host/system/strings.hpp"

#include <gpuhost/report.hpp>
#include <gpuhost/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <regex>

namespace gpuhost {
namespace {

std::string indented(const std::string& text) { return indented_lines(trim(text)); }

std::string cases_text(const std::string& heading, const std::vector<CaseResult>& cases) {
  std::string text = cases.empty() ? "" : "\n" + heading + "\n";
  for (const CaseResult& result : cases) {
    text += fmt::format("  {} ({}): {}", result.variant, result.parameters().to_string(),
                        to_string(result.status));
    if (result.timed()) text += ", " + format_time(result);
    text += "\n";
    bool is_said = result.message.empty();
    for (const Finding& finding : result.findings) {
      is_said = is_said || finding.message.starts_with(result.message);
    }
    if (!is_said) text += indented(result.message);
    for (const Finding& finding : result.findings) text += indented(finding.message);
  }
  return text;
}

std::string unused_text(const std::vector<UnusedFile>& files) {
  constexpr std::size_t most_named = 30;
  std::string text = files.empty() ? "" : "\nNot used:\n";
  for (std::size_t i = 0; i < files.size() && i < most_named; ++i) {
    text += "  " + one_line(files[i].name) + ": " + files[i].reason + "\n";
  }
  if (files.size() > most_named) {
    text += "  and " + format_count(files.size() - most_named) + " more\n";
  }
  return text;
}

// An exercise may name the seed in a message of its own, and --check's random orders come from it.
std::string for_learner(std::string text, const Gradebook& book) {
  const std::uint64_t seed = book.solution.run.seed;
  static const std::regex advice_to_repeat("; `--(host:)?order [0-9]{2,}` repeats it");
  text = std::regex_replace(text, advice_to_repeat, "");
  for (const std::string& number : {std::to_string(seed), format_count(seed)}) {
    for (const std::string lead : {"seed ", "seed=", "seed: "}) {
      text = replace_all(text, lead + number, lead + "(secret)");
    }
    // A short number is more likely to be an index or a size.
    if (seed >= 100'000) text = replace_all(text, number, "(secret)");
  }
  return printable(text);
}

// A kernel that is right but slow, or right by another way, is what --explain can help with.
std::string explanation_for(const Grade& grade, const Mark& mark) {
  const auto found = grade.explanations.find(mark.variant);
  const bool is_about_it = mark.part == Mark::Part::speed || mark.part == Mark::Part::technique;
  const bool is_right = std::ranges::none_of(grade.marks, [&](const Mark& other) {
    return other.variant == mark.variant && other.part == Mark::Part::result && !other.is_full();
  });
  if (!is_about_it || !is_right || mark.is_full() || found == grade.explanations.end()) return "";
  return "\n" + found->second;
}

}  // namespace

std::string summary_text(const Gradebook& book, const Grade& grade) {
  std::string text = fmt::format("Verdict:    {}\nScore:      {} of {}\n", to_string(grade.status),
                                 format_points(grade.score()), format_points(grade.max_score()));
  std::string words;
  if (!grade.message.empty()) words += "Reason:     " + grade.reason() + "\n";
  if (!grade.advice.empty() && grade.status != GradeStatus::ok) {
    words += "Next:       " + grade.advice + "\n";
  }
  words += unused_text(grade.unused);
  if (!grade.log.empty()) words += "\nThe compiler said:\n" + indented(grade.log);
  return printable(fmt::format("Submission: {}\nExercise:   {}\nFiles used: {}\n",
                               one_line(grade.name), book.solution.run.plugin,
                               grade.files.empty() ? "none" : list_of(grade.files))) +
         text + for_learner(words, book);
}

std::string marks_text(const Gradebook& book, const Grade& grade) {
  std::string text;
  std::string variant;
  for (const Mark& mark : grade.marks) {
    if (mark.variant != variant) text += "\n" + (variant = mark.variant) + "\n";
    const std::string points =
        mark.max_score > 0 ? format_points(mark.score) + " of " + format_points(mark.max_score)
                           : "-";
    text +=
        wrapped(for_learner(mark.name() + (mark.remark.empty() ? "" : ": " + mark.remark), book),
                100, fmt::format("  {:>12}  ", points));
  }
  return text;
}

std::string details_text(const Gradebook& book, const Grade& grade, const Mark& mark) {
  std::vector<CaseResult> failed;
  if (mark.part == Mark::Part::result) failed = grade.cases;
  if (mark.part == Mark::Part::check) failed = grade.checked_cases;
  std::erase_if(failed, [&](const CaseResult& result) {
    return mark.is_full() || result.variant != mark.variant || result.status == Status::ok;
  });
  return for_learner(
      mark.remark + "\n" + cases_text("These cases failed:", failed) + explanation_for(grade, mark),
      book);
}

std::string feedback_text(const Gradebook& book, const Grade& grade) {
  if (grade.cases.empty() && grade.checked_cases.empty()) return summary_text(book, grade);
  std::string details = cases_text("Under --check:", grade.checked_cases);
  for (const Mark& mark : grade.marks) {
    const std::string explanation = explanation_for(grade, mark);
    if (!contains(details, explanation)) details += explanation;
  }
  details += cases_text("On " + book.solution.run.device.name + ":", grade.cases);
  return summary_text(book, grade) + marks_text(book, grade) + for_learner(details, book);
}

}  // namespace gpuhost
