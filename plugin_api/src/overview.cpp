// The report of a plugin that has none of its own.
#include <gpuhost/occupancy.hpp>
#include <gpuhost/report.hpp>
#include <gpuhost/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace gpuhost {
namespace {

using Cases = Report::Cases;
using ParameterGroup = Parameters CaseResult::*;

constexpr std::size_t most_rows_in_overview = 12;

// The fastest case of each variant, in the sweep's order.
Cases best_of_each_variant(const Cases& cases) {
  Cases best;
  for (const CaseResult* result : cases) {
    const auto same = std::ranges::find(best, result->variant, &CaseResult::variant);
    if (same == best.end()) {
      best.push_back(result);
    } else if (result->seconds.median < (*same)->seconds.median) {
      *same = result;
    }
  }
  return best;
}

// Fastest first. A limit does not solve the problem, so it is ranked only where it is alone.
Cases ranking(const Cases& cases) {
  Cases best = best_of_each_variant(cases);
  const auto is_limit = [](const CaseResult* c) { return c->kind == VariantKind::limit; };
  if (!std::ranges::all_of(best, is_limit)) std::erase_if(best, is_limit);
  std::multimap<double, const CaseResult*> by_time;
  for (const CaseResult* result : best) by_time.emplace(result->seconds.median, result);
  best.clear();
  for (const auto& entry : by_time) best.push_back(entry.second);
  return best;
}

std::string labelled_time(const CaseResult& result) {
  return format_seconds(result.seconds.median) + (result.emulated ? " (emulated)" : "");
}

std::string time_ratio(const CaseResult& a, const CaseResult& b) {
  return format_ratio(a.seconds.median / b.seconds.median);
}

std::string headline(const Cases& ranked, const DeviceInfo& device) {
  const CaseResult& best = *ranked.front();
  std::string text = best.problem.entries().empty() ? "" : "At " + best.problem.to_string() + ", ";
  text += best.variant + (ranked.size() > 1 ? " is the fastest: it takes " : " takes ");
  text += labelled_time(best);
  if (!best.launch.entries().empty()) text += " with " + best.launch.to_string();
  if (best.bytes > 0 && !best.emulated) {
    text += fmt::format(" and moves {} at {}", format_bytes(static_cast<double>(best.bytes)),
                        format_rate(best.bytes_per_second()));
    if (!best.on_host && device.peak_bytes_per_second > 0) {
      text += fmt::format(", {} of the device's peak",
                          format_percent(best.bytes_per_second() / device.peak_bytes_per_second));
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
                                     best->launch.to_string(), labelled_time(*best)) +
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
    table.rows.push_back({best.problem.to_string(), best.variant, labelled_time(best)});
    if (ranked.size() == 1) continue;
    const CaseResult& next = *ranked[1];
    table.rows.back().push_back(next.variant + (next.emulated ? " (emulated)" : ""));
    table.rows.back().push_back(next.seconds.overlaps(best.seconds) ? "a tie"
                                                                    : time_ratio(next, best));
  }
  return table;
}

bool is_number(const Parameters& parameters, const std::string& name) {
  return parameters.has(name) && parameters.value(name).type() != Value::Type::text;
}

// The numeric parameter that takes the most values; empty if none takes two.
std::string most_swept(const Cases& cases, ParameterGroup group) {
  std::map<std::string, std::map<double, bool>> seen;
  for (const CaseResult* result : cases) {
    for (const auto& [name, value] : (result->*group).entries()) {
      if (value.type() != Value::Type::text) seen[name][value.number()] = true;
    }
  }
  std::string widest;
  std::size_t most = 1;
  for (const auto& [name, values] : seen) {
    if (values.size() <= most) continue;
    widest = name;
    most = values.size();
  }
  return widest;
}

bool spans_decades(const Chart& chart, double Point::*coordinate, double factor) {
  std::vector<double> values;
  for (const Series& series : chart.series) {
    for (const Point& point : series.points) values.push_back(point.*coordinate);
  }
  if (values.empty()) return false;
  const auto [least, most] = std::ranges::minmax(values);
  return least > 0 && most / least >= factor;
}

Chart time_chart(Chart::Kind kind, std::string title, std::string x, const DeviceInfo& device) {
  return {
      kind, std::move(title), {std::move(x)}, {device.emulated ? "emulated time" : "time", "s"}};
}

// A level that is far from them all would flatten the curves.
bool is_near_a_curve(const Chart& chart, const Level& level) {
  return std::ranges::any_of(chart.series, [&level](const Series& series) {
    return std::ranges::any_of(series.points, [&level](const Point& point) {
      return level.y < 10 * point.y && point.y < 10 * level.y;
    });
  });
}

// A line for each variant, through its best case at each value of the parameter.
Chart sweep_chart(const Cases& cases, ParameterGroup group, const std::string& name,
                  const DeviceInfo& device) {
  Chart chart = time_chart(Chart::Kind::lines, "Best median time by " + name, name, device);
  for (const CaseResult* variant : best_of_each_variant(cases)) {
    std::map<double, Cases> at;
    for (const CaseResult* result : of_variant(cases, variant->variant)) {
      if (is_number(result->*group, name)) at[(result->*group).number(name)].push_back(result);
    }
    if (at.empty()) {
      if (!variant->on_host) chart.levels.push_back({variant->variant, variant->seconds.median});
      continue;
    }
    Series& series = chart.series.emplace_back(Series{variant->variant});
    for (const auto& [x, here] : at) series.points.push_back(time_point(x, *fastest(here)));
  }
  chart.x.logarithmic = spans_decades(chart, &Point::x, 10);
  chart.y.logarithmic = spans_decades(chart, &Point::y, 20);
  std::erase_if(chart.levels,
                [&chart](const Level& level) { return !is_near_a_curve(chart, level); });
  return chart;
}

// The cases whose problem differs from `model` in nothing but the parameter `name`.
Cases along(const Cases& cases, Parameters model, const std::string& name) {
  Cases line;
  for (const CaseResult* result : cases) {
    if (!result->problem.has(name)) continue;
    model.set(name, result->problem.value(name));
    if (result->problem == model) line.push_back(result);
  }
  return line;
}

Chart variant_chart(const Cases& cases, const DeviceInfo& device) {
  Chart chart = time_chart(Chart::Kind::bars, "Median time of each variant", "variant", device);
  Series& series = chart.series.emplace_back(Series{"median"});
  for (const CaseResult* best : best_of_each_variant(cases)) {
    series.points.push_back(time_point(static_cast<double>(chart.categories.size()), *best));
    chart.categories.push_back(best->variant);
  }
  chart.y.logarithmic = spans_decades(chart, &Point::y, 20);
  return chart;
}

// With one case there is nothing to compare, but drift and outliers are worth seeing.
Chart sample_chart(const CaseResult& result, const DeviceInfo& device) {
  Chart chart = time_chart(Chart::Kind::lines, "Time of each sample", "sample", device);
  Series& series = chart.series.emplace_back(Series{result.variant});
  for (const double seconds : result.seconds.samples) {
    series.points.push_back({static_cast<double>(series.points.size() + 1), seconds});
  }
  chart.levels.push_back({"median", result.seconds.median});
  chart.y.logarithmic = spans_decades(chart, &Point::y, 20);
  return chart;
}

std::vector<Chart> overview_charts(const std::vector<Cases>& problems, const DeviceInfo& device) {
  const Cases& last = problems.back();
  Cases all;
  for (const Cases& cases : problems) all.insert(all.end(), cases.begin(), cases.end());

  std::vector<Chart> charts;
  if (const std::string name = most_swept(all, &CaseResult::problem); !name.empty()) {
    const Cases line = along(all, last.front()->problem, name);
    charts.push_back(sweep_chart(line, &CaseResult::problem, name, device));
  }
  if (const std::string name = most_swept(last, &CaseResult::launch); !name.empty()) {
    charts.push_back(sweep_chart(last, &CaseResult::launch, name, device));
    if (problems.size() > 1) charts.back().title += ", at " + last.front()->problem.to_string();
  }
  if (!charts.empty()) return charts;
  if (best_of_each_variant(last).size() > 1) return {variant_chart(last, device)};
  if (last.front()->seconds.samples.size() > 1) return {sample_chart(*last.front(), device)};
  return {};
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
  for (Chart& chart : overview_charts(problems, device())) overview.add(std::move(chart));

  if (problems.size() == 1 || ranked.size() == 1) return;
  if (problems.size() <= most_rows_in_overview) {
    overview.add(winners(problems));
  } else {
    section("Each problem", Section::Rank::detail).add(winners(problems));
  }
}

}  // namespace gpuhost
