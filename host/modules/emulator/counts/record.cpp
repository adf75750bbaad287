#include "host/modules/emulator/counts/record.hpp"

#include <gpuhost/support/kernel_records.hpp>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <tuple>

#include "host/modules/emulator/counts/wastes.hpp"

namespace gpuhost::emulator {
namespace {

Counts counts_of_steps(const Instruction& instruction, const Steps& steps) {
  const auto if_is = [&](bool holds) { return holds ? steps.executions : 0; };
  return {.instructions = if_is(instruction.is_written),
          .active_lanes = instruction.is_written ? 32 * steps.executions - steps.inactive_lanes : 0,
          .flops = instruction.flops * (32 * steps.executions - steps.resting_lanes),
          .barriers = if_is(instruction.unit == Unit::barrier),
          .shuffles = if_is(instruction.unit == Unit::shuffle),
          .branches = if_is(instruction.has_condition),
          .split_branches = steps.splits,
          .tensor_products = if_is(instruction.unit == Unit::tensor)};
}

// What has met at an address includes the atomics of other instructions.
double queued(const Counts& counts) {
  return static_cast<double>(std::min(counts.most_at_global_address, counts.global_atomics));
}

std::vector<Labour> labour_of(const CountedLaunch& launch, const std::vector<DramTraffic>& dram) {
  const LaunchTally& tally = launch.tally;
  std::vector<Labour> all;
  double at_addresses = 0;
  for (std::uint32_t i = 0; i < tally.steps.size(); ++i) {
    if (tally.steps[i].executions == 0) continue;
    const Instruction& instruction = launch.code.instructions[i];
    Labour& labour = all.emplace_back(Labour{.instruction = instruction,
                                             .steps = tally.steps[i],
                                             .counts = counts_of_steps(instruction, tally.steps[i]),
                                             .dram = dram[i]});
    const auto traffic = tally.traffic.find(i);
    if (traffic == tally.traffic.end()) continue;
    labour.counts += traffic->second.counts;
    std::ranges::copy(traffic->second.figures, labour.figures.begin());
    labour.example = &traffic->second.example;
    at_addresses += queued(labour.counts);
  }
  const Rates& rates = launch.gpu.rates;
  const double queue =
      std::max(static_cast<double>(tally.float_turns) / rates.one_address_float_rate,
               static_cast<double>(tally.integer_turns) / rates.one_address_integer_rate);
  for (Labour& labour : all) {
    const double own = queued(labour.counts);
    if (own > 0) labour.atomic_seconds = queue * own / at_addresses;
  }
  return all;
}

// From the counted blocks to all. An address that takes the atomics of several of those will take
// those of the others too.
Counts scaled_up(const Counts& counts, const Model& model, const Seating& seating) {
  Counts scaled = counts.scaled_by(model.scale());
  const auto most = static_cast<double>(counts.most_at_global_address);
  if (most * static_cast<double>(seating.blocks) > 2 * static_cast<double>(scaled.global_atomics) &&
      most > 2) {
    scaled.most_at_global_address = std::llround(most * model.scale());
  }
  return scaled;
}

double peak_flops_per_second(const Gpu& gpu, const std::vector<Labour>& labour) {
  std::map<Unit, std::uint64_t> flops{{Unit::float32, 0}};
  for (const Labour& one : labour) flops[one.instruction.unit] += one.counts.flops;
  const Unit unit =
      std::ranges::max_element(flops, {}, [](auto& one) { return one.second; })->first;
  const double a_cycle = unit == Unit::float64   ? 64 / gpu.rates.double_cycles
                         : unit == Unit::float16 ? 128 / gpu.rates.half_cycles
                         : unit == Unit::tensor  ? gpu.rates.tensor_flops_a_cycle
                                                 : 2 * gpu.device.cores_per_multiprocessor;
  return a_cycle * gpu.device.multiprocessors * gpu.device.clock_hz;
}

// The same work on other numbers of warps changes only how much of the latency is hidden.
int knee_warps(const CountedLaunch& launch, const Model& model) {
  const int warps = launch.seating.neighbours(launch.gpu.device) * launch.seating.warps;
  const auto seconds_with = [&](int others) {
    Load load = model.whole();
    load[Load::latency] *= static_cast<double>(warps) / others;
    return model.seconds(load);
  };
  int few = 0;
  int enough = launch.gpu.device.max_threads_per_multiprocessor / 32;
  for (const double best = seconds_with(enough); enough - few > 1;) {
    const int middle = (few + enough) / 2;
    (0.95 * seconds_with(middle) <= best ? enough : few) = middle;
  }
  return enough;
}

void add_lines(const Launched& launch, Sites& sites, KernelRecord& record) {
  std::map<Site, LineCounts> by_site;
  for (const Labour& labour : launch.labour) {
    LineCounts& line = by_site[labour.instruction.site];
    line.counts += labour.counts;
    line.seconds += launch.model.share_of(launch.model.load_of(labour));
  }
  std::map<std::pair<std::string, unsigned>, LineCounts> by_place;
  for (const auto& [site, part] : by_site) {
    if (part.counts.instructions == 0) continue;
    LineCounts& line = by_place[file_and_line(sites.origin(site).line)];
    line.counts += scaled_up(part.counts, launch.model, launch.seating);
    line.seconds += part.seconds;
  }
  for (auto& [place, line] : by_place) {
    std::tie(line.file, line.line) = place;
    record.lines.push_back(std::move(line));
  }

  std::vector<Waste> wastes;
  for (auto& [waste, site] : find_wastes(launch)) {
    if (site) std::tie(waste.file, waste.line) = file_and_line(sites.origin(*site).line);
    wastes.push_back(std::move(waste));
  }
  add_wastes(record.estimate.value().wastes, wastes);
}

}  // namespace

void describe_launch(const CountedLaunch& launch, Sites* sites, KernelRecord& record) {
  LaunchTally& tally = launch.tally;
  const Rates& rates = launch.gpu.rates;
  std::vector<DramTraffic> dram(tally.steps.size());
  tally.sample.thin(tally.visits);
  const double data_bytes = tally.sample.data_bytes(tally.visits);
  launch.cache.sample.level = std::max(launch.cache.sample.level, tally.sample.level);
  launch.cache.pass(tally.visits, rates.l2_usable_bytes, dram);
  const std::vector<Labour> labour = labour_of(launch, dram);
  const Model model(launch.gpu, launch.seating, tally, labour);

  Counts counts{.blocks = tally.blocks};
  Estimate estimate{.seconds = model.launch_seconds() + model.seconds(model.whole()),
                    .limits = model.limits(),
                    .data_bytes = model.scale() * data_bytes,
                    .peak_flops_per_second = peak_flops_per_second(launch.gpu, labour),
                    .knee_warps = knee_warps(launch, model)};
  for (const Labour& one : labour) {
    counts += one.counts;
    estimate.dram_bytes += model.scale() * (one.dram.read_bytes + one.dram.written_bytes);
  }
  double allocated = 0;
  for (const auto& [start, bytes] : tally.allocations) allocated += static_cast<double>(bytes);
  if (tally.blocks < launch.seating.blocks) {  // the other blocks may share data with the sample
    estimate.data_bytes = std::min(estimate.data_bytes, std::max(allocated, data_bytes));
  }
  // It comes from a sample of the lines, but no more can be touched than is read and written.
  estimate.data_bytes =
      std::min({estimate.data_bytes, 2 * allocated,
                model.scale() * static_cast<double>(counts.sectors * sector_bytes)});
  estimate.data_seconds =
      estimate.data_bytes / std::max(rates.dram_read_rate, rates.dram_copy_rate);

  record.seconds = estimate.seconds;
  record.bound = largest_limit(estimate);
  record.counts = scaled_up(counts, model, launch.seating);
  record.counted_share = 1 / model.scale();
  record.estimate = std::move(estimate);
  if (sites == nullptr) return;
  add_lines({launch.code, launch.gpu, launch.seating, labour, model, record}, *sites, record);
}

}  // namespace gpuhost::emulator
