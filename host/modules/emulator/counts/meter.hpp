// Switches counting on, and turns what the counters of a launch have collected into its record.
//
// Translation gives each op an Instruction, which is its cost (instruction.hpp). A launch opens a
// LaunchMeter, and each worker gets a Counter from it, which hears every step and request of the
// counted blocks. The workers hand in their tallies (tally.hpp). `describe` then makes the record
// (record.hpp), with the time from estimate.hpp and, by line, the wastes from wastes.hpp.
#pragma once

#include <gpuhost/results.hpp>

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/modules/emulator/counts/counter.hpp"
#include "host/modules/emulator/runtime/engine.hpp"

namespace gpuhost::emulator {

// A launch of more warp instructions than this is counted on a sample of its blocks. Once launches
// of one shape have come to as many, a later one with the same arguments takes an earlier's counts.
inline constexpr std::uint64_t most_counted_instructions = 1'000'000'000;

// From now on the device has this GPU's multiprocessors, and times are estimated for it.
GPUHOST_EMULATOR_EXPORT void play_gpu(const Gpu& gpu);

struct MeterSettings {
  bool by_line = false;
  bool keeps_cache = false;  // L2 has what the last metered work has left in it
  // If the results do not matter: the launch, counted from 1, whose uncounted blocks need not run.
  std::size_t last_launch = 0;
};

struct MeterReading {
  double seconds = 0;  // of all kernels, copies and fills, one after the other; 0 if there was none
  bool skipped_blocks = false;
};

// Only after `play_gpu`, and never while analyses are on.
GPUHOST_EMULATOR_EXPORT void start_meter(const MeterSettings& settings);
GPUHOST_EMULATOR_EXPORT MeterReading stop_meter();

// The estimated seconds of a copy or a fill; empty while the meter is off.
std::optional<double> meter_transfer(const Transfer& transfer);

class LaunchMeter {
 public:
  // Null while the meter is off. `polls` is for a kernel whose blocks may wait for each other.
  static std::unique_ptr<LaunchMeter> open(const KernelCode& code, const KernelFacts& facts,
                                           const Grid& grid, std::span<const std::byte> arguments,
                                           bool polls);

  // Where blocks meet in atomics, what they do can depend on who comes first. One core then runs
  // them all, so that the counts are the same every time.
  bool needs_one_core() const { return is_counted() && (polls_ || code_.has_global_atomics); }

  // Whether to count only a sample follows from the first few blocks, so no other may begin before
  // those have been seen, each with the instructions that it took.
  bool awaits_first_blocks() const { return is_counted() && stride_ == 0; }
  void see_early_block(std::uint64_t instructions);
  bool is_sampled() const { return stride_ > 1; }

  bool is_counted() const { return earlier_ == nullptr; }
  bool counts(std::uint64_t block) const;
  bool skips(std::uint64_t block) const { return may_skip_ && !counts(block); }

  Counter make_counter() const;
  void hand_in(LaunchTally tally);

  // After the last counter has been handed in.
  void describe(KernelRecord& record, Sites& sites);

  struct History;
  LaunchMeter(const KernelCode& code, const Seating& seating, History& history, bool polls);

 private:
  const KernelCode& code_;
  Seating seating_;
  History& history_;                       // of the launches of its shape so far
  const KernelRecord* earlier_ = nullptr;  // whose counts it takes
  std::string arguments_;                  // their bytes
  bool polls_;
  std::vector<std::uint64_t> early_blocks_;
  bool may_skip_ = false;
  std::uint64_t stride_ = 0;  // one run of blocks in this many is counted
  std::uint64_t run_ = 1;
  std::mutex mutex_;
  LaunchTally tally_;
};

}  // namespace gpuhost::emulator
