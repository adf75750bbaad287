#include "host/modules/report/explanation/facts.hpp"

#include "host/modules/report/content/tables.hpp"
#include "host/modules/report/explanation/advice.hpp"
#include "host/modules/report/explanation/overall.hpp"

#include <gpuhost/occupancy.hpp>
#include <gpuhost/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace gpuhost {
namespace {

using fmt::format;

std::string against_ideal(std::uint64_t count, std::uint64_t ideal) {
  return count == ideal ? "ideal" : "ideal " + format_count(ideal);
}

std::string counts_text(const Counts& c, bool is_bound_by_latency) {
  std::vector<std::string> parts;
  const auto add = [&](std::uint64_t count, const char* noun, const std::string& aside = "") {
    if (count > 0) {
      parts.push_back(count_of(count, noun) + (aside.empty() ? "" : " (" + aside + ")"));
    }
  };
  const auto meeting = [](std::uint64_t most) {
    return "at most " + format_count(most) + " at one address";
  };
  add(c.sectors, "sector", against_ideal(c.sectors, c.ideal_sectors));
  if (is_bound_by_latency) add(c.round_trips, "round trip");
  // The turns that atomics take are no bank conflicts, but they are far from ideal.
  const bool has_only_turns = c.shared_atomics > 0 && c.wavefronts == c.ideal_wavefronts;
  add(c.wavefronts, "wavefront",
      has_only_turns ? "" : against_ideal(c.wavefronts, c.ideal_wavefronts));
  add(c.constant_requests, "constant read", "in " + format_count(c.constant_passes) + " passes");
  add(c.local_bytes, "local byte");
  add(c.global_atomics, "global atomic", meeting(c.most_at_global_address));
  add(c.shared_atomics, "shared atomic", meeting(c.most_at_shared_address));
  add(c.barriers, "barrier");
  add(c.shuffles, "shuffle");
  add(c.tensor_products, "tensor product");
  parts.push_back(format_percent(c.active_share()) + " of lanes active");
  if (c.split_branches > 0) {
    parts.push_back(format("{} of {} branches split", format_count(c.split_branches),
                           format_count(c.branches)));
  }
  return join(parts, ", ") + ".";
}

std::string roofline_text(const KernelRecord& kernel, const DeviceInfo& device) {
  const Estimate& estimate = kernel.estimate.value();
  const std::uint64_t flops = kernel.counts.value().flops;
  const double bytes = roofline_bytes(estimate);
  if (bytes <= 0) return "";
  if (flops == 0) {
    return " It does no floating-point arithmetic, and moves about " + format_bytes(bytes) + ".";
  }
  const double intensity = static_cast<double>(flops) / bytes;
  return format(" {} on about {} is {} FLOPs per byte, so an ideal kernel would be bound by {}.",
                count_of(flops, "FLOP"), format_bytes(bytes), format_figure(intensity),
                intensity * device.peak_bytes_per_second < estimate.peak_flops_per_second
                    ? "memory"
                    : "arithmetic");
}

std::string launch_text(const KernelRecord& kernel, const DeviceInfo& device) {
  if (kernel.threads_per_block() == 0) return "";
  std::string text =
      count_of(kernel.blocks(), "block") + " of " + count_of(kernel.threads_per_block(), "thread");
  if (!has_one_shape(kernel)) text = "Its longest launches have " + text;
  if (kernel.registers > 0) text += " with " + count_of(kernel.registers, "register");
  if (kernel.spilled_bytes > 0) text += " and " + count_of(kernel.spilled_bytes, "spilled byte");
  if (const Occupancy fill = occupancy(device, kernel); fill.blocks > 0) {
    const bool is_filled =
        kernel.blocks() >= static_cast<std::size_t>(fill.blocks) * device.multiprocessors;
    text += (is_filled ? "; occupancy " : "; a larger grid could reach occupancy ") +
            format_percent(fill.fraction);
    if (fill.fraction < 1) text += ", limited by " + fill.limited_by;
    if (kernel.blocks() < static_cast<std::size_t>(device.multiprocessors)) {
      text += format("; the grid leaves {} of {} multiprocessors idle",
                     device.multiprocessors - kernel.blocks(), device.multiprocessors);
    }
  }
  return text + ".";
}

}  // namespace

std::string facts_of(const KernelRecord& kernel, const DeviceInfo& device) {
  std::string launch = launch_text(kernel, device);
  if (!kernel.counts || !kernel.estimate) return launch;
  return std::string(trim(counts_text(*kernel.counts, kernel.bound == "latency") +
                          roofline_text(kernel, device) + " " + launch));
}

double share_of_time(const LineCounts& line, const KernelRecord& kernel) {
  double all = 0;
  for (const LineCounts& one : kernel.lines) all += one.seconds;
  return all > 0 ? line.seconds / all : 0;
}

Table lines_table(const KernelRecord& kernel) {
  Table table{
      "Each line's counts, and its share of the estimated time. Brackets give the ideal, or "
      "for atomics the most at one address.",
      {"line", "time", "sectors", "wavefronts", "constant passes", "local bytes", "global atomics",
       "shared atomics", "barriers", "active lanes", "split branches", "FLOPs"}};
  const auto cell = [](std::uint64_t count, std::uint64_t aside) {
    if (count == 0) return std::string();
    return format_count(count) + (aside == count ? "" : " (" + format_count(aside) + ")");
  };
  for (const LineCounts& line : kernel.lines) {
    if (line.file.empty()) continue;
    const Counts& c = line.counts;
    const bool has_one_file = kernel.lines.front().file == kernel.lines.back().file;
    table.rows.push_back(
        {(has_one_file ? "" : line.file + ":") + std::to_string(line.line),
         format("{:.1f}%", 100 * share_of_time(line, kernel)), cell(c.sectors, c.ideal_sectors),
         cell(c.wavefronts, c.ideal_wavefronts), cell(c.constant_passes, c.constant_requests),
         cell(c.local_bytes, c.local_bytes), cell(c.global_atomics, c.most_at_global_address),
         cell(c.shared_atomics, c.most_at_shared_address), cell(c.barriers, c.barriers),
         format_percent(c.active_share()), cell(c.split_branches, c.split_branches),
         cell(c.flops, c.flops)});
  }
  drop_empty_columns(table);
  return table;
}

// Each counted line comes with the two before it, which for the first are mostly the kernel's head.
std::vector<Listing> listings_of(const KernelRecord& kernel, const RunInfo& run) {
  std::map<std::string, std::map<unsigned, double>> shares;
  for (const LineCounts& line : kernel.lines) {
    for (unsigned near = std::max(line.line, 3U) - 2; near < line.line; ++near) {
      shares[line.file].try_emplace(near, 0);
    }
    shares[line.file][line.line] = share_of_time(line, kernel);
  }
  std::vector<Listing> listings;
  for (const auto& [file, lines] : shares) {
    Listing listing{file};
    for (const auto& [number, share] : lines) {
      const std::optional<std::string> text = source_line(run, file, number);
      if (!text || (listing.lines.empty() && trim(*text).size() <= 1)) continue;
      if (!listing.lines.empty() && listing.lines.back().number + 1 != number) {
        listing.lines.push_back({0, "..."});
      }
      std::string& shown = listing.lines.emplace_back(Listing::Line{number, "", share}).text;
      for (const char c : *text) {
        shown += c == '\t' ? std::string(4 - shown.size() % 4, ' ') : std::string(1, c);
      }
    }
    if (!listing.lines.empty()) listings.push_back(std::move(listing));
  }
  return listings;
}

}  // namespace gpuhost
