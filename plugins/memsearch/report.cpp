#include "report.hpp"

#include <fmt/core.h>
#include <gpuhost/charts.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <array>
#include <set>

namespace memsearch {
namespace {

using namespace gpuhost;
using Cases = Report::Cases;

std::size_t span_of(const CaseResult& result) { return result.problem.size("elements"); }
std::size_t threads_of(const CaseResult& result) { return result.problem.size("threads"); }
std::size_t values_of(const CaseResult& result) { return span_of(result) * threads_of(result); }

std::string shape_of(const CaseResult& result) {
  return fmt::format("{} x {}", count_of(span_of(result), "element"),
                     count_of(threads_of(result), "thread"));
}

// Where the 32 lanes of a warp fall when each reads the first value of its span.
struct WarpRead {
  std::size_t cache_lines = 0;  // of 128 bytes
  std::size_t bank_turns = 0;   // shared memory has 32 banks, and each gives one 4-byte word a turn
};

WarpRead warp_read(std::size_t span) {
  std::set<std::size_t> lines;
  std::array<std::set<std::size_t>, 32> words_in_bank;
  WarpRead read;
  for (std::size_t lane = 0; lane < 32; ++lane) {
    const std::size_t address = lane * span * sizeof(std::uint16_t);
    auto& words = words_in_bank[address / 4 % 32];
    words.insert(address / 4);
    lines.insert(address / 128);
    read.bank_turns = std::max(read.bank_turns, words.size());
  }
  read.cache_lines = lines.size();
  return read;
}

// What the design of this space's kernel costs a warp, at this span.
std::string access_pattern(const CaseResult& result) {
  const WarpRead read = warp_read(span_of(result));
  const std::string lines = count_of(read.cache_lines, "cache line");
  if (result.variant == "global") {
    return fmt::format("Each step loads and stores a value, and a warp's lanes touch {}.", lines);
  }
  if (result.variant == "constant") {
    return "A warp reads 32 different constant addresses at each step, and is served one at a "
           "time.";
  }
  if (result.variant == "shared") {
    return "After a coalesced copy from global memory, " +
           (read.bank_turns == 1
                ? "a warp's lanes use the banks without conflict."
                : fmt::format("{} of a warp's lanes meet in one bank and take turns; with {} "
                              "elements a thread, none would.",
                              read.bank_turns, span_of(result) - (span_of(result) + 2) % 4));
  }
  return fmt::format("It loads a whole chunk at once, from {} a warp, and stores no value back.",
                     lines);
}

std::string explanation(const CaseResult& result, const CaseResult& best,
                        const DeviceInfo& device) {
  if (result.emulated) return result.variant + ": " + access_pattern(result);

  const double seconds = result.seconds.median;
  std::string standing =
      format_ratio(seconds / best.seconds.median) + " the time of " + best.variant;
  if (result.seconds.overlaps(best.seconds)) standing = "a tie with " + best.variant;
  if (&result == &best) standing = "the fastest";

  std::string text =
      fmt::format("{}: {}, at {} cycles for each step of a thread. {}", result.variant, standing,
                  format_figure(seconds * device.clock_hz / static_cast<double>(span_of(result))),
                  access_pattern(result));
  if (result.variant == "constant") {
    text += fmt::format(
        " That comes to {} cycles for each of the block's {}.",
        format_figure(seconds * device.clock_hz / static_cast<double>(values_of(result))),
        count_of(values_of(result), "value"));
  }
  if (result.metrics.has("local_bytes")) {
    text += fmt::format(" It has {} bytes of local memory.", result.metrics.number("local_bytes"));
  }
  return text;
}

Table ranking_table(const Cases& ranking) {
  const CaseResult& best = *ranking[0];
  Table table{fmt::format("{}, matches: {}{}", shape_of(best), best.problem.text("matches"),
                          best.emulated ? " (emulated)" : ""),
              {"Rank", "Space", "Time", "Ratio", "Registers", "Shared bytes", "Local bytes"},
              {}};
  for (const CaseResult* result : ranking) {
    std::vector<std::string> row{std::to_string(table.rows.size() + 1), result->variant,
                                 format_seconds(result->seconds.median),
                                 format_ratio(result->seconds.median / best.seconds.median)};
    if (!result->emulated && !result->kernels.empty()) {
      const KernelRecord& kernel = result->kernels[0];
      row.insert(row.end(), {std::to_string(kernel.registers), format_count(kernel.shared_bytes),
                             format_count(kernel.local_bytes)});
    }
    row.resize(table.header.size(), "-");
    table.rows.push_back(std::move(row));
  }
  return table;
}

// A line for each space. Where several problems share a value, the largest stands for them.
Chart chart_along(const std::vector<Cases>& largest_first, const std::string& parameter,
                  const std::string& label) {
  Cases shown;
  std::set<std::size_t> seen;
  for (const Cases& cases : largest_first) {
    if (!seen.insert(cases[0]->problem.size(parameter)).second) continue;
    shown.insert(shown.end(), cases.begin(), cases.end());
  }
  Chart chart = line_chart(shown, parameter);
  chart.x = {label, "", true};
  return chart;
}

Chart chart_of_sweep(const std::vector<Cases>& largest_first) {
  Chart chart = chart_along(largest_first, "threads", "Threads");
  if (chart.series.empty()) chart = chart_along(largest_first, "elements", "Elements per thread");
  if (chart.series.empty()) chart = bar_chart(fastest_first(largest_first[0]));
  chart.title = "Time in each space";
  return chart;
}

// The order may change along a sweep, so this says where each space wins.
Table winners_table(const std::vector<Cases>& problems) {
  Table table{"The order in each problem", {"Problem", "Matches", "Fastest first"}, {}};
  for (const Cases& cases : problems) {
    std::vector<std::string> order;
    for (const CaseResult* result : fastest_first(cases)) order.push_back(result->variant);
    table.rows.push_back(
        {shape_of(*cases[0]), cases[0]->problem.text("matches"), join(order, ", ")});
  }
  return table;
}

}  // namespace

void write_report(Report& report) {
  report.title("Searching in four memory spaces");
  std::vector<Cases> problems = report.timed_by_problem();
  if (problems.empty()) return;
  const Table winners = winners_table(problems);
  std::ranges::stable_sort(problems, std::greater(),
                           [](const Cases& cases) { return values_of(*cases[0]); });

  const Cases ranking = fastest_first(problems[0]);
  report.section("Ranking").add(ranking_table(ranking)).add(chart_of_sweep(problems));

  Section& why = report.section("Why this order");
  if (ranking[0]->emulated) {
    why.paragraph(
        "On the CPU all four spaces are the same memory, so this order means nothing. "
        "On a GPU it follows from how a warp reaches its values:");
  } else if (ranking.back()->seconds.median < 10e-6) {
    why.paragraph(
        "These times are so short that the launch and the first trip to memory are much "
        "of each. More elements per thread set the spaces further apart.");
  }
  List reasons;
  for (const CaseResult* result : ranking) {
    reasons.items.push_back(explanation(*result, *ranking[0], report.device()));
  }
  why.add(reasons);

  if (problems.size() > 1) {
    report
        .section("Along the sweep",
                 problems.size() > 8 ? Section::Rank::detail : Section::Rank::main)
        .add(winners);
  }
}

}  // namespace memsearch
