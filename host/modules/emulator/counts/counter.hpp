// Counts what some blocks of a launch do. Each of the processor's cores has a counter of its own.
//
// It also times each warp as if it had a multiprocessor to itself. An instruction starts once its
// inputs are ready. Like the assembler, which moves loads upward, it may start ahead of earlier
// ones, but never ahead of a branch or a barrier. The time of a block's slowest warp is its
// critical path.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "host/modules/emulator/counts/requests.hpp"
#include "host/modules/emulator/counts/tally.hpp"
#include "host/modules/emulator/gpus/gpu.hpp"

namespace gpuhost::emulator {

// How a launch fits on the GPU.
struct Seating {
  std::uint64_t blocks = 0;
  unsigned warps = 0;     // in a block
  unsigned resident = 1;  // blocks that a multiprocessor holds at once
  unsigned registers = 0;
  std::size_t shared_bytes = 0;  // of a block
  std::size_t local_bytes = 0;   // of a thread

  // The blocks that do share a multiprocessor, and the L1 that their shared memory leaves.
  unsigned neighbours(const DeviceInfo& device) const;
  double l1_bytes(const DeviceInfo& device) const;
};

struct BlockClock;

// All its times are cycles, which go on rising from one block to the next.
struct WarpClock {
  BlockClock* block = nullptr;
  std::vector<std::int64_t> ready;  // by register

  std::int64_t floor = 0;                // of the last branch or barrier
  std::int64_t issued = 0;               // since then
  std::int64_t latest = 0;               // the latest start of an instruction
  std::int64_t horizon = 0;              // when the last result is ready
  std::int64_t start = 0;                // of the instruction in hand
  std::array<std::int64_t, 4> stored{};  // by Memory: the start of the last store

  std::array<std::int64_t, 64> in_flight{};  // when the last loads' words arrive
  std::int64_t loaded = 0;                   // when all its loads from global memory have arrived
  unsigned words_loaded = 0;
  unsigned far_loads = 0;  // since the floor
  unsigned iterations = 0;
  std::uint32_t barrier = 0;  // the last instruction that was one
};

struct BlockClock {
  explicit BlockClock(unsigned cache_lines) : cache(cache_lines) {}

  struct Known {
    std::uint64_t first = 0;
    std::uint64_t bytes = 0;
  };

  std::uint64_t number = 0;
  std::int64_t began = 0;
  std::uint64_t issued = 0;
  std::vector<WarpClock> warps;
  BlockCache cache;
  std::vector<Known> allocations;  // in the order of their first use
  std::array<std::uint64_t, 32> constant_lines{};
  std::vector<std::uint32_t> atomics;  // by word of shared memory
  std::vector<Visit> visits;
};

class Counter {
 public:
  Counter(const KernelCode& code, const Gpu& gpu, const Seating& seating);

  // It lasts until the block ends.
  BlockClock& begin_block(std::uint64_t number);
  void end_block(BlockClock& block);

  // Before each instruction, also one whose predicate holds for no lane.
  [[gnu::always_inline]] const Instruction& execute(WarpClock& warp, std::uint32_t index,
                                                    unsigned active, unsigned working);

  // After that, for each request that it makes.
  void access(WarpClock& warp, std::uint32_t index, Memory memory, Access access,
              const LaneAddresses& request);

  // `warps` has a bit for each that has arrived.
  void pass_barrier(BlockClock& block, unsigned warps);

  std::uint64_t instructions() const;  // so far
  LaunchTally take() && { return std::move(tally_); }

 private:
  // The shape of an instruction's last request, since the next mostly has the same.
  struct Memo {
    Traffic* traffic = nullptr;
    std::array<std::uint32_t, 32> offsets{};  // from the first lane
    unsigned lanes = 0;
    unsigned bytes = 0;
    unsigned misalignment = 0;  // of the first lane, within its word
    Memory memory = Memory::global;
    bool is_dense = false;
    Wavefronts wavefronts;
    unsigned addresses = 0;
  };

  // An instruction's cycles on this GPU.
  struct Pace {
    std::int32_t latency;
    std::int32_t issue;  // until its warp can issue the next
  };

  // A request in hand.
  struct Pending {
    WarpClock& warp;
    std::uint32_t index;
    Memory memory;
    Access access;
    const LaneAddresses& request;
    const Memo& memo;
    Traffic& traffic;
  };

  // When a request's values arrive, if it starts at 0.
  struct Delay {
    std::int64_t near = 0;
    std::int64_t conflicts = 0;
    std::int64_t far = 0;
  };

  // A line as the models of the caches know it.
  struct Placed {
    std::uint64_t offset;  // in lines from the start of its allocation
    std::uint64_t place;
    bool is_table;  // so small that the first blocks leave it in L1 for all others
  };

  void end_stretch(WarpClock& warp, std::uint32_t index, unsigned active, unsigned working);
  Memo& memo_of(std::uint32_t index, Memory memory, Access access, const LaneAddresses& request);
  Delay access_global(const Pending& pending);
  Delay access_shared(const Pending& pending);
  Delay access_constant(const Pending& pending);
  Delay access_local(const Pending& pending);
  std::int64_t load_lines(const Pending& pending);
  void count_global_atomics(const Pending& pending);
  void keep_example(const Pending& pending, unsigned excess) const;
  Placed place_of(BlockClock& block, std::uint64_t line);
  void visit_l2(const Pending& pending, const Placed& placed, Visit visit);

  const KernelCode& code_;
  const Gpu& gpu_;
  Seating seating_;
  const Instruction* instructions_;
  const std::uint32_t* registers_;
  std::vector<Pace> paces_;
  std::int64_t step_latency_;
  std::int64_t branch_latency_;
  unsigned most_in_flight_;  // words
  unsigned cache_lines_;
  std::uint64_t table_bytes_;

  LaunchTally tally_;
  std::vector<std::unique_ptr<Memo>> memos_;
  std::vector<std::unique_ptr<BlockClock>> blocks_;
  std::vector<BlockClock*> spare_blocks_;
  TouchedLines touched_;

  // Global atomics by word, and the turns that they take in each 256 bytes.
  struct AtomicPage {
    std::array<std::uint32_t, 64> words{};
    std::uint64_t turns = 0;
  };
  std::unordered_map<std::uint64_t, AtomicPage> atomic_pages_;
};

inline const Instruction& Counter::execute(WarpClock& warp, std::uint32_t index, unsigned active,
                                           unsigned working) {
  const Instruction& instruction = instructions_[index];
  const Pace pace = paces_[index];
  Steps& steps = tally_.steps[index];
  ++steps.executions;
  if (working != ~0U) {
    steps.inactive_lanes += std::popcount(~active);
    steps.resting_lanes += std::popcount(~working);
  }

  std::int64_t* const ready = warp.ready.data();
  const std::uint32_t* registers = registers_ + instruction.first_register;
  std::int64_t start = warp.floor;
  for (unsigned i = 0; i < instruction.inputs; ++i) start = std::max(start, ready[*registers++]);
  const std::int64_t done = start + pace.latency;
  for (unsigned i = 0; i < instruction.outputs; ++i) ready[*registers++] = done;

  warp.start = start;
  warp.issued += pace.issue;
  if (pace.issue != 0) warp.latest = std::max(warp.latest, start);
  steps.waits += std::max<std::int64_t>(done - warp.horizon, 0);
  warp.horizon = std::max(warp.horizon, done);
  if (instruction.unit >= Unit::branch || instruction.has_condition) {
    end_stretch(warp, index, active, working);
  }
  return instruction;
}

}  // namespace gpuhost::emulator
