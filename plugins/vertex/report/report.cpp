#include "report.hpp"

#include <fmt/core.h>

#include <gpuhost/text.hpp>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

namespace vertex {
namespace {

using namespace gpuhost;

std::string threads_of(const Reading& reading) {
  return format_count(reading.warps * warp_threads);
}

std::string count_or_unknown(int count) { return count > 0 ? format_count(count) : "unknown"; }

std::string grids_of(const Goal& goal) {
  std::vector<std::string> counts;
  counts.reserve(goal.block_counts.size());
  for (const std::int64_t blocks : goal.block_counts) counts.push_back(format_count(blocks));
  return fmt::format("{} block{} on {}", list_of(counts),
                     *goal.block_counts.rbegin() == 1 ? "" : "s", format_bytes(goal.mib * 0x1p20));
}

Chart chart_of(const Goal& goal, const DeviceInfo& device) {
  Chart chart{
      .title = (device.emulated ? "Estimated rate by warps, " : "Rate by warps, ") + grids_of(goal),
      .x = {"Warps on a multiprocessor"},
      .y = {goal.is_bandwidth ? "Rate" : "Rate of one multiprocessor", "B/s"}};
  for (const Curve& curve : goal.curves) {
    Series& series = chart.series.emplace_back(Series{curve.teaching->variant});
    for (const auto& [warps, rate, registers, result] : curve.readings) {
      const Timing& time = result->seconds;
      series.points.push_back({static_cast<double>(warps), rate, rate * time.median / time.high,
                               rate * time.median / time.low});
    }
  }
  chart.levels.push_back({"95% of the best", near_enough * goal.best_rate()});
  if (goal.is_bandwidth && device.peak_bytes_per_second > 0) {
    chart.levels.push_back({"peak", device.peak_bytes_per_second});
  }
  return chart;
}

Table table_of(const Goal& goal, const DeviceInfo& device) {
  Table table{
      .caption =
          "Threads and registers on one multiprocessor. A knee is the fewest threads within "
          "5% of the kernel's own best; with a +, the rate was still rising there.",
      .header = {"Kernel", device.emulated ? "Best estimated rate" : "Best rate",
                 "Threads for the goal", "Own knee", "Registers a thread",
                 "Registers for the goal"}};
  for (const Curve& curve : goal.curves) {
    const Reading* enough = curve.reaching(goal.best_rate());
    table.rows.push_back({curve.teaching->variant, format_rate(curve.best().rate),
                          enough != nullptr ? threads_of(*enough) : "never",
                          threads_of(curve.knee()) + curve.knee_mark(),
                          count_or_unknown(curve.best().registers_a_thread),
                          enough != nullptr ? count_or_unknown(enough->registers()) : "-"});
  }
  return table;
}

// Launching takes a few microseconds, and L2 may hold stores until the clock has stopped.
std::string warning_on_size(const Goal& goal, const DeviceInfo& device) {
  const bool is_brief = goal.fastest().best().result->seconds.median < 50e-6;
  const bool is_cached = goal.is_bandwidth && goal.mib * 0x1p20 < 2.0 * device.l2_bytes;
  if (!is_brief && !is_cached) return "";
  return fmt::format(" The array is small, so {} these rates: repeat with a larger --mib.",
                     is_cached ? "the L2 cache distorts" : "the cost of a launch lowers");
}

void add_goal(Report& report, const Goal& goal) {
  const DeviceInfo& device = report.device();
  Section& section = report.section(goal.is_bandwidth ? "Saturating off-chip bandwidth"
                                                      : "The best rate of one multiprocessor");
  if (goal.curves.empty()) {
    const int all = device.multiprocessors;
    section.paragraph("No verified case measures this goal. Run with --blocks " +
                      (goal.is_bandwidth ? fmt::format("{},{}.", all, 2 * all) : "1."));
    return;
  }
  std::string scale = goal.is_bandwidth ? "" : " a multiprocessor";
  if (goal.is_bandwidth && device.peak_bytes_per_second > 0) {
    const double fraction = goal.best_rate() / device.peak_bytes_per_second;
    scale = fmt::format(" ({} of the peak)", format_percent(fraction));
  }
  section.paragraph(fmt::format(
      "{}, {}; {}. The best teaching kernel is {}, at {}{}. The goal is to come within 5% of it.{}",
      device.emulated ? "Estimated for " + with_article(device) : device.name,
      count_of(device.multiprocessors, "multiprocessor"), grids_of(goal),
      goal.fastest().teaching->variant, format_rate(goal.best_rate()), scale,
      warning_on_size(goal, device)));
  if (!goal.is_bandwidth && device.max_threads_per_block < device.max_threads_per_multiprocessor) {
    section.paragraph(
        fmt::format("One block has at most {} of the {} threads that a multiprocessor holds, so "
                    "the curves end there.",
                    format_count(device.max_threads_per_block),
                    format_count(device.max_threads_per_multiprocessor)));
  }
  section.add(table_of(goal, device)).add(chart_of(goal, device));
}

std::string cost_of(const Reading& reading) {
  if (reading.registers() == 0) return threads_of(reading) + " threads";
  return fmt::format("{} threads and {} registers", threads_of(reading),
                     format_count(reading.registers()));
}

// Registers decide, and threads break a tie or stand in where the registers are unknown.
std::pair<int, int> hardware_of(const Reading* reading) {
  return {reading->registers(), reading->warps};
}

std::string compare_approaches(const Goal& goal) {
  const Curve& plain = goal.curves.front();
  if (plain.teaching->depth != 1 || goal.curves.size() == 1) {
    return "a comparison needs many-threads and one of the few-threads kernels.";
  }
  std::vector<const Reading*> unrolled;
  for (const Curve& curve : goal.curves) {
    const Reading* enough = curve.reaching(goal.best_rate());
    if (&curve != &plain && enough != nullptr) unrolled.push_back(enough);
  }
  const Reading* many = plain.reaching(goal.best_rate());
  if (unrolled.empty()) {
    return fmt::format("only many-threads got there, with {}.", cost_of(*many));
  }
  const Reading* few = std::ranges::min(unrolled, {}, hardware_of);
  if (many == nullptr) {
    return fmt::format(
        "only unrolled threads got there: {} with {}. many-threads reached {} of the best rate, "
        "with {}.",
        few->result->variant, cost_of(*few), format_percent(plain.best().rate / goal.best_rate()),
        cost_of(plain.best()));
  }
  return fmt::format("{}. {} gets there with {}, and many-threads with {}.",
                     hardware_of(few) < hardware_of(many)   ? "a few unrolled threads need less"
                     : hardware_of(many) < hardware_of(few) ? "many threads need less"
                                                            : "the two need the same",
                     few->result->variant, cost_of(*few), cost_of(*many));
}

void add_answer(Report& report, const Goal& bandwidth, const Goal& multiprocessor) {
  Section& section = report.section("Which needs less hardware");
  if (report.device().emulated) {
    section.paragraph("The rates behind this are estimated for " + with_article(report.device()) +
                      ".");
  }
  if (!bandwidth.curves.empty()) {
    section.answer("To saturate bandwidth, " + compare_approaches(bandwidth));
  }
  if (!multiprocessor.curves.empty()) {
    section.answer("For the best rate of one multiprocessor, " +
                   compare_approaches(multiprocessor));
  }
  section.answer(
      "Registers are counted as the hardware hands them out, 256 at a time to a warp. These runs "
      "cannot show how the answer carries over. There is one tiny loop body, so a further load in "
      "flight costs only a few registers, and each vertex is used once, so there is no reuse for "
      "caches or shared memory to serve. A large body, or loads that depend on each other, may "
      "favour more threads.");
}

}  // namespace

void write_report(Report& report) {
  report.title("Hiding memory latency with less hardware");
  const Goal bandwidth = measure(Goal::Kind::bandwidth, report);
  const Goal multiprocessor = measure(Goal::Kind::one_multiprocessor, report);
  if (bandwidth.curves.empty() && multiprocessor.curves.empty()) {
    report.add_overview();
    if (report.device().backend != "cpu" || report.timed().empty()) return;
    return add_predictions(report, bandwidth, multiprocessor);
  }
  add_answer(report, bandwidth, multiprocessor);
  add_goal(report, bandwidth);
  add_goal(report, multiprocessor);
  add_predictions(report, bandwidth, multiprocessor);
  for (const Report::Cases& cases : report.timed_by_problem()) {
    if (of_variant(cases, "tuned").empty()) continue;
    report.section("The tuned kernel and its peers").add(report.ladder_table(cases));
  }
}

}  // namespace vertex
