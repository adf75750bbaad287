#include "report.hpp"

#include <fmt/core.h>
#include <gpuhost/rounding_up.hpp>
#include <gpuhost/text.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace dot {
namespace {

using namespace gpuhost;
using Cases = Report::Cases;

// No kernel gets all of what the pins allow. From this share on, little else is left to remove.
constexpr double bound_by_reading = 0.7;

// In the whole grid, and in brackets on average in one block.
Report::Column atomics_column(const std::string& space, std::uint64_t Counts::*which) {
  return {space + " atomics (a block)", [which](const CaseResult& result) -> std::string {
            const std::optional<Counts> counts = result.counts();
            if (!counts) return "";
            const std::uint64_t all = *counts.*which;
            if (all == 0) return "0";
            const std::uint64_t in_block = gpuhost::divide_up(all, counts->blocks);
            return format_count(all) + " (" + format_count(in_block) + ")";
          }};
}

// What the simulator saw of a kernel that reading does not bound.
std::string counted_cause(const KernelRecord& kernel, const Counts& counts) {
  if (kernel.bound == "atomics") {
    return fmt::format("queues {} at one address",
                       count_of(counts.most_at_global_address, "global atomic"));
  }
  if (counts.most_at_shared_address > 32) {
    return fmt::format("queues {} at one shared address of each block",
                       count_of(counts.most_at_shared_address, "atomic"));
  }
  const std::uint64_t warps = counts.blocks * ((kernel.threads_per_block() + 31) / 32);
  return fmt::format("loads {} a thread, and each warp then passes {} and {}",
                     count_of((counts.global_bytes + 16 * warps) / (32 * warps), "byte"),
                     count_of(counts.shuffles / warps, "shuffle"),
                     count_of(counts.barriers / warps, "barrier"));
}

std::string what_bounds(const CaseResult& rung, const RunInfo& run) {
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
  if (seconds < 10e-6) {
    return fmt::format(
        "is too short to fill the memory's pipeline: {}; a launch and the trip to "
        "memory cost a few microseconds at any length.",
        reading);
  }
  const std::optional<Counts> counts = rung.counts();
  if (!counts || rung.kernels.size() != 1) return "is not bound by memory: " + reading + ".";
  return counted_cause(rung.kernels[0], *counts) + "; " + reading + ".";
}

void explain_times(Report& report, const Cases& ladder) {
  Cases rungs = ladder;
  std::erase_if(rungs, [&](const CaseResult* rung) {
    return rung->kind == VariantKind::peer || fraction_of_peak(*rung, report.device()) == 0;
  });
  if (rungs.empty()) return;

  Section& section = report.section("What bounds each rung");
  if (const std::string basis = report.basis(rungs); !basis.empty()) section.paragraph(basis);
  List findings;
  for (const CaseResult* rung : rungs) {
    findings.items.push_back(rung->variant + " " + what_bounds(*rung, report.run()));
  }
  section.answer(findings);
  if (!rungs[0]->counts() && !report.run().explained) {
    section.paragraph("--explain adds each kernel's atomics, and what else holds it up.");
  }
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
  const Cases ladder = Report::ladder(report.largest_problem());
  if (ladder.empty()) return;
  report.add_overview({atomics_column("Global", &Counts::global_atomics),
                       atomics_column("Shared", &Counts::shared_atomics)});
  explain_times(report, ladder);
  explain_rounding(report, ladder);
}

}  // namespace dot
