#include "host/modules/teach/marks/grade.hpp"

#include "host/modules/report/content/plain_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace gpuhost {

std::string to_string(GradeStatus status) {
  constexpr std::array names{"ok",      "wrong",     "fault",       "timeout",
                             "missing", "ambiguous", "build-failed"};
  return names.at(static_cast<std::size_t>(status));
}

void Judgement::fail(GradeStatus new_status, const std::string& new_message) {
  if (status != GradeStatus::ok) return;
  status = new_status;
  message = new_message;
}

double Judgement::seconds() const {
  double sum = 0;
  for (const CaseResult& result : cases) sum += result.seconds.median;
  return status == GradeStatus::ok ? sum : 0;
}

std::string Judgement::reason() const { return first_line(message); }

std::string to_string(Mark::Part part) {
  constexpr std::array names{"result", "check", "technique", "speed"};
  return names.at(static_cast<std::size_t>(part));
}

std::string Mark::name() const {
  return part == Part::technique ? technique : part == Part::check ? "--check" : to_string(part);
}

double rounded_points(double points) { return std::round(100 * points) / 100; }

std::string format_points(double points) { return fmt::format("{:.10g}", rounded_points(points)); }

double Grade::score() const {
  double sum = 0;
  for (const Mark& mark : marks) sum += mark.score;
  return rounded_points(sum);
}

double Grade::max_score() const {
  double sum = 0;
  for (const Mark& mark : marks) sum += mark.max_score;
  return rounded_points(sum);
}

std::vector<std::string> Solution::variants() const {
  std::vector<std::string> names;
  for (const auto* list : {&cases, &checked_cases}) {
    for (const CaseResult& result : *list) {
      if (std::ranges::count(names, result.variant) == 0) names.push_back(result.variant);
    }
  }
  return names;
}

const CaseResult* Solution::speed_case(const std::string& variant) const {
  const CaseResult* largest = nullptr;
  for (const CaseResult& result : cases) {
    if (result.variant != variant || !result.rankable()) continue;
    if (largest == nullptr || result.bytes >= largest->bytes) largest = &result;
  }
  return largest;
}

const CaseResult* find_twin(const std::vector<CaseResult>& cases, const CaseResult& like) {
  const auto found = std::ranges::find_if(cases, [&](const CaseResult& one) {
    return one.variant == like.variant && one.problem == like.problem && one.launch == like.launch;
  });
  return found != cases.end() ? &*found : nullptr;
}

}  // namespace gpuhost
