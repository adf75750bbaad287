// wait_at_barrier parks its lanes. A warp arrives as a whole: at once if those were all its live
// lanes, or else when take_turn (paths.cpp) finds all its paths waiting at the same barrier. The
// worker then passes it over (`has_arrived`). The last warp to arrive, or to exit, opens the
// barrier and makes the parked paths ready; each warp goes on in its next turn.
#include "host/modules/emulator/ptx/machine/barriers.hpp"

#include <atomic>
#include <bit>

#include "host/modules/emulator/ptx/machine/events.hpp"
#include "host/modules/emulator/runtime/lanes.hpp"

namespace gpuhost::emulator::ptx {
namespace {

void open_if_complete(ResidentBlock& block, unsigned number) {
  Barrier& barrier = block.barriers[number];
  const bool has_all = (block.live_warps & ~barrier.arrived) == 0;
  if (!has_all && (barrier.expected == 0 ||
                   static_cast<unsigned>(std::popcount(barrier.arrived)) < barrier.expected)) {
    return;
  }
  if (analysing() && barrier.expected == 0) announce_barrier(block);
  if (block.clock != nullptr) block.warps[0].counter().pass_barrier(*block.clock, barrier.arrived);
  for_each_bit(barrier.waiting, [&](int index) {
    ResidentWarp& warp = block.warps[index];
    for (Path& path : warp.parked) path.state = Path::ready;
    if (analysing() && barrier.expected != 0) {
      announce_for<&Analysis::receive>(warp, warp.live, &barrier);
    }
    warp.has_arrived = false;
    warp.barrier_result = barrier.votes;
    warp.barrier_was_unanimous = barrier.votes == barrier.voters;
  });
  barrier = {};
  block.used_barriers &= ~(1U << number);
}

void arrive(ResidentWarp& warp, unsigned number, bool waits) {
  ResidentBlock& block = *warp.block;
  Barrier& barrier = block.barriers[number];
  barrier.arrived |= Mask{1} << warp.index;
  barrier.waiting |= Mask{waits} << warp.index;
  barrier.expected = (warp.barrier_threads + warp_size - 1) / warp_size;
  if (warp.barrier_votes != 0) barrier.votes += std::popcount(warp.barrier_votes & warp.live);
  barrier.voters += warp.live == all_lanes ? warp_size : std::popcount(warp.live);
  block.used_barriers |= 1U << number;
  warp.has_arrived = waits;
  if (analysing() && barrier.expected != 0) {
    announce_for<&Analysis::signal>(warp, warp.live, &barrier);
  }
  open_if_complete(block, number);
}

unsigned name_barrier(ResidentWarp& warp, const Op& op, Mask lanes) {
  const int first = std::countr_zero(lanes);
  const std::uint32_t number = warp.lanes<std::uint32_t>(op[0])[first];
  if (number >= warp.block->barriers.size()) {
    throw Fault{cudaErrorIllegalInstruction, first, "a block has only the barriers 0 to 15"};
  }
  warp.barrier_threads = warp.lanes<std::uint32_t>(op[1])[first];
  warp.barrier_votes = (warp.barrier_votes & ~lanes) | (warp.predicate(op[2]) & lanes);
  return number;
}

// For the analyses. A quick warp may signal the next phase before a slow one has received this one.
const void* cluster_key(const ResidentWarp& warp, unsigned phases_ago) {
  const Cluster& cluster = *warp.block->cluster;
  return reinterpret_cast<const char*>(&cluster) + (cluster.barrier_phase ^ phases_ago);
}

void open_if_complete(Cluster& cluster) {
  for (const ResidentBlock& block : cluster.blocks) {
    for (const ResidentWarp& warp : block.warps) {
      if ((warp.live & ~warp.at_cluster_barrier) != 0) return;
    }
  }
  cluster.at_barrier = false;
  cluster.barrier_phase ^= 1;
  for (ResidentBlock& block : cluster.blocks) {
    for (ResidentWarp& warp : block.warps) {
      warp.at_cluster_barrier = 0;
      for (Path& path : warp.parked) {
        if (path.state == Path::cluster_barrier) path.state = Path::ready;
      }
    }
  }
}

}  // namespace

const Op* fence(Warp& warp, const Op& op, Mask lanes) {
  const Fence kind{(op.mode & fence_spans_device) != 0, (op.mode & fence_acquires) != 0,
                   (op.mode & fence_releases) != 0};
  // A block runs on one core, so only a wider fence needs one of the processor's.
  if (kind.whole_device && kind.acquires && kind.releases) {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    resident(warp).polls.suspect(op);
  } else if (kind.whole_device) {
    std::atomic_thread_fence(std::memory_order_acq_rel);
  }
  if (analysing()) announce_for<&Analysis::fence>(resident(warp), lanes, kind);
  return op.next();
}

const Op* wait_at_barrier(Warp& executing, const Op& op, Mask lanes) {
  ResidentWarp& warp = resident(executing);
  const unsigned number = name_barrier(warp, op, lanes);
  for_each_bit(lanes, [&](int lane) { warp.barrier_of[lane] = number; });
  const Op* const next = warp.suspend(op, lanes, Path::barrier);
  if (lanes == warp.live) arrive(warp, number, true);
  return next;
}

const Op* arrive_at_barrier(Warp& executing, const Op& op, Mask lanes) {
  ResidentWarp& warp = resident(executing);
  arrive(warp, name_barrier(warp, op, lanes), false);
  return op.next();
}

void arrive_if_all_wait(ResidentWarp& warp) {
  if (warp.has_arrived) return;
  const unsigned number = warp.barrier_of[std::countr_zero(warp.live)];
  bool is_same = true;
  for_each_bit(warp.live, [&](int lane) { is_same &= warp.barrier_of[lane] == number; });
  if (is_same) arrive(warp, number, true);
}

const Op* arrive_at_cluster_barrier(Warp& executing, const Op& op, Mask lanes) {
  ResidentWarp& warp = resident(executing);
  if (analysing()) announce_for<&Analysis::signal>(warp, lanes, cluster_key(warp, 0));
  warp.at_cluster_barrier |= lanes;
  warp.block->cluster->at_barrier = true;
  open_if_complete(*warp.block->cluster);
  return op.next();
}

const Op* wait_at_cluster_barrier(Warp& executing, const Op& op, Mask lanes) {
  ResidentWarp& warp = resident(executing);
  const Mask early = lanes & warp.at_cluster_barrier;
  return early == 0 ? op.next() : warp.suspend(op, lanes, Path::cluster_barrier);
}

const Op* leave_cluster_barrier(Warp& executing, const Op& op, Mask lanes) {
  const ResidentWarp& warp = resident(executing);
  if (analysing()) announce_for<&Analysis::receive>(warp, lanes, cluster_key(warp, 1));
  return op.next();
}

void leave_barriers(ResidentWarp& warp) {
  ResidentBlock& block = *warp.block;
  if (block.cluster->at_barrier) open_if_complete(*block.cluster);
  if (warp.live != 0) return;
  block.live_warps &= ~(Mask{1} << warp.index);
  if (block.live_warps == 0) --block.cluster->live_blocks;
  for_each_bit(block.used_barriers, [&](int number) { open_if_complete(block, number); });
}

}  // namespace gpuhost::emulator::ptx
