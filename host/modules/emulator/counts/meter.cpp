#include "host/modules/emulator/counts/meter.hpp"

#include <gpuhost/support/process.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <tuple>
#include <utility>

#include "host/modules/emulator/counts/record.hpp"
#include "host/modules/emulator/runtime/device.hpp"
#include "host/modules/emulator/runtime/memory.hpp"
#include "host/modules/emulator/runtime/state.hpp"

namespace gpuhost::emulator {

struct LaunchMeter::History {
  std::uint64_t instructions = 0;
  std::map<std::string, KernelRecord> by_arguments;  // once those are too many
};

namespace {

// A launch with fewer blocks is always counted whole.
constexpr std::uint64_t fewest_blocks_to_sample = 256;

constexpr std::size_t blocks_to_judge_by = 4;
constexpr std::size_t most_remembered_launches = 16;  // of one shape

// A kernel, the sides of its grid and of its blocks, and its dynamic shared memory.
using Shape = std::tuple<const KernelCode*, std::array<unsigned, 6>, std::size_t>;

Shape shape_of(const KernelCode& code, const Grid& grid) {
  const dim3 blocks = grid.blocks;
  const dim3 threads = grid.threads;
  return {
      &code, {blocks.x, blocks.y, blocks.z, threads.x, threads.y, threads.z}, grid.dynamic_bytes};
}

struct Meter {
  std::mutex mutex;  // a host thread may copy while another's kernel runs
  Gpu gpu;
  bool is_on = false;
  MeterSettings settings;
  MeterReading reading;
  std::size_t launches = 0;
  SampledL2 cache;
  std::map<Shape, LaunchMeter::History> histories;
};

void add_visits(const void* start, std::size_t bytes, bool writes, std::vector<Visit>& visits) {
  const std::optional<Allocation> allocation = find_allocation(start);
  if (!allocation) return;
  const auto line_of = [](const void* address) {
    return reinterpret_cast<std::uint64_t>(storage_of(address)) / line_bytes;
  };
  Sample& sample = the<Meter>().cache.sample;
  const std::uint64_t first = line_of(start);
  for (std::uint64_t step = 0; step * line_bytes < bytes; ++step) {
    const std::uint32_t lot = spread(first + step - line_of(allocation->start));
    if (!sample.has(lot)) continue;
    Visit& visit =
        visits.emplace_back(Visit{first + step, static_cast<std::int64_t>(step), 0, lot});
    (writes ? visit.written : visit.read) = 15;
    visit.bytes = line_bytes;
    sample.thin(visits);
  }
}

}  // namespace

void play_gpu(const Gpu& gpu) {
  the<Meter>().gpu = gpu;
  set_played_device(gpu.device);
}

void start_meter(const MeterSettings& settings) {
  Meter& meter = the<Meter>();
  const std::lock_guard lock(meter.mutex);
  meter.is_on = environment_variable("GPUHOST_SIM_COUNTS") != "0";
  meter.settings = settings;
  meter.reading = {};
  meter.launches = 0;
  meter.histories.clear();
  if (!settings.keeps_cache) meter.cache = {};
}

MeterReading stop_meter() {
  Meter& meter = the<Meter>();
  const std::lock_guard lock(meter.mutex);
  meter.is_on = false;
  const Rates& rates = meter.gpu.rates;
  if (meter.reading.seconds > 0) {
    meter.reading.seconds += std::max(rates.first_launch_seconds - rates.next_launch_seconds, 0.0);
  }
  return meter.reading;
}

std::optional<double> meter_transfer(const Transfer& transfer) {
  Meter& meter = the<Meter>();
  const std::lock_guard lock(meter.mutex);
  if (!meter.is_on) return std::nullopt;
  std::vector<Visit> visits;
  if (transfer.from != nullptr) add_visits(transfer.from, transfer.bytes, false, visits);
  if (transfer.to != nullptr) add_visits(transfer.to, transfer.bytes, true, visits);
  const Rates& rates = meter.gpu.rates;
  std::vector<DramTraffic> traffic(1);
  meter.cache.pass(visits, rates.l2_usable_bytes, traffic);
  const double seconds =
      rates.next_launch_seconds +
      std::max(dram_seconds(traffic[0], rates),
               static_cast<double>(transfer.bytes) /
                   (transfer.involves_host ? rates.host_link_rate : rates.l2_write_rate));
  meter.reading.seconds += seconds;
  return seconds;
}

std::unique_ptr<LaunchMeter> LaunchMeter::open(const KernelCode& code, const KernelFacts& facts,
                                               const Grid& grid,
                                               std::span<const std::byte> arguments, bool polls) {
  Meter& meter = the<Meter>();
  const std::lock_guard lock(meter.mutex);
  if (!meter.is_on) return nullptr;
  const Seating seating{
      .blocks = volume(grid.blocks),
      .warps = static_cast<unsigned>((volume(grid.threads) + 31) / 32),
      .resident = std::max<unsigned>(grid.resident_blocks / meter.gpu.device.multiprocessors, 1),
      .registers = facts.registers > 0 ? static_cast<unsigned>(facts.registers) : 32,
      .shared_bytes = grid.static_bytes + grid.dynamic_bytes,
      .local_bytes = facts.local_bytes};
  History& history = meter.histories[shape_of(code, grid)];
  auto launch = std::make_unique<LaunchMeter>(code, seating, history, polls);
  launch->arguments_.assign(reinterpret_cast<const char*>(arguments.data()), arguments.size());
  const auto earlier = history.by_arguments.find(launch->arguments_);
  if (earlier != history.by_arguments.end()) launch->earlier_ = &earlier->second;
  launch->may_skip_ =
      ++meter.launches == meter.settings.last_launch && !polls && volume(grid.cluster) == 1;
  return launch;
}

LaunchMeter::LaunchMeter(const KernelCode& code, const Seating& seating, History& history,
                         bool polls)
    : code_(code),
      seating_(seating),
      history_(history),
      polls_(polls),
      stride_(seating.blocks < fewest_blocks_to_sample ? 1 : 0) {}

// The lightest block decides, since block 0 often has a job of its own. The sample is of blocks
// that a GPU would run at once, since those share data through L2.
void LaunchMeter::see_early_block(std::uint64_t instructions) {
  early_blocks_.push_back(instructions);
  if (early_blocks_.size() < blocks_to_judge_by) return;
  const double all =
      static_cast<double>(std::ranges::min(early_blocks_)) * static_cast<double>(seating_.blocks);
  const auto most = static_cast<double>(most_counted_instructions);
  const auto wanted = static_cast<std::uint64_t>(all <= most ? 1 : 4 * all / most);
  stride_ = std::clamp<std::uint64_t>(wanted, 1, seating_.blocks / 32) | 1;
  run_ = std::clamp<std::uint64_t>(seating_.blocks / stride_ / 8, 1,
                                   seating_.resident * the<Meter>().gpu.device.multiprocessors);
}

// It takes the middle run of each stride, so that work which grows along the grid comes out right.
bool LaunchMeter::counts(std::uint64_t block) const {
  return is_counted() && (stride_ <= 1 || block / run_ % stride_ == stride_ / 2);
}

Counter LaunchMeter::make_counter() const { return {code_, the<Meter>().gpu, seating_}; }

void LaunchMeter::hand_in(LaunchTally tally) {
  const std::lock_guard lock(mutex_);
  tally_.add(std::move(tally));
}

void LaunchMeter::describe(KernelRecord& record, Sites& sites) {
  Meter& meter = the<Meter>();
  const std::lock_guard lock(meter.mutex);
  if (earlier_ != nullptr) {
    record = *earlier_;
    record.counted_share = 0;
  } else if (tally_.blocks > 0) {
    describe_launch({code_, meter.gpu, seating_, tally_, meter.cache},
                    meter.settings.by_line ? &sites : nullptr, record);
    history_.instructions += record.counts.value().instructions;
    if (history_.instructions > most_counted_instructions &&
        history_.by_arguments.size() < most_remembered_launches) {
      history_.by_arguments.emplace(arguments_, record);
    }
  }
  meter.reading.seconds += record.seconds;
  meter.reading.skipped_blocks |= may_skip_ && record.counted_share < 1;
}

}  // namespace gpuhost::emulator
