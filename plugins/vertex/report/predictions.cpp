#include <fmt/core.h>

#include <gpuhost/text.hpp>

#include <algorithm>
#include <string>

#include "report.hpp"

namespace vertex {
namespace {

using namespace gpuhost;

// Null where the machine code was not analysed.
const LoopFigures* main_loop(const Report& report, const Teaching& teaching) {
  for (const CaseResult& result : report.results()) {
    if (result.variant != teaching.variant || result.kernels.empty()) continue;
    for (const LoopFigures& loop : result.kernels.front().loops) {
      if (loop.main) return &loop;
    }
  }
  return nullptr;
}

std::string figure(int value) { return value > 0 ? format_count(value) : "-"; }

Table loops_table(const Report& report) {
  Table table{
      .caption = "One iteration of each main loop, and its latency in cycles under each model.",
      .header = {"Kernel", "Instructions", "Loads", "Bytes a thread", "Latency, fermi",
                 "Warps for the cores, fermi"}};
  const bool has_device = !report.device().emulated;
  if (has_device) table.header.back() = "Latency, device";
  for (const Teaching& teaching : teaching_variants) {
    const LoopFigures* loop = main_loop(report, teaching);
    if (loop == nullptr) continue;
    table.rows.push_back({teaching.variant, figure(loop->instructions), figure(loop->loads),
                          figure(loop->bytes), figure(loop->fermi.latency),
                          figure(has_device ? loop->device.latency : loop->fermi.warps_for_cores)});
  }
  return table;
}

// Little's law turned round: the cycles that an iteration must have taken to give this rate.
double cycles_an_iteration(const Reading& reading, const LoopFigures& loop, const Goal& goal,
                           const DeviceInfo& device) {
  const int sharing = goal.is_bandwidth ? device.multiprocessors : 1;
  const double bytes_a_cycle = reading.rate / sharing / device.clock_hz;
  return reading.warps * warp_threads * loop.bytes / bytes_a_cycle;
}

// From a case of this sweep that the simulator has counted; 0 if there is none.
int estimated_knee(const Curve& curve) {
  for (const Reading& reading : curve.readings) {
    for (const KernelRecord& kernel : reading.result->kernels) {
      if (kernel.estimate) return kernel.estimate->knee_warps;
    }
  }
  return 0;
}

Table knees_table(const Report& report, const Goal& goal) {
  Table table{.caption = goal.is_bandwidth
                             ? "Warps a multiprocessor to fill the memory's bandwidth."
                             : "Warps to fill the cores, beside the knee of one multiprocessor.",
              .header = {"Kernel", "Measured knee", "fermi", "Knee / fermi", "device",
                         "Knee / device", "Cycles at the knee"}};
  const bool has_estimates = std::ranges::any_of(goal.curves, estimated_knee);
  if (has_estimates) table.header.insert(table.header.begin() + 2, "Estimated knee");
  for (const Curve& curve : goal.curves) {
    const LoopFigures* loop = main_loop(report, *curve.teaching);
    const int knee = curve.knee().warps;
    const std::string bound = curve.knee_mark();
    std::vector<std::string>& row = table.rows.emplace_back();
    row = {curve.teaching->variant, figure(knee) + bound};
    if (has_estimates) row.push_back(figure(estimated_knee(curve)));
    if (loop == nullptr) continue;
    for (const LoopPrediction& model : {loop->fermi, loop->device}) {
      const int warps = goal.is_bandwidth ? model.warps_for_bandwidth : model.warps_for_cores;
      row.push_back(figure(warps));
      row.push_back(warps > 0 ? format_ratio(1.0 * knee / warps) + bound : "-");
    }
    row.push_back(
        figure(static_cast<int>(cycles_an_iteration(curve.knee(), *loop, goal, report.device()))));
  }
  return table;
}

// A kernel can be right and still not be the one that the assignment asks about.
void point_out_other_depths(const Report& report, Section& section) {
  for (const Teaching& teaching : teaching_variants) {
    const LoopFigures* loop = main_loop(report, teaching);
    if (loop == nullptr || loop->loads == teaching.depth) continue;
    section.paragraph(fmt::format(
        "The main loop of {} has {} and should have {}, so its curve does not show what its name "
        "says. Look for a missing #pragma unroll, or for x and y loaded apart.",
        teaching.variant, count_of(loop->loads, "load"), teaching.depth));
  }
}

}  // namespace

void add_predictions(Report& report, const Goal& bandwidth, const Goal& multiprocessor) {
  Section& section = report.section("Predictions from the machine code");
  const Table loops = loops_table(report);
  if (loops.rows.empty()) {
    const std::string& why = report.run().why_no_loop_figures;
    section.paragraph("There are no predictions: " +
                      (why.empty() ? "the results do not say which kernels ran" : why) + ".");
    return;
  }
  section.paragraph(fmt::format(
      "The fermi model gives memory 400 cycles and all else 24. Latency divided by instructions is "
      "the "
      "number of warps that fill the cores. To see the calculation, run: gpuhost sass vertex{}",
      report.run().learner_files.empty() ? "" : " --with FOLDER"));
  section.add(loops);
  point_out_other_depths(report, section);
  if (report.device().emulated) return;

  for (const Goal* goal : {&bandwidth, &multiprocessor}) {
    if (!goal->curves.empty()) section.add(knees_table(report, *goal));
  }
  section.paragraph(fmt::format(
      "The device model has this GPU's load latency, {:.0f} cycles with the memory idle. The last "
      "column is what an iteration really took at the knee.",
      report.device().load_latency_cycles));
  section.answer(
      "Where that exceeds the model's latency, "
      "requests were queueing, and more warps are needed than predicted. A knee far below the "
      "warps that fill the cores means that the multiprocessor's path to memory filled first.");
  section.paragraph(
      report.run().explained
          ? "The estimated knee is from the simulator's counts, with a model that has the queueing."
          : "--explain adds the knee that the simulator estimates, with a model that has the "
            "queueing.");
}

}  // namespace vertex
