#include "overview_charts.hpp"

#include <gpuhost/charts.hpp>

#include <algorithm>
#include <map>
#include <set>

namespace gpuhost {
namespace {

using Cases = Report::Cases;

// The numeric parameter that takes the most values; empty if none takes two.
std::string most_swept(const Cases& cases, Parameters CaseResult::*group) {
  std::map<std::string, std::set<double>> seen;
  for (const CaseResult* result : cases) {
    for (const auto& [name, value] : (result->*group).entries()) {
      if (value.type() != Value::Type::text) seen[name].insert(value.number());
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

// A level that is far from them all would flatten the curves.
bool is_near_a_curve(const Chart& chart, double y) {
  return std::ranges::any_of(chart.series, [y](const Series& series) {
    return std::ranges::any_of(
        series.points, [y](const Point& point) { return y < 10 * point.y && point.y < 10 * y; });
  });
}

// A kernel that does not take the parameter is a level.
Chart sweep_chart(const Cases& cases, const std::string& name) {
  Chart chart = line_chart(cases, name);
  chart.title = "Best median time by " + name;
  for (const CaseResult* best : best_of_each_variant(cases)) {
    if (best->on_host || best->parameters().has(name)) continue;
    if (is_near_a_curve(chart, best->seconds.median)) {
      chart.levels.push_back({best->variant, best->seconds.median});
    }
  }
  return chart;
}

// With one case there is nothing to compare, but drift and outliers are worth seeing.
Chart sample_chart(const CaseResult& result) {
  const std::vector<double>& samples = result.seconds.samples;
  const auto [least, most] = std::ranges::minmax(samples);
  Chart chart{.title = "Time of each sample",
              .x = {"sample"},
              .y = {result.emulated ? "emulated time" : "time", "s", most >= 20 * least},
              .levels = {{"median", result.seconds.median}}};
  Series& series = chart.series.emplace_back(Series{result.variant});
  for (const double seconds : samples) {
    series.points.push_back({static_cast<double>(series.points.size() + 1), seconds});
  }
  return chart;
}

}  // namespace

std::vector<Chart> overview_charts(const Cases& all, const Cases& headline) {
  const CaseResult& first = *headline.front();
  std::vector<Chart> charts;
  if (const std::string name = most_swept(all, &CaseResult::problem); !name.empty()) {
    charts.push_back(sweep_chart(along(all, first.problem, name), name));
  }
  if (const std::string name = most_swept(headline, &CaseResult::launch); !name.empty()) {
    charts.push_back(sweep_chart(headline, name));
    if (all.size() > headline.size()) charts.back().title += ", at " + first.problem.to_string();
  }
  std::erase_if(charts, [](const Chart& chart) { return chart.series.empty(); });
  if (!charts.empty()) return charts;

  if (const Cases best = best_of_each_variant(headline); best.size() > 1) {
    charts.push_back(bar_chart(best));
    charts.back().title = "Median time of each variant";
  } else if (first.seconds.samples.size() > 1) {
    charts.push_back(sample_chart(first));
  }
  return charts;
}

}  // namespace gpuhost
