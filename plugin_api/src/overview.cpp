// The report of a plugin that has none of its own.
#include "overview_charts.hpp"

#include <gpuhost/occupancy.hpp>
#include <gpuhost/report.hpp>
#include <gpuhost/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace gpuhost {
namespace {

using Cases = Report::Cases;

constexpr std::size_t most_rows_in_overview = 12;

// Fastest first. A limit does not solve the problem, so it is ranked only where it is alone.
Cases ranking(const Cases& cases) {
  Cases best = best_of_each_variant(cases);
  const auto is_limit = [](const CaseResult* c) { return c->kind == VariantKind::limit; };
  if (!std::ranges::all_of(best, is_limit)) std::erase_if(best, is_limit);
  return fastest_first(best);
}

std::string time_ratio(const CaseResult& a, const CaseResult& b) {
  return format_ratio(a.seconds.median / b.seconds.median);
}

std::string headline(const Cases& ranked, const DeviceInfo& device) {
  const CaseResult& best = *ranked.front();
  std::string text = best.problem.entries().empty() ? "" : "At " + best.problem.to_string() + ", ";
  text += best.variant + (ranked.size() > 1 ? " is the fastest: it takes " : " takes ");
  text += format_time(best);
  if (!best.launch.entries().empty()) text += " with " + best.launch.to_string();
  if (best.bytes > 0 && !best.emulated) {
    text += fmt::format(" and moves {} at {}", format_bytes(static_cast<double>(best.bytes)),
                        format_rate(best.bytes_per_second()));
    if (const double fraction = fraction_of_peak(best, device); fraction > 0) {
      text += fmt::format(", {} of the device's peak", format_percent(fraction));
    }
  }
  return text + ".";
}

std::string comparisons(const Cases& ranked, const Cases& cases) {
  const CaseResult& best = *ranked.front();
  std::vector<std::string> ties;
  std::vector<std::string> leads;
  for (const CaseResult* other : ranked) {
    if (other == &best) continue;
    if (other->seconds.overlaps(best.seconds)) {
      ties.push_back(other->variant);
    } else {
      leads.push_back(fmt::format("{} as fast as {}{}", time_ratio(*other, best), other->variant,
                                  other->emulated ? " (emulated)" : ""));
    }
  }
  std::string text;
  if (!ties.empty()) text += " It ties with " + list_of(ties) + ": the intervals overlap.";
  if (!leads.empty()) text += " It is " + list_of(leads) + ".";
  for (const CaseResult* limit : best_of_each_variant(cases)) {
    if (limit->kind != VariantKind::limit || limit == &best || limit->emulated) continue;
    text += fmt::format(" It takes {} the time of the limit, {}.", time_ratio(best, *limit),
                        limit->variant);
  }
  return text;
}

std::string longest_kernel(const CaseResult& result, const DeviceInfo& device) {
  if (result.emulated || result.kernels.empty()) return "";
  const KernelRecord& kernel =
      *std::ranges::max_element(result.kernels, {}, &KernelRecord::seconds);
  const Occupancy fill = occupancy(device, kernel);
  if (fill.blocks == 0 || kernel.registers == 0) return "";
  return fmt::format(
      " Its {}kernel runs {} of {} with {} each. A multiprocessor holds {} of it, {} of the "
      "most{}.",
      result.kernels.size() > 1 ? "longest " : "", count_of(kernel.blocks(), "block"),
      count_of(kernel.threads_per_block(), "thread"), count_of(kernel.registers, "register"),
      count_of(fill.warps, "warp"), format_percent(fill.fraction),
      fill.fraction < 1 ? ", limited by " + fill.limited_by : "");
}

List launch_findings(const Cases& cases) {
  List list;
  for (const CaseResult* best : best_of_each_variant(cases)) {
    const Cases own = of_variant(cases, best->variant);
    if (own.size() < 2) continue;
    const CaseResult& worst =
        **std::ranges::max_element(own, {}, [](const CaseResult* c) { return c->seconds.median; });
    list.items.push_back(fmt::format("{} is best with {}, at {}; ", best->variant,
                                     best->launch.to_string(), format_time(*best)) +
                         (worst.seconds.overlaps(best->seconds)
                              ? "no other launch is slower beyond the noise."
                              : fmt::format("with {} it takes {} as long.",
                                            worst.launch.to_string(), time_ratio(worst, *best))));
  }
  return list;
}

Table winners(const std::vector<Cases>& problems) {
  Table table{"The fastest variant for each problem",
              {"problem", "fastest", "median", "next", "lead"}};
  for (const Cases& cases : problems) {
    const Cases ranked = ranking(cases);
    const CaseResult& best = *ranked[0];
    table.rows.push_back({best.problem.to_string(), best.variant, format_time(best)});
    if (ranked.size() == 1) continue;
    const CaseResult& next = *ranked[1];
    table.rows.back().push_back(next.variant + (next.emulated ? " (emulated)" : ""));
    table.rows.back().push_back(next.seconds.overlaps(best.seconds) ? "a tie"
                                                                    : time_ratio(next, best));
  }
  return table;
}

}  // namespace

void Report::add_overview() {
  const std::vector<Cases> problems = timed_by_problem();
  if (problems.empty()) return;

  // Sweeps mostly ascend, and the largest problem says the most about a kernel.
  const Cases& last = problems.back();
  const Cases ranked = ranking(last);
  Section& overview = section("Overview");
  overview.paragraph(headline(ranked, device()) + comparisons(ranked, last) +
                     longest_kernel(*ranked.front(), device()));
  if (List launches = launch_findings(last); !launches.items.empty()) {
    overview.add(std::move(launches));
  }
  for (Chart& chart : overview_charts(timed(), last)) overview.add(std::move(chart));

  if (problems.size() == 1 || ranked.size() == 1) return;
  if (problems.size() <= most_rows_in_overview) {
    overview.add(winners(problems));
  } else {
    section("Each problem", Section::Rank::detail).add(winners(problems));
  }
}

}  // namespace gpuhost
