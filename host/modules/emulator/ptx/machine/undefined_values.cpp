#include "host/modules/emulator/ptx/machine/undefined_values.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "host/modules/emulator/ptx/machine/spaces.hpp"
#include "host/modules/emulator/runtime/lanes.hpp"

namespace gpuhost::emulator::ptx {
namespace {

using Registers = std::span<const std::uint32_t>;

Mark mark_for(const ResidentWarp& warp, const Undefined& origin) {
  Workspace& workspace = *warp.block->cluster->workspace;
  std::vector<Undefined>& origins = workspace.origins;
  if (origins.size() + first_origin > std::numeric_limits<Mark>::max()) return defined;
  const auto [known, is_new] = workspace.marks.try_emplace(origin, origins.size() + first_origin);
  if (is_new) origins.push_back(origin);
  return known->second;
}

// One of these ops, as some lanes execute it.
struct Follower {
  Follower(Warp& executing, const Op& its_op)
      : warp(resident(executing)),
        op(its_op),
        flow(warp.frame->function->flows[op.mode]),
        marks(warp.frame->marks) {}

  Mask undefined_in(Registers registers) const {
    Mask lanes = 0;
    for (const std::uint32_t one : registers) lanes |= marks[one].undefined_lanes();
    return lanes;
  }

  Mark worst_of(Registers registers, int lane) const {
    Mark worst = defined;
    for (const std::uint32_t one : registers) worst = std::max(worst, marks[one][lane]);
    return worst;
  }

  // What comes of computing with a value. Libraries compute with unset variables on purpose, as CUB
  // does with the items that a last tile lacks.
  Mark computed_from(Mark mark) const {
    if (mark != unset) return mark;
    return op.is_library ? defined : mark_for(warp, {Undefined::unset_variable, op.site});
  }

  void set_outputs(int lane, Mark mark) const {
    for (const std::uint32_t output : flow.outputs) marks[output].set(lane, mark);
  }

  void define_outputs(Mask lanes) const {
    for (const std::uint32_t output : flow.outputs) marks[output].define(lanes);
  }

  void report(int lane, Mark mark, Undefined::Use use) const {
    if (mark < first_origin) return;
    announce<&Analysis::use_undefined>(
        warp.block->for_events(), warp.thread(lane), op.site, use,
        warp.block->cluster->workspace->origins[mark - first_origin]);
  }

  bool holds(int slot, int lane) const { return (warp.predicate(op[slot]) >> lane & 1) != 0; }
  bool settles_result(int input, int lane) const;
  Mark result_of(int lane) const;
  void check_local(int lane, std::uint64_t address) const;
  void move_local(int lane, std::uint32_t address) const;

