#include "report.hpp"

#include <fmt/core.h>
#include <gpuhost/charts.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace memsearch {
namespace {

using namespace gpuhost;
using Cases = Report::Cases;

std::size_t span_of(const CaseResult& result) { return result.problem.size("elements"); }
std::size_t threads_of(const CaseResult& result) { return result.problem.size("threads"); }

double ratio(std::uint64_t count, std::uint64_t unit) {
  return static_cast<double>(count) / static_cast<double>(unit);
}

// What a warp's requests cost in each space that the kernel was seen to use.
std::string access_pattern(const Counts& counts) {
  std::string text;
  if (counts.constant_requests > 0) {
    text += fmt::format(
        " Its {} of constant memory take {} passes, one for each address in a warp.",
        count_of(counts.constant_requests, "read"), format_count(counts.constant_passes));
  }
  if (counts.wavefronts > counts.ideal_wavefronts) {
    text += fmt::format(
        " It has bank conflicts in shared memory, and takes {} the ideal number of wavefronts.",
        format_ratio(ratio(counts.wavefronts, counts.ideal_wavefronts)));
  } else if (counts.shared_requests > 0) {
    text += " Its lanes use the banks of shared memory without conflict.";
  }
  if (counts.global_requests > 0) {
    text += fmt::format(" It makes {} to global memory, for {}.",
                        count_of(counts.global_requests, "request"),
                        count_of(counts.sectors, "sector"));
  }
  return text;
}

std::string explanation(const CaseResult& result, const CaseResult& best,
                        const DeviceInfo& device) {
  const double seconds = result.seconds.median;
  std::string standing =
      format_ratio(seconds / best.seconds.median) + " the time of " + best.variant;
  if (are_level(result, best)) standing = "a tie with " + best.variant;
  if (&result == &best) standing = "the fastest";

  std::string text = fmt::format(
      "{}: {}, at {} cycles for each element that a thread searches.", result.variant, standing,
      format_figure(seconds * device.clock_hz / static_cast<double>(span_of(result))));
  if (const std::optional<Counts> counts = result.counts()) text += access_pattern(*counts);
  if (result.metrics.has("local_bytes")) {
    text += fmt::format(" It has {} bytes of local memory.", result.metrics.number("local_bytes"));
  }
  return text;
}

// What the ladder's table gains: each space's place in its problem, and what its kernel takes.
std::vector<Report::Column> own_columns(const Cases& all) {
  const auto rank = [all](const CaseResult& result) {
    return std::to_string(1 + std::ranges::count_if(all, [&](const CaseResult* other) {
                            return other->problem == result.problem &&
                                   other->seconds.median < result.seconds.median;
                          }));
  };
  const auto of_kernel = [](auto figure) {
    return [figure](const CaseResult& result) {
      return result.kernels.empty() ? "" : format_count(result.kernels[0].*figure);
    };
  };
  return {{"Rank", rank},
          {"Registers", of_kernel(&KernelRecord::registers)},
          {"Shared bytes", of_kernel(&KernelRecord::shared_bytes)},
          {"Local bytes", of_kernel(&KernelRecord::local_bytes)}};
}

// The overview charts a sweep of the threads only where the elements stay the same, and those may
// have been cut to fit. Here the largest problem stands for each number of threads.
void chart_cut_sweep(Report& report, const CaseResult& largest) {
  std::map<std::size_t, Cases> at_threads;
  for (const Cases& cases : report.timed_by_problem()) {
    Cases& kept = at_threads[threads_of(*cases[0])];
    if (kept.empty() || span_of(*cases[0]) >= span_of(*kept[0])) kept = cases;
  }
  Cases shown;
  for (const auto& [threads, cases] : at_threads) {
    shown.insert(shown.end(), cases.begin(), cases.end());
  }
  if (along(shown, largest.problem, "threads").size() == shown.size()) return;

  Chart chart = line_chart(shown, "threads");
  chart.title = "Time by threads, with the elements cut to fit";
  if (!chart.series.empty()) report.section("Overview").add(chart);
}

}  // namespace

void write_report(Report& report) {
  report.title("Searching in four memory spaces");
  const Cases ranking = fastest_first(rankable(report.largest_problem()));
  if (ranking.empty()) return report.add_overview();
  report.add_overview(own_columns(rankable(report.timed())));
  chart_cut_sweep(report, *ranking[0]);

  Section& why = report.section("Why this order");
  if (const std::string basis = report.basis(ranking); !basis.empty()) why.paragraph(basis);
  if (ranking.back()->seconds.median < 10e-6) {
    why.paragraph(
        "These times are so short that the launch and the first trip to memory take much of each. "
        "With more elements per thread, the memory spaces differ more.");
  }
  List reasons;
  for (const CaseResult* result : ranking) {
    reasons.items.push_back(explanation(*result, *ranking[0], report.device()));
  }
  why.answer(reasons);
  if (!ranking[0]->counts() && !report.run().explained) {
    why.paragraph("--explain adds how each kernel's warps reach their values.");
  }
}

}  // namespace memsearch
