// Barriers, fences and a warp's collectives. Their work is done in machine/.
#include <cstdint>
#include <initializer_list>

#include "host/modules/emulator/ptx/instructions/decoder.hpp"
#include "host/modules/emulator/ptx/machine/barriers.hpp"
#include "host/modules/emulator/ptx/machine/collectives.hpp"

namespace gpuhost::emulator::ptx {
namespace {

// The operands of a collective; see CollectiveSlot.
struct Exchange {
  Collective kind;
  Operand result{};  // may be a pair with the flag
  Operand flag{};
  Operand value{Operand::integer};
  Operand second{Operand::integer};
  Operand third{Operand::integer};
  Operand vote{Operand::integer};

  // The mask is the last operand of all of them.
  void emit(Decoder& d, std::uint32_t more_mode = 0) const {
    d.take("sync");
    const bool is_pair = result.kind == Operand::pair;
    d.write(is_pair ? result.parts[0] : result, b32).write(is_pair ? result.parts[1] : flag, pred);
    d.read(d.operand_count() - 1, b32).read(value, b32).read(second, b32).read(third, b32);
    d.read(vote, pred).emit(collective_handler(kind), static_cast<unsigned>(kind) | more_mode);
  }
};

// The modifiers name the kinds from `first` on, in their order.
Collective take_kind(Decoder& d, Collective first, std::initializer_list<std::string_view> names) {
  const int index = d.take_one_of(names);
  if (index < 0) throw Missing{};
  return static_cast<Collective>(static_cast<int>(first) + index);
}

void decode_shuffle(Decoder& d) {
  const Collective kind = take_kind(d, Collective::shuffle, {"idx", "up", "down", "bfly"});
  d.take_type();
  if (d.operand_count() != 5) throw Missing{};  // without a mask, which no GPU has had since 2017
  Exchange{kind, d.operand(0), {}, d.operand(1), d.operand(2), d.operand(3)}.emit(d);
}

void decode_vote(Decoder& d) {
  Exchange vote{take_kind(d, Collective::ballot, {"ballot", "any", "all", "uni"})};
  (d.take_type() == pred ? vote.flag : vote.result) = d.operand(0);
  if (d.operand_count() != 3) throw Missing{};
  vote.vote = d.operand(1);
  vote.emit(d);
}

const Op* upper_half(Warp& warp, const Op& op, Mask lanes) {
  Each<std::uint32_t> halves;
  for (int lane = 0; lane < warp_size; ++lane) {
    halves[lane] = warp.lanes<std::uint64_t>(op[1])[lane] >> 32;
  }
  warp.write(op[0], halves, lanes);
  return op.next();
}

void decode_match(Decoder& d) {
  Exchange match{
      take_kind(d, Collective::match_any, {"any", "all"}), d.operand(0), {}, d.operand(1)};
  if (d.take_type().bits == 64) {
    match.second = d.temporary(b32);
    d.write(match.second, b32).read(1, b64).emit(upper_half);
  }
  match.emit(d);
}

void decode_reduction(Decoder& d) {
  const Collective kind = take_kind(d, Collective::add, {"add", "min", "max", "and", "or", "xor"});
  const Type type = d.take_type();
  if (!type.is_integer()) throw Missing{};
  const bool is_signed = type.is_signed() && kind != Collective::add;
  Exchange{kind, d.operand(0), {}, d.operand(1)}.emit(d, is_signed ? compares_signed : 0);
}

void decode_election(Decoder& d) { Exchange{Collective::elect, d.operand(0)}.emit(d); }

const Op* active_mask(Warp& warp, const Op& op, Mask lanes) {
  Each<std::uint32_t> masks;
  masks.fill(lanes);
  warp.write(op[0], masks, lanes);
  return op.next();
}

void decode_active_mask(Decoder& d) { d.write(0, d.take_type()).emit(active_mask); }

enum BarrierVote { count_votes, all_voted, any_voted };

const Op* fetch_votes(Warp& executing, const Op& op, Mask lanes) {
  const ResidentWarp& warp = resident(executing);
  if (op.mode == count_votes) {
    Each<std::uint32_t> counts;
    counts.fill(warp.barrier_result);
    warp.write(op[0], counts, lanes);
  } else {
    const bool holds = op.mode == all_voted ? warp.barrier_was_unanimous : warp.barrier_result != 0;
    warp.write_predicate(op[0], -Mask{holds}, lanes);
  }
  return op.next();
}

void decode_cluster_barrier(Decoder& d) {
  d.take_one_of({"release", "relaxed", "acquire"});
  const int action = d.take_one_of({"arrive", "wait"});
  if (action < 0) throw Missing{};
  d.emit(action == 0 ? arrive_at_cluster_barrier : wait_at_cluster_barrier);
  if (action == 1) d.emit(leave_cluster_barrier);
}

// bar.sync number, threads; and bar.red result, number, threads, vote. The threads may be left out.
void decode_barrier(Decoder& d) {
  d.take("aligned");
  d.take("cta");
  if (d.take("warp")) return Exchange{Collective::sync}.emit(d);
  if (d.take("cluster")) return decode_cluster_barrier(d);
  const bool only_arrives = d.take("arrive");
  const bool reduces = d.take("red");
  if (only_arrives) d.gather_warp();
  if (!only_arrives && !reduces && !d.take("sync")) throw Missing{};

  const Operand zero{Operand::integer};
  const bool has_threads = d.operand_count() > (reduces ? 3 : 1);
  d.read(reduces ? 1 : 0, u32).read(has_threads ? d.operand(reduces ? 2 : 1) : zero, u32);
  d.read(reduces ? d.operand(d.operand_count() - 1) : zero, pred);
  d.emit(only_arrives ? arrive_at_barrier : wait_at_barrier);
  if (!reduces) return;
  const int vote = d.take_one_of({"popc", "and", "or"});
  const Type type = d.take_type();
  if (vote < 0 || (type == pred) == (vote == count_votes)) throw Missing{};
  d.write(0, type).emit(fetch_votes, vote);
}

// Which way a fence orders one thread's accesses for the others. A plain proxy fence does not: it
// only orders a thread's own accesses with those of hardware such as the copy engine.
std::uint32_t take_directions(Decoder& d) {
  const bool is_proxy = d.take("proxy");
  if (d.take("acquire")) return fence_acquires;
  if (d.take("release")) return fence_releases;
  return is_proxy ? 0 : fence_acquires + fence_releases;
}

void decode_fence(Decoder& d) {
  const std::uint32_t directions = take_directions(d);
  while (d.take_one_of({"sc", "acq_rel", "alias", "async", "async::generic", "mbarrier_init",
                        "sync_restrict::shared::cta", "sync_restrict::shared::cluster"}) >= 0) {
  }
  d.take_space();
  const int scope = d.take_one_of({"cta", "cluster", "gl", "gpu", "sys"});
  if (scope > 0) d.polls();
  d.emit(fence, directions + (scope > 0 ? fence_spans_device : 0U));
}

}  // namespace

void add_synchronising_instructions(InstructionSet& set) {
  set.insert({{"shfl", decode_shuffle},
              {"vote", decode_vote},
              {"match", decode_match},
              {"redux", decode_reduction},
              {"elect", decode_election},
              {"activemask", decode_active_mask},
              {"bar", decode_barrier},
              {"barrier", decode_barrier},
              {"membar", decode_fence},
              {"fence", decode_fence}});
}

}  // namespace gpuhost::emulator::ptx
