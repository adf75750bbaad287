// The one interface between the emulator and its analyses. The runtime announces launches and what
// happens to memory, an engine announces what threads do, and every analysis hears both.
//
// No event shows how an engine runs threads. Each names the lanes of a warp that it is about: one
// lane where threads run one at a time, and up to 32 where a warp runs as a whole.
#pragma once

#include <bit>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "host/modules/emulator/runtime/grid.hpp"
#include "host/modules/emulator/runtime/regions.hpp"

namespace gpuhost::emulator {

// A place in the user's code, such as one load or one barrier. An engine numbers them from 0.
enum class Site : std::uint32_t {};

// Takes "/home/me/kernel.cu:12" apart. Without -lineinfo there is no line, and both parts are
// empty.
std::pair<std::string, unsigned> file_and_line(const std::string& text);

// What an engine knows of its sites.
class Sites {
 public:
  // "kernel.cu:12" for each. This may start a program, so ask for many at once.
  virtual std::vector<std::string> lines(std::span<const Site> sites) = 0;

  // For a site that `lines` has been asked about.
  struct Origin {
    std::string line;         // "/home/me/kernel.cu:12"
    bool is_library = false;  // no line of the user's own kernels leads to it
  };
  virtual Origin origin(Site) { return {}; }

 protected:
  ~Sites() = default;
};

enum class AccessKind : unsigned {
  read,
  write,
  volatile_read,
  volatile_write,
  atomic_read,
  atomic_write,
  block_atomic,  // atomicAdd_block and its kin
};

inline bool is_plain(AccessKind kind) { return kind <= AccessKind::write; }
inline bool is_atomic(AccessKind kind) { return kind >= AccessKind::atomic_read; }
inline bool is_store(AccessKind kind) {
  return kind != AccessKind::read && kind != AccessKind::volatile_read &&
         kind != AccessKind::atomic_read;
}

// "volatile read"
const char* name_of(AccessKind kind);

// What an atomic does with the value that it finds. Most compute the new value from it.
enum class Effect { usual, swaps, overwrites, keeps_extreme };

// What the code goes on to do with a value that it has read. An engine may be unable to tell.
// `rest_of_struct` is data that is only copied, along with a struct's earlier members.
enum class Purpose : unsigned { unknown, none, data, rest_of_struct, compared, only_compared };

inline bool is_data(Purpose purpose) {
  return purpose == Purpose::data || purpose == Purpose::rest_of_struct;
}

// One thread's part in a request. Threads are numbered within their block.
struct Touch {
  unsigned thread;
  Place place;
};

// Some threads of one warp.
struct Lanes {
  unsigned warp;  // within its block
  unsigned mask;

  static Lanes of(unsigned thread) { return {thread / 32, 1U << thread % 32}; }
  unsigned thread(unsigned lane) const { return 32 * warp + lane; }
  unsigned first_thread() const { return thread(std::countr_zero(mask)); }
};

// The values of a store.
class StoredValues {
 public:
  virtual void copy(int lane, void* to) const = 0;

 protected:
  ~StoredValues() = default;
};

// One load, store or atomic, as some lanes of a warp make it together in or near one region.
struct Request {
  enum Pattern { scattered, one_place, adjacent };  // only all 32 lanes count as adjacent

  AccessKind kind;
  Effect effect;
  Site site;
  std::size_t bytes;  // for each lane
  Lanes lanes;
  const Region* region;                         // null for the host's memory
  std::span<const std::ptrdiff_t, 32> offsets;  // by lane; without a region, these are addresses
  bool is_inside;                               // the region holds the bytes of all lanes
  Pattern pattern = scattered;
  Purpose purpose = Purpose::unknown;
  bool is_read_only = false;  // the code has promised that the kernel does not write there

  // Without these, a store must be of one lane, and be made before the next event.
  const StoredValues* stored = nullptr;

  Touch touch(int lane) const {
    const std::ptrdiff_t offset = offsets[lane];
    if (region == nullptr) return {lanes.thread(lane), {reinterpret_cast<const void*>(offset)}};
    return {lanes.thread(lane),
            {region->start + offset, region, offset, region->holds(offset, bytes)}};
  }
};

// __threadfence() does all three.
struct Fence {
  bool whole_device = true;
  bool acquires = true;  // what the thread's earlier reads of flags have brought
  bool releases = true;  // its earlier accesses, to those who read its later flags
};

// Lanes that wait at the same __syncthreads().
struct Arrival {
  Lanes lanes;
  Site site;
  bool may_be_skipped = false;  // the engine cannot tell if absent threads returned or went past
};

// The lanes that have come together in a shuffle, a vote or another function of a warp.
struct Meeting {
  Lanes lanes;
  std::span<const WarpCall, 32> calls;  // by lane; all have the same kind and mask
  std::span<const Site, 32> sites;      // by lane
  bool may_be_skipped = false;          // as in Arrival
  bool follows_results = false;         // the engine announces the use of an undefined one

