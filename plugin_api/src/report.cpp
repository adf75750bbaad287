#include <gpuhost/report.hpp>

#include <gpuhost/text.hpp>

#include <algorithm>
#include <map>

namespace gpuhost {
namespace {

double median_of(const CaseResult* result) { return result->seconds.median; }

bool has_won(const CaseResult* result) { return result->trial && result->trial->is_fastest; }

double fraction_of(double rate, double peak, const CaseResult& result, const DeviceInfo& device) {
  const bool has_peak = peak > 0 && result.device == device.name;
  return has_peak && result.rankable() && !result.on_host ? rate / peak : 0;
}

}  // namespace

Section& Section::add(Block block) {
  blocks.push_back(std::move(block));
  return *this;
}

Section& Section::paragraph(std::string text) { return add(Paragraph{std::move(text)}); }

Section& Section::answer(std::string text) {
  return add(Paragraph{.text = std::move(text), .is_answer = true});
}

Section& Section::answer(List list) {
  list.is_answer = true;
  return add(std::move(list));
}

Report::Cases Report::timed() const {
  Cases cases;
  for (const CaseResult& result : results_) {
    if (result.timed() && !(result.trial && result.trial->is_set_aside)) cases.push_back(&result);
  }
  return cases;
}

std::vector<Report::Cases> Report::timed_by_problem() const {
  std::vector<Cases> groups;
  std::map<std::string, std::size_t> group_of;
  for (const CaseResult* result : timed()) {
    const auto [place, is_new] = group_of.emplace(result->problem.to_string(), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(result);
  }
  return groups;
}

std::string Report::basis(const Cases& cases) const {
  if (std::ranges::none_of(cases, &CaseResult::estimated)) return "";
  if (std::ranges::none_of(cases, &CaseResult::on_host)) {
    return "Times are estimated for " + with_article(device()) + ".";
  }
  return "The kernels' times are estimated for " + with_article(device()) +
         " and the host's are measured, so a ratio between them mixes the two.";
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

Report::Cases rankable(Report::Cases cases) {
  std::erase_if(cases, [](const CaseResult* result) { return !result->rankable(); });
  return cases;
}

Report::Cases along(const Report::Cases& cases, Parameters problem, std::string_view parameter) {
  Report::Cases line;
  for (const CaseResult* result : cases) {
    if (!result->problem.has(parameter)) continue;
    problem.set(parameter, result->problem.value(parameter));
    if (result->problem == problem) line.push_back(result);
  }
  return line;
}

bool are_level(const CaseResult& a, const CaseResult& b) {
  if (!a.estimated || !b.estimated) return a.seconds.overlaps(b.seconds);
  return std::max(a.seconds.median, b.seconds.median) <=
         1.03 * std::min(a.seconds.median, b.seconds.median);
}

const CaseResult* fastest(const Report::Cases& cases) {
  return cases.empty() ? nullptr : std::ranges::min(cases, {}, median_of);
}

Report::Cases fastest_first(Report::Cases cases) {
  std::ranges::stable_sort(cases, {}, median_of);
  return cases;
}

Report::Cases best_of_each_variant(const Report::Cases& cases) {
  Report::Cases best;
  for (const CaseResult* result : cases) {
    const auto same = std::ranges::find(best, result->variant, &CaseResult::variant);
    if (same == best.end()) {
      best.push_back(result);
    } else if (result->problem == (*same)->problem && has_won(result) != has_won(*same)) {
      if (has_won(result)) *same = result;
    } else if (median_of(result) < median_of(*same)) {
      *same = result;
    }
  }
  return best;
}

std::string format_time(const CaseResult& result) {
  return format_seconds(result.seconds.median) + (result.estimated  ? " (estimated)"
                                                  : result.emulated ? " (emulated)"
                                                                    : "");
}

double fraction_of_peak(const CaseResult& result, const DeviceInfo& device) {
  return fraction_of(result.bytes_per_second(), device.peak_bytes_per_second, result, device);
}

double fraction_of_peak_flops(const CaseResult& result, const DeviceInfo& device) {
  const double peak = peak_flops_per_second(device, result.arithmetic);
  return fraction_of(result.flops_per_second(), peak, result, device);
}

}  // namespace gpuhost
