#include "report.hpp"

#include <fmt/core.h>

#include <gpuhost/charts.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <cmath>

#include "explanations.hpp"
#include "steps.hpp"

namespace cla {
namespace {

using gpuhost::Chart;
using gpuhost::format_count;
using gpuhost::format_seconds;
using gpuhost::Report;
using gpuhost::Section;
using gpuhost::Table;

const std::string unknown = "-";

std::string time_or_unknown(double seconds) {
  return seconds > 0 ? format_seconds(seconds) : unknown;
}

std::string labelled(const Sweep& sweep, const std::string& label) {
  return sweep.best.emulated ? label + " (emulated)" : label;
}

Table kernels_table(const Sweep& sweep) {
  Table table{fmt::format("A thread for each item, which generates (g) or propagates (p) a carry: "
                          "c = g or (p and c below). A block of 32 has p if all its items do, and "
                          "else the g of the highest that does not. {} at block size {}.",
                          labelled(sweep, "Times"), block_of(sweep.best)),
              {"Step", "Kernel", "How it works", "Time"}};
  for (std::size_t i = 0; i < steps.size(); ++i) {
    table.rows.push_back({std::to_string(i + 1), steps[i].kernel, steps[i].summary,
                          time_or_unknown(seconds_of_step(sweep.best, i))});
  }
  return table;
}

Table steps_table(const Sweep& sweep) {
  Table table{labelled(sweep, "From one traced run at each block size"), {"Kernel"}};
  for (const Step& step : steps) table.rows.push_back({step.kernel});
  for (const CaseResult* result : sweep.stepwise) {
    table.header.push_back(std::to_string(block_of(*result)));
    for (std::size_t i = 0; i < steps.size(); ++i) {
      table.rows[i].push_back(time_or_unknown(seconds_of_step(*result, i)));
    }
  }
  return table;
}

Table cycles_table(const Sweep& sweep) {
  Table table{fmt::format("Host cycles and time from the first launch to the end of the last, by "
                          "the {} at {} GHz",
                          sweep.run.cycle_counter,
                          gpuhost::format_figure(sweep.run.cycle_counter_hz / 1e9)),
              {"Adder", "Cycles", "Time", "Kernels", "Blocks", "Occupancy"}};
  const auto add_row = [&](const std::string& name, const CaseResult& result) {
    const double filled = occupancy_of(sweep.run.device, result).fraction;
    table.rows.push_back({name, format_count(std::llround(result.host_cycles)),
                          format_seconds(result.host_seconds),
                          result.on_host ? unknown : format_seconds(result.seconds.median),
                          result.kernels.empty() ? unknown : format_count(blocks_launched(result)),
                          filled > 0 ? gpuhost::format_percent(filled) : unknown});
  };
  for (const CaseResult* serial : {sweep.serial_cla, sweep.ripple}) {
    if (serial != nullptr) add_row(serial->variant, *serial);
  }
  for (const CaseResult* result : sweep.stepwise) {
    add_row(labelled(sweep, fmt::format("stepwise {}", block_of(*result))), *result);
  }
  return table;
}

Chart cycles_chart(const Sweep& sweep) {
  Chart chart{Chart::Kind::bars,
              labelled(sweep, "stepwise by block size"),
              {"Block size", "threads"},
              {"Host cycles", "millions"}};
  gpuhost::Series& series = chart.series.emplace_back(gpuhost::Series{"stepwise"});
  for (const CaseResult* result : sweep.stepwise) {
    series.points.push_back(
        {static_cast<double>(chart.categories.size()), result->host_cycles / 1e6});
    chart.categories.push_back(std::to_string(block_of(*result)));
  }
  return chart;
}

std::string describe_speed_up(const Sweep& sweep) {
  std::vector<std::string> by_cycles;
  std::vector<std::string> with_transfers;
  const double total = seconds_with_transfers(sweep.best);
  for (const CaseResult* serial : {sweep.serial_cla, sweep.ripple}) {
    if (serial == nullptr) continue;
    const auto over = [&](double ratio) {
      return gpuhost::format_ratio(ratio) + " over " + serial->variant;
    };
    by_cycles.push_back(over(serial->host_cycles / sweep.best.host_cycles));
    if (total > 0) with_transfers.push_back(over(serial->host_seconds / total));
  }
  if (by_cycles.empty()) return "No serial adder has a time, so there is no speed-up to give.";
  return fmt::format("By host cycles, the {}speed-up at block size {} is {}. {}",
                     sweep.best.emulated ? "emulated " : "", block_of(sweep.best),
                     gpuhost::list_of(by_cycles),
                     total > 0 ? "With transfers it is " + gpuhost::list_of(with_transfers) + "."
                               : "No transfers were measured.");
}

void add_other_problems(Report& report, const Sweep& sweep,
                        const std::vector<Report::Cases>& problems) {
  Section& section = report.section("Other sizes and patterns");
  section.paragraph(fmt::format("The sweep has {}. The sections above are about {}.",
                                gpuhost::count_of(problems.size(), "problem"),
                                sweep.best.problem.to_string()));
  Chart chart =
      gpuhost::line_chart(gpuhost::along(report.timed(), sweep.best.problem, "bits"), "bits");
  chart.title = labelled(sweep, "Time by size");
  chart.x = {"Operand width", "bits", true};
  if (!chart.series.empty()) section.add(std::move(chart));
}

// The largest problem on which stepwise has a time.
const Report::Cases* headline(const std::vector<Report::Cases>& problems) {
  const Report::Cases* chosen = nullptr;
  for (const Report::Cases& cases : problems) {
    if (gpuhost::of_variant(cases, "stepwise").empty()) continue;
    if (chosen == nullptr || bits_of(*cases.front()) > bits_of(*chosen->front())) chosen = &cases;
  }
  return chosen;
}

}  // namespace

void write_report(Report& report) {
  const std::vector<Report::Cases> problems = report.timed_by_problem();
  const Report::Cases* cases = headline(problems);
  if (cases == nullptr) return report.add_overview();
  const Sweep sweep(report.run(), *cases);

  report.title("Carry-lookahead addition of " + gpuhost::count_of(bits_of(sweep.best), "bit"));
  report.section("The eleven kernels").add(kernels_table(sweep));
  report.section("Cycles").add(cycles_table(sweep));
  if (sweep.stepwise.size() > 1) {
    report.section("Cycles").add(cycles_chart(sweep));
    report.section("Time of each step", Section::Rank::detail).add(steps_table(sweep));
  }
  report.section("Best block size")
      .paragraph(
          std::string(gpuhost::trim(name_best_block(sweep) + " " + explain_best_block(sweep))));
  report.section("Speed-up").paragraph(describe_speed_up(sweep));
  if (sweep.ripple != nullptr) {
    report.section("Ripple against the GPU").paragraph(explain_ripple(sweep));
  }
  if (problems.size() > 1) add_other_problems(report, sweep, problems);
  if (const std::string packed = describe_packed(sweep); !packed.empty()) {
    report.section("The tuned kernel", Section::Rank::footnote).paragraph(packed);
  }
}

}  // namespace cla
