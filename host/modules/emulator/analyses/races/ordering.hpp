// Which earlier accesses PTX's memory model orders before what the current thread does now: its
// own, those before a barrier or a __syncwarp, and those that a flag has handed over.
//
// A hand-over takes four steps. The writer makes a fence and then sets the flag; the reader sees
// the flag and then makes a fence. Between the last two, the reader has only seen what was handed
// over.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <unordered_map>
#include <utility>
#include <vector>

#include "host/modules/emulator/analyses/races/knowledge.hpp"

namespace gpuhost::emulator {

enum class Order {
  none,
  seen_at_lock,  // as `seen`, where the flag was taken with atomicCAS
  seen,          // all is in place but the reader's fence
  full,
};

// The cases that need no search, for all threads of the current block. A copy stays in registers.
struct Horizon {
  Moment start = 0;    // of the block
  Moment barrier = 0;  // its last
  Moment span = 0;     // how many moments a block has
  Moment cluster_start = 0;

  bool in_block(Access access) const { return access.moment() - start < span; }

  // Shared memory is used again by later blocks, so there the earlier ones do not count.
  bool is_harmless(Access earlier, unsigned thread, bool in_shared_memory) const {
    const Moment since = earlier.moment() - start;
    return earlier.moment() < (in_shared_memory ? cluster_start : 1) || since < barrier - start ||
           (since < span && earlier.thread() == thread);
  }
};

class Ordering {
 public:
  void begin_launch(std::uint64_t blocks);
  void begin_block(const Block& block);

  // The rest is about this block, and this thread of it.
  void switch_to(const Block& block) { seat_ = &seats_[block.seat]; }
  void switch_to(unsigned thread) { thread_ = thread; }

  // True once a block has had more moments than an Access can tell apart.
  bool has_run_out() const { return has_run_out_; }

  void pass_barrier();

  // Every collective waits for its lanes' reads, but only __syncwarp makes their writes visible.
  void pass_collective(Lanes lanes, bool orders_writes);
  void fence(Lanes lanes, Fence kind);
  void signal(Lanes lanes, const void* key);
  void receive(Lanes lanes, const void* key);

  // An atomic or volatile store hands what a fence has released to those who load that word.
  // `writer` is the access that the load reads from.
  void store_flag(const void* address, bool keeps_earlier);
  void load_flag(const void* address, Access writer, bool in_shared_memory, bool takes_lock);
  bool is_fenced_flag(const void* address) const { return flags_.contains(address); }
  bool has_just_loaded(const void* address) const;

  // Whether the thread has read a flag that was set after the access, by its thread or its block.
  bool has_heard_from(Access access) const;

  const Horizon& horizon() const { return seat_->horizon; }
  Access now(Role role, Site site = {}) const { return {seat_->now, thread_, role, site}; }
  std::uint64_t block_of(Access access) const { return begun_[serial_of(access)].number; }
  bool in_same_block(Access a, Access b) const { return serial_of(a) == serial_of(b); }
  bool in_this_warp(Access access) const {
    return horizon().in_block(access) && access.thread() / 32 == thread_ / 32;
  }

  Order order_of(Access access);

 private:
  // What a thread, or a whole block since its last barrier, knows and has published.
  struct Views {
    Knowledge acquired = 0;
    Knowledge seen = 0;
    Knowledge seen_in_block = 0;  // that part of `seen` for which a block's fence suffices
    Knowledge seen_at_lock = 0;
    Knowledge released = 0;
    Knowledge released_in_block = 0;
    Access partner;  // the other thread's store to the flag that it read last
    const void* flag = nullptr;
  };

  struct LaneClocks {
    Moment whole_warp = 0;  // the last collective of all lanes
    // What lane i knows of lane j through others. Null until some lanes meet without the rest.
    std::unique_ptr<std::array<std::array<Moment, 32>, 32>> lanes;

    Moment between(unsigned lane, unsigned other) const {
      return std::max(whole_warp, lanes ? (*lanes)[lane][other] : 0);
    }
  };

  // A block that is running. Moments only rise, so an earlier block's clocks need no clearing.
  struct Seat {
    Horizon horizon;
    Moment now = 0;
    std::array<LaneClocks, 32> synced;  // at the last __syncwarp, which orders stores too
    std::array<LaneClocks, 32> met;     // at the last collective of any kind, which orders reads
    unsigned threads = 0;
    std::vector<Views> thread_views;  // since the last barrier; empty if there are none
    Views block_views;
    Knowledge barrier_fact = 0;  // made when a fence first needs it
  };

  struct Begun {
    std::uint64_t number = 0;
    Knowledge too_old = 0;  // to be about this block
  };

  struct Flag {
    Knowledge for_device = 0;
    std::map<Moment, Knowledge> for_block;  // by the block's start
  };

  std::size_t serial_of(Access access) const { return access.moment() >> time_bits_; }
  void tick();
  Views& own_views();
  void merge(Views& into, const Views& from);
  void advance(LaneClocks& clocks, unsigned lanes) const;
  Knowledge visible_now();
  bool covers(Knowledge Views::*view, Access access);

  unsigned time_bits_ = 0;
  bool has_run_out_ = false;
  std::vector<Begun> begun_;  // the launch's blocks, by the upper bits of their moments
  std::deque<Seat> seats_;
  Seat* seat_ = nullptr;
  unsigned thread_ = 0;

  Facts facts_;
  std::unordered_map<const void*, Flag> flags_;
  std::map<std::pair<Moment, const void*>, Knowledge> signals_;  // by the cluster's start
};

}  // namespace gpuhost::emulator