  WarpCall call() const { return calls[std::countr_zero(lanes.mask)]; }
};

// Where an undefined value in a thread's own variables comes from.
struct Undefined {
  enum Cause { unset_variable, lane_not_in_mask, lane_has_exited, lane_not_in_block };
  enum class Use { store, atomic, address, branch };

  Cause cause;
  Site site;  // of the shuffle, or of the first computation with the variable
  Collective shuffle{};
  unsigned mask = 0;
  unsigned lane = 0;  // that the shuffle reads

  auto operator<=>(const Undefined&) const = default;
};

// An access to local memory that a GPU does not allow. An engine leaves out what it does not know.
struct LocalMisuse {
  enum Kind { overrun, foreign, atomic };  // `foreign` is to another thread's

  Kind kind;
  std::optional<AccessKind> access;
  std::ptrdiff_t offset = 0;    // from the start of the array
  std::size_t array_bytes = 0;  // with any padding behind it
};

// An analysis overrides the events that it needs. It only listens: it changes no memory and stops
// no launch. Events come one at a time, but the blocks of a launch may take turns.
class Analysis {
 public:
  virtual ~Analysis() = default;

  // Memory. A region can be allocated during a launch, as a __shared__ variable is.
  virtual void allocate(const Region&) {}
  virtual void release(const Region&) {}

  // Before a copy that fits, or a fill. A fill has no source, and the host's memory has no region.
  virtual void copy(const Place& /*to*/, const Place& /*from*/, std::size_t /*bytes*/) {}

  // These bytes mean nothing from now on, as when gpuhost has poisoned an output.
  virtual void discard(const Place&, std::size_t /*bytes*/) {}

  // Before code outside any kernel reads or writes in a region, or near one.
  virtual void host_access(const Place&, std::size_t /*bytes*/, AccessKind, Site) {}

  // Launches. The grid lasts until `end_launch`, which comes also if the launch stops early.
  virtual void begin_launch(const Grid&) {}
  virtual void end_launch(const Grid&) {}

  // An engine that runs one block at a time may keep the same shared regions for all. Another has
  // its own for each seat, and names them here. The blocks of a cluster begin together.
  virtual void begin_block(const Block&, std::span<const Region* const> /*shared*/) {}

  // The threads that made the last accesses have ended or must wait, so their stores are in memory.
  virtual void end_turn() {}

  // `ran_to_end` is false for threads that left by `return`.
  virtual void end_threads(const Block&, Lanes, bool /*ran_to_end*/) {}

  // Before a kernel loads or stores. What a thread does with its own variables is left out, so a
  // touch that has no region is one of the host's memory.
  virtual void access(const Block&, const Request&) {}

  // All live threads have arrived, and are about to go on. Arrivals are ordered by first thread.
  virtual void pass_barrier(const Block&, std::span<const Arrival>) {}
  virtual void pass_collective(const Block&, const Meeting&) {}
  virtual void fence(const Block&, Lanes, Fence) {}

  // For every other kind of barrier, which `key` stands for. What lanes did before they signal
  // comes before what lanes do after they next receive.
  virtual void signal(const Block&, Lanes, const void* /*key*/) {}
  virtual void receive(const Block&, Lanes, const void* /*key*/) {}

  // What a thread does wrong with its own variables.
  virtual void use_undefined(const Block&, unsigned /*thread*/, Site, Undefined::Use,
                             const Undefined&) {}
  virtual void misuse_local(const Block&, unsigned /*thread*/, Site, const LocalMisuse&) {}

  // After either of these, the engine stops the launch. Only the simulator goes on from a mask that
  // leaves out its own lane.
  virtual void misalign(const Block&, const Touch&, std::size_t /*alignment*/, Site) {}
  virtual void break_collective(const Block&, unsigned /*thread*/, Site,
                                const std::string& /*cause*/) {}
};

// Switches analyses on for the rest of the process. Call it once, before anything is allocated.
void start_analyses(std::vector<std::unique_ptr<Analysis>> list);

// The rest is for those who announce events.

extern __attribute__((visibility("hidden"))) std::span<const std::unique_ptr<Analysis>> analyses;

// Ask this before building an event. It is all that analyses cost while they are off.
inline bool analysing() { return !analyses.empty(); }

// Keeps apart the events of different host threads. A launch holds it throughout, so a kernel's
// own events need not take it.
[[nodiscard]] std::unique_lock<std::recursive_mutex> lock_events();

// As in announce<&Analysis::begin_launch>(grid).
template <auto event, class... Arguments>
void announce(const Arguments&... arguments) {
  // Each unrolled call has one target, which the processor predicts.
#pragma GCC unroll 4
  for (const auto& analysis : analyses) (analysis.get()->*event)(arguments...);
}

}  // namespace gpuhost::emulator
