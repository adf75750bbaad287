// A worker runs one cluster to its end before it starts the next, which is fastest. Only when all
// its clusters poll global memory does it start more, up to as many as the GPU would hold at once.
// So blocks can wait for each other exactly where they could on that GPU.
#include "host/modules/emulator/ptx/machine/worker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cfenv>
#include <cstring>
#include <memory>
#include <thread>
#include <vector>

#include "host/modules/emulator/ptx/machine/deadlock.hpp"
#include "host/modules/emulator/ptx/machine/events.hpp"
#include "host/modules/emulator/ptx/machine/paths.hpp"
#include "host/modules/emulator/ptx/machine/sites.hpp"
#include "host/modules/emulator/runtime/backlog.hpp"
#include "host/modules/emulator/runtime/errors.hpp"

namespace gpuhost::emulator::ptx {
namespace {

// A program that was linked with -ffast-math flushes denormals in all its threads.
class DefaultRounding {
 public:
  DefaultRounding() {
    std::fegetenv(&before_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultRounding(const DefaultRounding&) = delete;
  DefaultRounding& operator=(const DefaultRounding&) = delete;
  ~DefaultRounding() { std::fesetenv(&before_); }

 private:
  std::fenv_t before_{};
};

// A random round may have passed over the warps that could run.
bool is_stuck(const Cluster& cluster) {
  for (const ResidentBlock& block : cluster.blocks) {
    for (const ResidentWarp& warp : block.warps) {
      const auto can_run = [](const Path& path) { return path.state <= Path::polling; };
      if (!warp.has_started || std::ranges::any_of(warp.parked, can_run)) return false;
    }
  }
  return true;
}

class Worker {
 public:
  Worker(Launch& launch, Workspace& workspace)
      : launch_(launch),
        grid_(launch.grid),
        workspace_(workspace),
        watch_(launch.standstill),
        shape_(grid_.blocks.x / grid_.cluster.x, grid_.blocks.y / grid_.cluster.y,
               grid_.blocks.z / grid_.cluster.z),
        capacity_(std::max<std::uint64_t>(grid_.resident_blocks / volume(grid_.cluster), 1)) {}

  void run();

 private:
  bool claim(std::uint64_t& number);
  bool admit();
  std::unique_ptr<Cluster> make_cluster();
  void begin_block(ResidentBlock& block, uint3 cluster_index);
  bool run_round(Cluster& cluster);
  bool run_cluster(Cluster& cluster);
  void end_counting(Cluster& cluster);
  void sweep();
  bool may_wait_for_host();
  void report_deadlock(std::span<const std::unique_ptr<Cluster>> stuck, bool device_is_full);

  Launch& launch_;
  Grid& grid_;
  Workspace& workspace_;
  Watch watch_;
  dim3 shape_;  // of the grid, in clusters
  std::uint64_t capacity_;
  std::uint64_t next_ = 0;  // the clusters that it has claimed and not begun
  std::uint64_t end_ = 0;
  unsigned seats_ = 0;
  std::uint64_t idle_sweeps_ = 0;
  std::uint64_t instructions_seen_ = 0;  // by the meter
  std::vector<std::unique_ptr<Cluster>> running_;
  std::vector<std::unique_ptr<Cluster>> spare_;
};

// Clusters are handed out in ascending order. Where they may wait for each other, that goes one by
// one, since a claimed cluster that has not begun could keep all others waiting.
bool Worker::claim(std::uint64_t& number) {
  const bool polls = launch_.kernel.polls;
  if (polls && launch_.resident_clusters++ >= capacity_) {
    --launch_.resident_clusters;
    return false;
  }
  if (next_ == end_) {
    const std::uint64_t count = polls ? 1 : grid_.blocks_per_claim;
    next_ = std::min(grid_.next_block.fetch_add(count), volume(shape_));
    end_ = std::min(next_ + count, volume(shape_));
  }
  if (next_ == end_) {
    if (polls) --launch_.resident_clusters;
    return false;
  }
  number = next_++;
  return true;
}

std::unique_ptr<Cluster> Worker::make_cluster() {
  auto cluster = std::make_unique<Cluster>();
  cluster->workspace = &workspace_;
  cluster->blocks.resize(volume(grid_.cluster));
  const Kernel& kernel = launch_.kernel;
  for (ResidentBlock& block : cluster->blocks) {
    block.cluster = cluster.get();
    block.rank = &block - cluster->blocks.data();
    block.bank.reserve(kernel.banks[Slot::block].bytes);
    block.shared.reserve(launch_.shared_bytes);
    block.seat = seats_++;
    std::memset(block.shared.data(), unwritten_byte, block.shared.size());
    if (analysing()) open_shared_regions(launch_, block);
    block.warps.resize(divide_up(volume(grid_.threads), warp_size));
    for (ResidentWarp& warp : block.warps) {
      warp.block = &block;
      warp.index = &warp - block.warps.data();
      warp.banks[Slot::launch] = launch_.launch_bank.data();
      warp.banks[Slot::block] = block.bank.data();
      warp.banks[Slot::thread] =
          launch_.thread_banks.data() + warp.index * kernel.banks[Slot::thread].bytes;
    }
  }
  return cluster;
}

void Worker::begin_block(ResidentBlock& block, uint3 cluster_index) {
  const dim3 size = grid_.cluster;
  const uint3 within = coordinates(block.rank, size);
  const uint3 index{cluster_index.x * size.x + within.x, cluster_index.y * size.y + within.y,
                    cluster_index.z * size.z + within.z};
  block.number = number_of(index, grid_.blocks);
  block.index = index;
  launch_.kernel.banks[Slot::block].fill(block.bank.data(), {launch_, index}, false);
  block.live_warps = all_lanes >> (warp_size - block.warps.size());
  const bool is_counted = workspace_.counter && launch_.meter->counts(block.number);
  block.clock = is_counted ? &workspace_.counter->begin_block(block.number) : nullptr;
  for (ResidentWarp& warp : block.warps) {
    warp.clock = is_counted ? &block.clock->warps[warp.index] : nullptr;
    warp.live = lanes_of_warp(warp.index, volume(grid_.threads));
    warp.has_started = false;
    warp.last_clock_read = nullptr;
    warp.last_errors.clear();
  }
}

bool Worker::admit() {
  std::uint64_t number = 0;
  do {
    if (!claim(number)) return false;
  } while (launch_.meter && launch_.meter->skips(number));
  if (spare_.empty()) spare_.push_back(make_cluster());
  Cluster& cluster = *running_.emplace_back(std::move(spare_.back()));
  spare_.pop_back();
  cluster.live_blocks = cluster.blocks.size();
  for (ResidentBlock& block : cluster.blocks) begin_block(block, coordinates(number, shape_));
  if (analysing()) announce_cluster(cluster);
  return true;
}

// Gives each warp a turn. False if none could take it.
bool Worker::run_round(Cluster& cluster) {
  Shuffler& shuffler = workspace_.shuffler;
  bool has_run = false;
  for (std::size_t i = 0; i < cluster.blocks.size(); ++i) {
    std::vector<ResidentWarp>& warps =
        cluster.blocks[shuffler.pick(i, cluster.blocks.size())].warps;
    for (std::size_t place = 0; place < warps.size(); ++place) {
      ResidentWarp& warp = warps[shuffler.pick(place, warps.size())];
      if (warp.live != 0 && !warp.has_arrived) has_run |= take_turn(warp, watch_.if_on());
    }
  }
  return has_run;
}

// Runs it until it ends, some of its warps poll, or others are to go on. False if it is stuck.
bool Worker::run_cluster(Cluster& cluster) {
  cluster.has_polled = cluster.waits_for_others = false;
  while (cluster.live_blocks > 0 && !cluster.has_polled && !grid_.stopped) {
    if (!run_round(cluster) && is_stuck(cluster)) return false;
    if (workspace_.shuffler.interrupts() && running_.size() > 1) break;
  }
  return true;
}

void Worker::end_counting(Cluster& cluster) {
  if (!workspace_.counter) return;
  for (ResidentBlock& block : cluster.blocks) {
    if (block.clock != nullptr) workspace_.counter->end_block(*block.clock);
  }
  LaunchMeter& meter = *launch_.meter;
  if (!meter.awaits_first_blocks()) return;
  const std::uint64_t so_far = workspace_.counter->instructions();
  meter.see_early_block((so_far - std::exchange(instructions_seen_, so_far)) / seats_);
  if (meter.awaits_first_blocks()) return;
  // The first blocks are no fair part of a sample, so the count starts again if none is under way.
  if (meter.is_sampled() && running_.size() == 1) workspace_.counter.emplace(meter.make_counter());
  launch_.let_others_in();
}

void Worker::sweep() {
  const std::size_t count = running_.size();
  for (std::size_t place = 0; place < count; ++place) {
    const std::unique_ptr<Cluster>& cluster = running_[workspace_.shuffler.pick(place, count)];
    if (!run_cluster(*cluster)) return report_deadlock({&cluster, 1}, false);
  }

  bool has_polled = false;
  bool waits_for_others = false;
  std::size_t kept = 0;
  for (std::unique_ptr<Cluster>& cluster : running_) {
    if (cluster->live_blocks > 0) {
      has_polled |= cluster->has_polled;
      waits_for_others |= cluster->waits_for_others;
      std::swap(running_[kept++], cluster);
    } else {
      if (launch_.kernel.polls) --launch_.resident_clusters;
      end_counting(*cluster);
      spare_.push_back(std::move(cluster));
    }
  }
  running_.resize(kept);
  if (kept < count || !waits_for_others) idle_sweeps_ = 0;
  if (kept < count) return watch_.see_progress();

  // They may be waiting for another worker, so more are begun slowly at first.
  std::size_t admitted = 0;
  while (waits_for_others && launch_.kernel.polls && admitted <= kept / 2 && admit()) ++admitted;
  if (admitted > 0) return watch_.see_progress();
  if (waits_for_others && may_wait_for_host() && give_way_to_host()) return watch_.see_progress();
  if (has_polled && watch_.see_waiting()) {
    return report_deadlock(running_, waits_for_others && grid_.next_block < volume(shape_));
  }
  if (waits_for_others && !analysing()) std::this_thread::yield();
}

// Whether its threads have polled for longer than a wait for other blocks usually takes.
bool Worker::may_wait_for_host() {
  const bool is_alone = launch_.resident_clusters == running_.size();
  return ++idle_sweeps_ > 100 && (is_alone || watch_.if_on() != nullptr);
}

void Worker::report_deadlock(std::span<const std::unique_ptr<Cluster>> stuck, bool device_is_full) {
  std::string text = grid_.name + " is deadlocked:" + who_waits_where(stuck);
  if (device_is_full) {
    text += fmt::format(
        "\n  The GPU holds {} of its {} blocks at once, and the others start only when some of "
        "those end.",
        grid_.resident_blocks, volume(grid_.blocks));
  }
  fail_for_good(cudaErrorLaunchFailure, text);
  grid_.stopped = true;
}

void Worker::run() {
  try {
    // In any other order than the ascending one, blocks must run side by side to change places.
    const std::uint64_t threads = volume(grid_.threads) * volume(grid_.cluster);
    const std::uint64_t wanted =
        workspace_.shuffler.is_ascending()
            ? 1
            : std::min(capacity_, std::clamp<std::uint64_t>(8192 / threads, 2, 32));
    while (!grid_.stopped) {
      while (running_.size() < wanted && admit()) {
      }
      if (running_.empty()) return;
      sweep();
    }
  } catch (const Stop& stop) {
    const Fault& fault = stop.fault;
    if (fault.code != cudaErrorNotSupported) {
      return stop_launch(grid_, stop.warp.block->number, stop.warp.thread(fault.lane), fault.code,
                         line_of(stop.site) + ": " + fault.cause);
    }
    if (grid_.stopped.exchange(true)) return;
    fail_for_lack(fmt::format("the simulator lacks {}, which {} reaches at {}", fault.cause,
                              grid_.name, line_of(stop.site)));
  }
}

}  // namespace

void run_clusters(Launch& launch) {
  const DefaultRounding rounding;
  Workspace workspace{&launch, Shuffler(launch.grid)};
  try {
    if (launch.meter && launch.meter->is_counted()) {
      workspace.counter.emplace(launch.meter->make_counter());
    }
    Worker(launch, workspace).run();
  } catch (...) {
    launch.let_others_in();
    throw;
  }
  launch.let_others_in();
  if (workspace.counter) launch.meter->hand_in(std::move(*workspace.counter).take());
}

}  // namespace gpuhost::emulator::ptx
