#include "report.hpp"

#include <fmt/core.h>
#include <gpuhost/charts.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <array>
#include <optional>

namespace dot {
namespace {

using namespace gpuhost;
using Cases = Report::Cases;

constexpr std::array variants{"serial",      "global-atomic", "shared-atomic", "shuffle",
                              "shared-tree", "tuned",         "cublas",        "cub"};

// No kernel gets all of what the pins allow. From this share on, little else is left to remove.
constexpr double bound_by_reading = 0.7;

std::size_t length_of(const CaseResult& result) { return result.problem.size("n"); }

std::size_t block_of(const CaseResult& result) {
  return result.launch.has("cuda-block") ? result.launch.size("cuda-block") : 0;
}

// Each variant at its best block size, from the bottom rung up.
Cases ladder_of(const Cases& cases) {
  Cases ladder;
  for (const char* variant : variants) {
    if (const CaseResult* best = fastest(of_variant(cases, variant))) ladder.push_back(best);
  }
  return ladder;
}

struct Atomics {
  std::size_t in_block = 0;  // a full one
  std::size_t in_all = 0;

  std::string text() const {
    if (in_all == 0) return "0";
    return fmt::format("{} ({})", format_count(in_all), format_count(in_block));
  }
};

struct AtomicsMade {
  Atomics global;
  Atomics shared;
};

// These follow from the rung's design and its grid. What the libraries do is not known.
std::optional<AtomicsMade> atomics_of(const CaseResult& result) {
  if (result.kind == VariantKind::peer) return std::nullopt;
  const std::size_t block = block_of(result);
  if (block == 0) return AtomicsMade{};

  const std::size_t blocks = (length_of(result) + block - 1) / block;
  const Atomics each_thread{block, length_of(result)};
  const Atomics each_warp{block / 32, blocks * (block / 32)};
  const Atomics each_block{1, blocks};
  if (result.variant == "global-atomic") return AtomicsMade{each_thread, {}};
  if (result.variant == "shared-atomic") return AtomicsMade{each_block, each_thread};
  if (result.variant == "shuffle") return AtomicsMade{each_block, each_warp};
  return AtomicsMade{each_block, {}};
}

Table ladder_table(const Cases& ladder, const DeviceInfo& device) {
  Table table{
      fmt::format("{}{}. Gain is over the row above. Atomic additions: in the grid (in a block).",
                  count_of(length_of(*ladder[0]), "element"), device.emulated ? ", emulated" : ""),
      {"Variant", "Block", "Time", "GB/s", "Of peak", "Gain", "Global atomics", "Shared atomics"},
      {}};
  const CaseResult* last = nullptr;
  for (const CaseResult* rung : ladder) {
    const auto atomics = atomics_of(*rung);
    const double share = fraction_of_peak(*rung, device);
    const bool has_gain =
        last != nullptr && rung->kind != VariantKind::peer && last->emulated == rung->emulated;
    table.rows.push_back(
        {rung->variant, block_of(*rung) != 0 ? std::to_string(block_of(*rung)) : "-",
         format_seconds(rung->seconds.median), format_figure(rung->bytes_per_second() / 1e9),
         share > 0 ? format_percent(share) : "-",
         has_gain ? format_ratio(last->seconds.median / rung->seconds.median) : "-",
         atomics ? atomics->global.text() : "-", atomics ? atomics->shared.text() : "-"});
    last = rung;
  }
  return table;
}

// Along the lengths if they were swept, else along the block sizes, else a bar for each rung.
Chart chart_of_sweep(const Cases& all, const Cases& longest) {
  Chart chart = line_chart(all, "n", Measure::rate);
  chart.title = "Rate by length";
  chart.x = {"Elements", "", true};
  if (!chart.series.empty()) return chart;

  chart = line_chart(longest, "cuda-block", Measure::rate);
  chart.title = "Rate by block size";
  chart.x = {"Threads a block", "", true};
  if (!chart.series.empty()) return chart;

  chart = bar_chart(ladder_of(longest), Measure::rate);
  chart.title = "How fast each rung reads the vectors";
  return chart;
}

Chart against_peak(Chart chart, const DeviceInfo& device) {
  chart.y.logarithmic = true;
  if (device.peak_bytes_per_second > 0) {
    chart.levels.push_back({"peak", device.peak_bytes_per_second});
  }
  return chart;
}

// `queued` is the case of global-atomic, if there is one: it measures what a global atomic costs.
std::string what_bounds(const CaseResult& rung, const CaseResult* queued, const RunInfo& run) {
  const double share = fraction_of_peak(rung, run.device);
  if (run.cache == "warm" && rung.bytes <= run.device.l2_bytes && share >= bound_by_reading) {
    return "reads the vectors from the L2 cache, so the memory's peak does not bound it.";
  }
  if (share >= bound_by_reading) {
    return fmt::format("is bound by reading the vectors: at {} of peak, the sum costs little.",
                       format_percent(share));
  }

  const double seconds = rung.seconds.median;
  const std::string reading = fmt::format("reading at peak would take {} of its {}",
                                          format_seconds(share * seconds), format_seconds(seconds));
  if (rung.kind == VariantKind::tuned || seconds < 10e-6) {
    return fmt::format(
        "is too short to fill the memory's pipeline: {}; a launch and the trip to "
        "memory cost a few microseconds at any length.",
        reading);
  }

  const AtomicsMade atomics = *atomics_of(rung);
  if (rung.variant == "global-atomic") {
    return fmt::format("queues all threads at one address, which takes an atomic every {}; {}.",
                       format_seconds(seconds / static_cast<double>(length_of(rung))), reading);
  }
  if (queued != nullptr) {
    const double in_queue = queued->seconds.median / static_cast<double>(length_of(rung)) *
                            static_cast<double>(atomics.global.in_all);
    if (in_queue > 0.8 * seconds) {
      return fmt::format(
          "is bound by its {} global atomics, which take {} at the pace of global-atomic; larger "
          "blocks make fewer.",
          format_count(atomics.global.in_all), format_seconds(in_queue));
    }
  }
  if (rung.variant == "shared-atomic") {
    return fmt::format("queues {} threads at each block's shared variable; {}.",
                       format_count(atomics.shared.in_block), reading);
  }
  return fmt::format(
      "loads only 8 bytes a thread, and then waits at {}; {}.",
      rung.variant == "shuffle" ? "its shuffles and shared atomics" : "a barrier for each halving",
      reading);
}

void explain_times(Report& report, const Cases& ladder) {
  if (report.device().emulated) {
    report.section("What bounds each rung")
        .paragraph("Only a GPU can tell. The counts of atomics and the rounding hold there too.");
    return;
  }

  List findings;
  std::vector<std::string> against_peers;
  const CaseResult* queued = fastest(of_variant(ladder, "global-atomic"));
  const CaseResult* tuned = fastest(of_variant(ladder, "tuned"));
  for (const CaseResult* rung : ladder) {
    if (rung->kind != VariantKind::peer && fraction_of_peak(*rung, report.device()) > 0) {
      findings.items.push_back(rung->variant + " " + what_bounds(*rung, queued, report.run()));
    } else if (rung->kind == VariantKind::peer && tuned != nullptr) {
      against_peers.push_back(
          fmt::format("{} as fast as {}{}",
                      format_ratio(rung->seconds.median / tuned->seconds.median), rung->variant,
                      tuned->seconds.overlaps(rung->seconds) ? " (a tie within the noise)" : ""));
    }
  }
  if (!against_peers.empty()) findings.items.push_back("tuned is " + list_of(against_peers) + ".");
  if (!findings.items.empty()) report.section("What bounds each rung").add(findings);
}

void explain_rounding(Report& report, const Cases& ladder) {
  Table table{fmt::format("A compensated double sum gives {:.10g}. Depth is the most roundings "
                          "that a product passes through.",
                          ladder[0]->metrics.number("reference")),
              {"Variant", "Value", "Relative error", "Depth"},
              {}};
  for (const CaseResult* rung : ladder) {
    const Parameters& metrics = rung->metrics;
    table.rows.push_back(
        {rung->variant, fmt::format("{:.9g}", metrics.number("value")),
         fmt::format("{:.1e}", metrics.number("relative_error")),
         rung->kind == VariantKind::peer ? "-" : format_count(metrics.number("summation_depth"))});
  }
  report.section("Rounding").add(table);
}

}  // namespace

void write_report(Report& report) {
  report.title("Dot product: a ladder of reductions");
  std::vector<Cases> problems = report.timed_by_problem();
  if (problems.empty()) return;
  std::ranges::sort(problems, {}, [](const Cases& cases) { return length_of(*cases[0]); });

  const Cases ladder = ladder_of(problems.back());
  report.section("The ladder")
      .add(ladder_table(ladder, report.device()))
      .add(against_peak(chart_of_sweep(report.timed(), problems.back()), report.device()));
  explain_times(report, ladder);
  explain_rounding(report, ladder);

  problems.pop_back();
  for (const Cases& cases : problems) {
    report.section("Shorter vectors", Section::Rank::detail)
        .add(ladder_table(ladder_of(cases), report.device()));
  }
}

}  // namespace dot
