// The report of a plugin that has none of its own.
#include "overview_charts.hpp"

#include <gpuhost/occupancy.hpp>
#include <gpuhost/report.hpp>
#include <gpuhost/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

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
  text += format_seconds(best.seconds.median);
  if (!best.launch.entries().empty()) text += " with " + best.launch.to_string();
  if (best.bytes > 0) {
    text += fmt::format(" and moves {} at {}", format_bytes(static_cast<double>(best.bytes)),
                        format_rate(best.bytes_per_second()));
    if (const double fraction = fraction_of_peak(best, device); fraction > 0) {
      text += fmt::format(", {} of the device's {}", format_percent(fraction),
                          best.flops > 0 ? "bandwidth" : "peak");
    }
  }
  if (best.flops > 0) {
    text += ". It computes " + format_flop_rate(best.flops_per_second());
    if (const double fraction = fraction_of_peak_flops(best, device); fraction > 0) {
      text += fmt::format(", {} of the peak", format_percent(fraction));
    }
  }
  return text + ".";
}

// The ladder's table has every rung, so this names only the next, the slowest and the peers.
std::string comparisons(const Cases& ranked, const Cases& cases) {
  const CaseResult& best = *ranked.front();
  std::vector<std::string> ties;
  std::vector<std::string> leads;
  for (const CaseResult* other : ranked) {
    if (other == &best) continue;
    if (are_level(*other, best)) {
      ties.push_back(other->variant);
    } else if (other == ranked[1] || other == ranked.back() || other->kind == VariantKind::peer) {
      leads.push_back(fmt::format("{} as fast as {}", time_ratio(*other, best), other->variant));
    }
  }
  std::string text;
  if (!ties.empty()) {
    text += " It ties with " + list_of(ties) + (best.estimated ? "." : ": the intervals overlap.");
  }
  if (!leads.empty()) text += " It is " + list_of(leads) + ".";
  for (const CaseResult* limit : best_of_each_variant(cases)) {
    if (limit->kind != VariantKind::limit || limit == &best) continue;
    text += fmt::format(" It takes {} the time of the limit, {}.", time_ratio(best, *limit),
                        limit->variant);
  }
  return text;
}

std::string longest_kernel(const CaseResult& result, const DeviceInfo& device) {
  if (result.kernels.empty()) return "";
  const KernelRecord& kernel =
      *std::ranges::max_element(result.kernels, {}, &KernelRecord::seconds);
  const Occupancy fill = occupancy(device, kernel);
  if (fill.blocks == 0 || kernel.registers == 0) return "";
  return fmt::format(
      " Its {}kernel runs {} of {} with {} each. A multiprocessor holds {} of it, an occupancy of "
      "{}{}.",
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
                         (are_level(worst, *best)
                              ? "the other launches are within the noise of that."
                              : fmt::format("with {} it takes {} as long.",
                                            worst.launch.to_string(), time_ratio(worst, *best))));
  }
  return list;
}

Table winners(const std::vector<Cases>& problems, const std::string& basis) {
  Table table{"The fastest variant for each problem" + (basis.empty() ? "" : ". " + basis),
              {"problem", "fastest", basis.empty() ? "median" : "time", "next", "lead"}};
  for (const Cases& cases : problems) {
    const Cases ranked = ranking(cases);
    const CaseResult& best = *ranked[0];
    table.rows.push_back(
        {best.problem.to_string(), best.variant, format_seconds(best.seconds.median)});
    if (ranked.size() == 1) continue;
    const CaseResult& next = *ranked[1];
    table.rows.back().push_back(next.variant);
    table.rows.back().push_back(are_level(next, best) ? "a tie" : time_ratio(next, best));
  }
  return table;
}

}  // namespace

void Report::add_overview(const std::vector<Column>& own_columns) {
  if (timed().empty()) return;
  const Cases largest = rankable(largest_problem());
  const auto is_only_emulated = [](const CaseResult* result) { return !result->rankable(); };
  if (largest.empty() ||
      (device().backend == "cpu" && std::ranges::any_of(timed(), is_only_emulated))) {
    section("Overview")
        .paragraph(
            "Emulated times say nothing about a GPU, so the variants are not ranked. With nvcc, "
            "the simulator estimates the time of each kernel, and needs no GPU either.");
    return;
  }

  const Cases ranked = ranking(largest);
  Section& overview = section("Overview");
  const std::string lead = basis(largest);
  overview.paragraph((lead.empty() ? "" : lead + " ") + headline(ranked, device()) +
                     comparisons(ranked, largest) + longest_kernel(*ranked.front(), device()));
  const bool has_ladder = ladder(largest).size() > 1;
  if (has_ladder) overview.add(ladder_chart(largest));
  if (has_ladder || !own_columns.empty()) overview.add(ladder_table(largest, own_columns));
  if (List launches = launch_findings(largest); !launches.items.empty()) {
    overview.add(std::move(launches));
  }
  const std::vector<Chart> sweeps = sweep_charts(*this, largest);
  for (const Chart& chart : sweeps) overview.add(chart);
  if (!has_ladder && sweeps.empty() && ranked.front()->seconds.samples.size() > 1) {
    overview.add(sample_chart(*ranked.front()));
  }

  std::vector<Cases> problems = timed_by_problem();
  for (Cases& cases : problems) cases = rankable(cases);
  std::erase(problems, Cases{});
  if (problems.size() == 1 || !has_ladder) return;
  if (problems.size() > most_rows_in_overview) {
    section("Each problem", Section::Rank::detail).add(winners(problems, basis(timed())));
    return;
  }
  if (ranked.size() > 1) overview.add(winners(problems, basis(timed())));
  for (const Cases& cases : problems) {
    if (cases == largest) continue;
    section("Each problem", Section::Rank::detail).add(ladder_table(cases, own_columns));
  }
}

}  // namespace gpuhost
