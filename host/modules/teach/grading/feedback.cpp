#include "host/modules/teach/grading/feedback.hpp"

#include "host/modules/report/content/plain_text.hpp"
#include "host/system/strings.hpp"

#include <gpuhost/report.hpp>
#include <gpuhost/text.hpp>

#include <fmt/core.h>

namespace gpuhost {
namespace {

std::string indented(const std::string& text) {
  return "    " + replace_all(trim(text), "\n", "\n    ") + "\n";
}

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

// An exercise may name the seed in a message of its own.
std::string without_seed(std::string text, std::uint64_t seed) {
  for (const std::string& number : {std::to_string(seed), format_count(seed)}) {
    for (const std::string lead : {"seed ", "seed=", "seed: "}) {
      text = replace_all(text, lead + number, lead + "(secret)");
    }
    // A short number is more likely to be an index or a size.
    if (seed >= 100'000) text = replace_all(text, number, "(secret)");
  }
  return text;
}

}  // namespace

std::string feedback_text(const Gradebook& book, const Grade& grade) {
  std::string text;
  if (!grade.message.empty()) text += "Reason:     " + grade.reason() + "\n";
  if (!grade.advice.empty() && grade.status != GradeStatus::ok) {
    text += "Next:       " + grade.advice + "\n";
  }
  text += unused_text(grade.unused);
  if (!grade.log.empty()) text += "\nThe compiler said:\n" + indented(grade.log);
  text += cases_text("On " + book.run.device.name + ":", grade.cases);
  text += cases_text("Under --check:", grade.checked_cases);
  return printable(fmt::format("Submission: {}\nExercise:   {}\nFiles used: {}\nVerdict:    {}\n{}",
                               one_line(grade.name), book.run.plugin,
                               grade.files.empty() ? "none" : list_of(grade.files),
                               to_string(grade.status), without_seed(text, book.run.seed)));
}

}  // namespace gpuhost
