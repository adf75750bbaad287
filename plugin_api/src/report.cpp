#include <gpuhost/report.hpp>

#include <algorithm>
#include <map>

namespace gpuhost {

Section& Section::add(Block block) {
  blocks.push_back(std::move(block));
  return *this;
}

Section& Section::paragraph(std::string text) { return add(Paragraph{std::move(text)}); }

std::vector<Report::Cases> Report::timed_by_problem() const {
  std::vector<Cases> groups;
  std::map<std::string, std::size_t> group_of;
  for (const CaseResult& result : results_) {
    if (!result.timed()) continue;
    const auto [place, is_new] = group_of.emplace(result.problem.to_string(), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(&result);
  }
  return groups;
}

Section& Report::section(const std::string& heading, Section::Rank rank) {
  auto& sections = document_.sections;
  const auto found = std::ranges::find(sections, heading, &Section::heading);
  return found != sections.end() ? *found : sections.emplace_back(Section{heading, rank, {}});
}

Report::Cases of_variant(const Report::Cases& cases, std::string_view variant) {
  Report::Cases chosen = cases;
  std::erase_if(chosen, [&](const CaseResult* result) { return result->variant != variant; });
  return chosen;
}

const CaseResult* fastest(const Report::Cases& cases) {
  if (cases.empty()) return nullptr;
  return std::ranges::min(cases, {}, [](const CaseResult* c) { return c->seconds.median; });
}

Point time_point(double x, const CaseResult& result) {
  return {x, result.seconds.median, result.seconds.low, result.seconds.high};
}

}  // namespace gpuhost
