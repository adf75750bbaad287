// The warps, blocks and clusters that are running.
//
// The lanes of a warp that are at the same op form a path. One path runs at a time, and the others
// are parked. The one that runs is the one furthest behind, and ops are laid out so that the place
// where branches join again comes after all of them. Lanes therefore meet again as they do on a
// GPU.
//
// In this folder, a worker is one of the host's threads that run blocks, not the worker process.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "host/modules/emulator/ptx/machine/launch.hpp"
#include "host/modules/emulator/ptx/machine/shuffler.hpp"
#include "host/modules/emulator/ptx/machine/warp.hpp"

namespace gpuhost::emulator::ptx {

// One call of a function, by some lanes of a warp.
struct Frame {
  const Function* function = nullptr;
  Frame* caller = nullptr;
  const Op* call = nullptr;
  unsigned depth = 0;
  std::uint32_t local_base = 0;
  std::uint32_t allocated = 0;  // by alloca, above its function's own variables
  Mask inside = 0;              // the lanes that have neither returned nor exited
  Storage registers;
  std::vector<Marks> marks;  // under analyses

  std::uint32_t local_end() const { return local_base + function->local_bytes + allocated; }
};

struct Path {
  enum State : std::uint8_t {
    ready,
    polling,     // it found nothing new in memory, and lets the others go first
    gathering,   // for the rest of its warp
    collective,  // for the lanes of its mask
    barrier,
    cluster_barrier,
  };

  const Op* op;  // the next; from `gathering` on, the one before it is what waits
  Frame* frame;
  Mask lanes;
  State state;
};

// Notices that a loop only waits: its atomic and volatile reads give what they gave last time.
struct PollHistory {
  std::uint64_t this_time = 0;  // a hash; 0 if there was no such read
  std::uint64_t last_time = 0;
  unsigned repeats = 0;
  unsigned iterations = 0;
  bool reads_global = false;
  bool since_clock = false;  // there has been such a read since the clock was last read
  Site site{};               // of the last such read

  // A sleep or a fence may be all that shows that a loop of plain loads is waiting.
  void suspect(const Op& op) {
    if (this_time != 0) return;
    this_time = 1;
    site = op.site;
    reads_global = true;
  }

  void add(const Op& op, std::uint64_t value, bool is_global) {
    site = op.site;
    since_clock = true;
    this_time = (this_time * 0x9E3779B97F4A7C15 + value) | 1;
    reads_global |= is_global;
  }
};

struct ResidentBlock;

struct ResidentWarp : Warp {
  // The running path.
  Frame* frame = nullptr;
  Mask active = 0;
  const Op* limit = nullptr;  // the nearest op at which a parked path could join it

  Mask live = 0;  // the lanes that have not exited
  std::vector<Path> parked;
  ResidentBlock* block = nullptr;
  unsigned index = 0;  // within its block
  bool has_started = false;
  WarpClock* clock = nullptr;  // null unless its block is counted

  int loop_budget = 0;    // iterations until its turn ends
  int access_budget = 0;  // the same for accesses, while analyses are on
  PollHistory polls;
  std::uint64_t clock_lead = 0;  // in nanoseconds
  std::uint64_t clock_jump = 0;
  const Op* last_clock_read = nullptr;

  Each<std::uint8_t> barrier_of{};  // which barrier each waiting lane has named
  std::uint32_t barrier_threads = 0;
  Mask barrier_votes = 0;
  bool has_arrived = false;          // all its lanes wait at one barrier, which has counted them
  std::uint32_t barrier_result = 0;  // the number of true votes at the last barrier
  bool barrier_was_unanimous = false;
  Mask at_cluster_barrier = 0;

  // Word w of lane l lies at index 32 * w + l. So a variable of all lanes is like a register.
  Storage local;

  // Under analyses: for each word of local memory, and for the values in a shuffle.
  std::vector<Marks> local_marks;
  Marks offered_marks;
  Marks received_marks;

  // Of the runtime's calls that kernels can make, by lane. Empty until one fails.
  std::vector<cudaError_t> last_errors;

  void enter(Frame& other) {
    frame = &other;
    banks[Slot::registers] = other.registers.data();
    banks[Slot::numbers] = other.function->numbers.data();
  }

  // Takes lanes out of the running path, to go on at `op` in the same function later.
  void park(const Op* op, Mask lanes, Path::State state) {
    parked.push_back({op, frame, lanes, state});
    active &= ~lanes;
  }

  // The same for a handler whose lanes must wait. Returns what the handler must return.
  const Op* suspend(const Op& op, Mask lanes, Path::State state) {
    park(op.next(), lanes, state);
    return active != 0 ? op.next() : nullptr;
  }

  Launch& launch() const;
  Shuffler& shuffler() const;
  Counter& counter() const;  // if it has a clock
  unsigned thread(int lane) const { return warp_size * index + lane; }
};

inline ResidentWarp& resident(Warp& warp) { return static_cast<ResidentWarp&>(warp); }

struct Barrier {
  Mask arrived = 0;       // a bit for each warp
  Mask waiting = 0;       // those of them that did not just arrive and go on
  unsigned expected = 0;  // warps; 0 stands for all that have not exited
  unsigned votes = 0;
  unsigned voters = 0;
};

struct Cluster;

struct ResidentBlock {
  Cluster* cluster = nullptr;
  std::uint64_t number = 0;
  uint3 index{};
  unsigned rank = 0;  // within its cluster
  unsigned seat = 0;
  Mask live_warps = 0;
  std::vector<ResidentWarp> warps;
  Storage bank;
  Storage shared;
  // Under analyses: one for each of Kernel::shared, and a last for the reserved bytes.
  std::vector<const Region*> regions;
  std::array<Barrier, 16> barriers;
  unsigned used_barriers = 0;   // a bit for each
  BlockClock* clock = nullptr;  // null unless it is counted

  Block for_events() const;
};

// What each worker keeps for all its warps.
struct Workspace {
  Launch* launch;
  Shuffler shuffler;
  std::array<Range, 64> recent_ranges;  // by op, since an op mostly stays within one allocation
  std::vector<std::unique_ptr<Frame>> frames;
  std::vector<Frame*> spare_frames;
  std::vector<Arrival> arrivals;  // at the last barrier, under analyses
  std::vector<Undefined> origins;
  std::map<Undefined, Mark> marks;  // of those
  std::optional<Counter> counter;

  Frame& take_frame(const Function& function, Mask lanes);
};

// The blocks that run together on one worker. Without a cluster launch, that is one block.
struct Cluster {
  Workspace* workspace = nullptr;
  std::vector<ResidentBlock> blocks;
  unsigned live_blocks = 0;
  bool at_barrier = false;         // some thread has arrived at the cluster's barrier
  std::uint8_t barrier_phase = 0;  // 0 or 1
  bool has_polled = false;
  bool waits_for_others = false;  // it has polled global memory
};

inline Launch& ResidentWarp::launch() const { return *block->cluster->workspace->launch; }
inline Shuffler& ResidentWarp::shuffler() const { return block->cluster->workspace->shuffler; }
inline Counter& ResidentWarp::counter() const {
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access)
  return *block->cluster->workspace->counter;
}
inline Block ResidentBlock::for_events() const {
  return {cluster->workspace->launch->grid, number, seat, rank};
}

}  // namespace gpuhost::emulator::ptx
