#include "host/modules/report/explanation/overall.hpp"

#include "host/modules/report/content/tables.hpp"
#include "host/modules/report/explanation/advice.hpp"

#include <gpuhost/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace gpuhost {
namespace {

struct Compared {
  const char* name;
  std::uint64_t Counts::*count;
  std::string_view bound;  // that it drives
};

constexpr Compared compared[] = {{"sectors", &Counts::sectors, "L2 cache"},
                                 {"wavefronts", &Counts::wavefronts, "shared memory"},
                                 {"constant passes", &Counts::constant_passes, "constant memory"},
                                 {"local bytes", &Counts::local_bytes, ""},
                                 {"global atomics", &Counts::global_atomics, "atomics"},
                                 {"shared atomics", &Counts::shared_atomics, "shared memory"},
                                 {"barriers", &Counts::barriers, ""},
                                 {"split branches", &Counts::split_branches, ""},
                                 {"instructions", &Counts::instructions, "arithmetic"},
                                 {"blocks", &Counts::blocks, "starting blocks"}};

constexpr double least_change = 1.15;
constexpr std::size_t most_named = 3;

// The counts that changed most in one direction, with the one that bound the first rung ahead.
std::string changes(const Contender& before, const Contender& after, bool fell) {
  const Counts& from = before.all.counts.value();
  const Counts& to = after.all.counts.value();
  std::vector<std::pair<double, std::string>> found;
  for (const auto& [name, count, bound] : compared) {
    const auto [less, more] = std::minmax(from.*count, to.*count);
    const double factor =
        static_cast<double>(more) / static_cast<double>(std::max<std::uint64_t>(less, 1));
    if ((to.*count < from.*count) != fell || factor < least_change) continue;
    const double weight = static_cast<double>(more - less) * (bound == before.all.bound ? 1e6 : 1);
    found.emplace_back(
        count == &Counts::instructions ? weight / 16 : weight,
        fmt::format("{} from {} to {}", name, format_count(from.*count), format_count(to.*count)));
  }
  std::ranges::stable_sort(found, std::greater(), [](const auto& one) { return one.first; });
  found.resize(std::min(found.size(), fell ? most_named : 1));
  std::vector<std::string> parts;
  parts.reserve(found.size());
  for (auto& one : found) parts.push_back(std::move(one.second));
  return join(parts, "; ");
}

// Loads that are under way together, for one, change the waiting and no count.
std::string without_a_fall(const KernelRecord& before, const KernelRecord& after) {
  for (const std::string& part : {before.bound, std::string("latency")}) {
    const auto limit = [&](const KernelRecord& kernel) {
      const Parameters& limits = kernel.estimate.value().limits;
      return limits.has(part) ? limits.number(part) : 0;
    };
    if (limit(before) <= least_change * limit(after)) continue;
    return fmt::format("The counts are no lower, but the time due to {} fell from about {} to {}",
                       part, roughly(limit(before)), roughly(limit(after)));
  }
  return "The counts are no lower";
}

std::string step_text(const Contender& before, const Contender& after) {
  const std::string falls = changes(before, after, true);
  const std::string rises = changes(before, after, false);
  return fmt::format("{} to {}. {}.{}", before.name, after.name,
                     falls.empty() ? without_a_fall(before.all, after.all) : "Down: " + falls,
                     rises.empty() ? "" : " Up: " + rises + ".");
}

}  // namespace

double roofline_bytes(const Estimate& estimate) {
  return std::max(estimate.dram_bytes, estimate.data_bytes);
}

std::optional<Section> rung_to_rung(const std::vector<Contender>& variants) {
  List steps;
  Table table{"The counts of each variant.", {"Variant"}};
  for (const Compared& one : compared) table.header.emplace_back(one.name);
  const Contender* before = nullptr;
  for (const Contender& variant : variants) {
    std::vector<std::string>& row = table.rows.emplace_back(1, variant.name);
    for (const Compared& one : compared) {
      const auto is_zero = [&](const Contender& other) {
        return other.all.counts.value().*one.count == 0;
      };
      row.push_back(std::ranges::all_of(variants, is_zero)
                        ? ""
                        : format_count(variant.all.counts.value().*one.count));
    }
    if (!variant.is_rung) continue;
    if (before != nullptr) steps.items.push_back(step_text(*before, variant));
    before = &variant;
  }
  if (steps.items.empty()) return std::nullopt;
  drop_empty_columns(table);
  const Paragraph lead{"Each variant is a rung of a ladder, from the plainest to the most tuned."};
  return Section{.heading = "From rung to rung", .blocks = {lead, steps, table}};
}

// Kernels that only move data or work on integers have no FLOPs, so there each lane's instruction
// counts as an operation.
std::optional<Section> roofline(const std::vector<Contender>& contenders,
                                const DeviceInfo& device) {
  const bool by_flops = std::ranges::any_of(
      contenders, [](const Contender& one) { return one.all.counts.value().flops > 0; });
  Chart chart{
      .x = {by_flops ? "FLOPs per byte of DRAM" : "thread instructions per byte of DRAM", "", true},
      .y = {device.emulated ? "estimated rate" : "rate", by_flops ? "FLOP/s" : "billions a second",
            true},
      .series = {{"roof"}}};
  const double unit = by_flops ? 1 : 1e9;
  double peak = by_flops ? 0 : 128 * device.clock_hz * device.multiprocessors;
  std::vector<double> intensities;
  for (const auto& [name, all, is_rung] : contenders) {
    const auto operations =
        static_cast<double>(by_flops ? all.counts.value().flops : all.counts.value().active_lanes);
    const double bytes = roofline_bytes(all.estimate.value());
    if (operations == 0 || bytes <= 0 || all.seconds <= 0) continue;
    if (by_flops) peak = std::max(peak, all.estimate.value().peak_flops_per_second);
    intensities.push_back(operations / bytes);
    chart.series.push_back({name, {{operations / bytes, operations / all.seconds / unit}}});
  }
  const double bandwidth = device.peak_bytes_per_second;
  if (intensities.empty() || peak <= 0 || bandwidth <= 0) return std::nullopt;
  const double ridge = peak / bandwidth;
  intensities.push_back(ridge);
  const auto [least, most] = std::ranges::minmax(intensities);
  for (const double x : {least / 2, ridge, 2 * most}) {
    chart.series[0].points.push_back({x, std::min(peak, x * bandwidth) / unit});
  }
  chart.title = fmt::format(
      "On {}, DRAM ({}) is the limit below {} operations per byte, and arithmetic above that",
      with_article(device), format_rate(bandwidth), format_figure(ridge));
  return Section{.heading = "Roofline", .blocks = {chart}};
}

}  // namespace gpuhost