  ResidentWarp& warp;
  const Op& op;
  const Flow& flow;
  std::vector<Marks>& marks;
};

// As the false one does in `has_value && value > 0`.
bool Follower::settles_result(int input, int lane) const {
  if (marks[flow.inputs[input]][lane] != defined) return false;
  if (flow.has_predicates) return holds(input, lane) == (flow.role == Role::unites);
  return warp.lanes<std::uint32_t>(op[input])[lane] == 0;
}

Mark Follower::result_of(int lane) const {
  if (const Mark mark = worst_of(flow.conditions, lane); mark != defined) {
    return computed_from(mark);
  }
  const Mark worst = worst_of(flow.inputs, lane);
  if (flow.role == Role::computes) return computed_from(worst);
  if (flow.role == Role::selects) {
    const Mark choice = marks[flow.inputs[2]][lane];
    if (choice != defined) return computed_from(choice);
    return marks[flow.inputs[holds(2, lane) ? 0 : 1]][lane];
  }
  if (flow.role == Role::masks || flow.role == Role::unites) {
    if (settles_result(0, lane) || settles_result(1, lane)) return defined;
  }
  if (worst != unset) return worst;

  // There are no marks for single bits, so a value that is set in part counts as defined.
  const auto is_unset = [&](std::uint32_t input) { return marks[input][lane] == unset; };
  return flow.role == Role::copies && std::ranges::all_of(flow.inputs, is_unset) ? unset : defined;
}

void Follower::check_local(int lane, std::uint64_t address) const {
  const Frame& frame = *warp.frame;
  LocalMisuse misuse{LocalMisuse::overrun,
                     flow.role == Role::loads ? AccessKind::read : AccessKind::write};
  const auto place = static_cast<std::int32_t>(address);
  const std::uint64_t owner = address & owner_bits;
  if (owner != 0 && owner != owner_of_local(warp, lane)) {
    misuse.kind = LocalMisuse::foreign;
  } else if (flow.array.bytes != 0) {
    misuse.offset = place - std::ptrdiff_t{frame.local_base + flow.array.offset};
    misuse.array_bytes = flow.array.bytes;
    if (misuse.offset >= 0 && misuse.offset < flow.array.bytes) return;
  } else if (static_cast<std::uint32_t>(place) < frame.local_end()) {
    return;
  }
  announce<&Analysis::misuse_local>(warp.block->for_events(), warp.thread(lane), op.site, misuse);
}

void Follower::move_local(int lane, std::uint32_t address) const {
  const bool loads = flow.role == Role::loads;
  const Registers values = loads ? Registers(flow.outputs) : Registers(flow.inputs).subspan(1);
  for (const std::uint32_t value : values) {
    if (address >= warp.frame->local_end()) return;
    const std::uint32_t last = address + flow.element_bytes - 1;
    if (loads) {
      marks[value].set(lane,
                       std::min(local_marks(warp, last)[lane], local_marks(warp, address)[lane]));
    } else {
      const Mark mark = flow.element_bytes >= 4 ? marks[value][lane] : defined;
      for (const std::uint32_t word : {address, last}) local_marks(warp, word).set(lane, mark);
    }
    address += flow.element_bytes;
  }
}

}  // namespace

Marks& local_marks(ResidentWarp& warp, std::uint32_t address) {
  // It covers the running call, so that no reference is lost while one op runs.
  const std::size_t words = std::max(address, warp.frame->local_end()) / 4 + 4;
  if (warp.local_marks.size() < words) warp.local_marks.resize(words);
  return warp.local_marks[address / 4];
}

void define_local(ResidentWarp& warp, int lane, std::uint32_t address, std::size_t bytes) {
  for (std::size_t i = 0; i < bytes && address + i < most_local_bytes; i += 4) {
    local_marks(warp, address + i).define(Mask{1} << lane);
  }
}

const Op* begin_marks(Warp& executing, const Op& op, Mask lanes) {
  const Follower follower(executing, op);
  ResidentWarp& warp = follower.warp;
  const Function& function = *warp.frame->function;
  follower.marks.resize(std::max<std::size_t>(follower.marks.size(), function.marked_registers));
  for (std::size_t i = 0; i < function.marked_registers; ++i) follower.marks[i].define(all_lanes);
  Marks all_unset;
  for (int lane = 0; lane < warp_size; ++lane) all_unset.set(lane, unset);
  for (const std::uint32_t output : follower.flow.outputs) follower.marks[output] = all_unset;

  const Stretch last = function.parameters.empty() ? Stretch{} : function.parameters.back();
  for (std::uint32_t offset = round_up(last.offset + last.bytes, 4); offset < function.local_bytes;
       offset += 4) {
    Marks& word = local_marks(warp, warp.frame->local_base + offset);
    for_each_bit(lanes, [&](int lane) { word.set(lane, unset); });
  }
  return op.next();
}

const Op* follow_values(Warp& warp, const Op& op, Mask lanes) {
  const Follower follower(warp, op);
  const Flow& flow = follower.flow;
  const Mask doubtful =
      lanes & (follower.undefined_in(flow.inputs) | follower.undefined_in(flow.conditions));
  follower.define_outputs(lanes & ~doubtful);
  for_each_bit(doubtful, [&](int lane) { follower.set_outputs(lane, follower.result_of(lane)); });
  return op.next();
}

const Op* follow_decision(Warp& warp, const Op& op, Mask lanes) {
  const Follower follower(warp, op);
  const Flow& flow = follower.flow;
  for_each_bit(lanes & follower.undefined_in(flow.inputs), [&](int lane) {
    const Mark mark = follower.computed_from(follower.worst_of(flow.inputs, lane));
    if (flow.role != Role::selects) {
      if (!op.is_library) follower.report(lane, mark, Undefined::Use::branch);
    } else if (mark != defined) {
      follower.set_outputs(lane, mark);
    }
  });
  return op.next();
}

const Op* follow_access(Warp& executing, const Op& op, Mask lanes) {
  const Follower follower(executing, op);
  const Flow& flow = follower.flow;
  const Warp& warp = executing;
  const Mask doubtful = lanes & follower.undefined_in(flow.inputs);
  if (!op.is_library) {
    for_each_bit(doubtful, [&](int lane) {
      follower.report(lane, follower.marks[flow.inputs[0]][lane], Undefined::Use::address);
    });
  }
  follower.define_outputs(lanes);

  const bool is_generic = flow.space == StateSpace::generic;
  for_each_bit(is_generic || flow.space == StateSpace::local ? lanes : doubtful, [&](int lane) {
    const std::uint64_t address =
        is_generic ? warp.lanes<std::uint64_t>(op[0])[lane] + op.offset
                   : static_cast<std::uint32_t>(warp.lanes<std::uint32_t>(op[0])[lane] + op.offset);
    const StateSpace space = is_generic ? space_of_generic(address) : flow.space;
    if (space == StateSpace::local) {
      if (flow.role == Role::updates) return;  // `locate` refuses it
      follower.check_local(lane, address);
      follower.move_local(lane, address);
    } else if ((doubtful >> lane & 1) != 0 && (space != StateSpace::shared || !op.is_library)) {
      follower.report(lane, follower.worst_of(Registers(flow.inputs).subspan(1), lane),
                      flow.role == Role::updates ? Undefined::Use::atomic : Undefined::Use::store);
    }
  });
  return op.next();
}

const Op* offer_marks(Warp& warp, const Op& op, Mask lanes) {
  const Follower follower(warp, op);
  Marks& offered = follower.warp.offered_marks;
  offered.define(lanes);
  for_each_bit(lanes & follower.undefined_in(follower.flow.inputs),
               [&](int lane) { offered.set(lane, follower.worst_of(follower.flow.inputs, lane)); });
  return op.next();
}

void shuffle_marks(ResidentWarp& warp, const Meeting& meeting, const Each<std::uint32_t>& sources) {
  const WarpCall call = meeting.call();
  for_each_bit(meeting.lanes.mask, [&](int lane) {
    const unsigned source = sources[lane];
    if ((meeting.lanes.mask >> source & 1) != 0) {
      return warp.received_marks.set(lane, warp.offered_marks[source]);
    }
    const auto cause = warp.thread(source) >= volume(warp.launch().grid.threads)
                           ? Undefined::lane_not_in_block
                       : (call.mask >> source & 1) == 0 ? Undefined::lane_not_in_mask
                                                        : Undefined::lane_has_exited;
    warp.received_marks.set(
        lane, mark_for(warp, {cause, meeting.sites[lane], call.kind, call.mask, source}));
  });
}

const Op* receive_marks(Warp& warp, const Op& op, Mask lanes) {
  const Follower follower(warp, op);
  const Marks& received = follower.warp.received_marks;
  follower.define_outputs(lanes);
  for_each_bit(lanes & received.undefined_lanes(), [&](int lane) {
    follower.marks[follower.flow.outputs[0]].set(lane, received[lane]);
  });
  return op.next();
}

}  // namespace gpuhost::emulator::ptx
