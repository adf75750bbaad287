// Finishes a draft: runs the passes over it, places its registers and makes its ops.
//
// PTX uses a new register for nearly every result, and each takes
// 128 or 256 bytes for a warp. Sharing storage keeps a block's registers in the processor's cache.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "host/modules/emulator/ptx/translation/draft.hpp"
#include "host/modules/emulator/ptx/translation/ptxas_costs.hpp"
#include "host/modules/emulator/ptx/translation/undefined_values.hpp"

namespace gpuhost::emulator::ptx {
namespace {

constexpr std::uint32_t most_register_bytes = 64 << 20;

// A register that only ever holds a number, a parameter or a special register is replaced by that.
// In a short kernel, this is half of all instructions.
void drop_copies(Draft& draft) {
  std::vector<unsigned> writes(draft.register_bytes.size());
  for (const DraftOp& op : draft.ops) {
    for (const Use& use : op.uses) {
      if (use.writes) ++writes[use.slot.offset];
    }
    if (op.guard) writes[*op.guard] += 2;  // a guard must stay a register
  }

  std::vector<std::optional<Slot>> replacements(writes.size());
  const auto replace = [&](DraftOp& op) {
    for (Use& use : op.uses) {
      if (use.is_register()) use.slot = replacements[use.slot.offset].value_or(use.slot);
    }
  };
  std::vector<DraftOp> kept;
  std::vector<std::size_t> new_index;
  for (DraftOp& op : draft.ops) {
    new_index.push_back(kept.size());
    replace(op);
    if (op.is_copy && writes[op.uses[0].slot.offset] == 1 && !op.uses[1].is_register()) {
      replacements[op.uses[0].slot.offset] = op.uses[1].slot;
    } else {
      kept.push_back(std::move(op));
    }
  }
  for (DraftOp& op : kept) {
    replace(op);
    if (op.target) op.target = new_index[*op.target];
  }
  draft.ops = std::move(kept);
}

// The ops between which a register may hold a value.
std::vector<std::optional<Extent>> lifetimes(const Draft& draft) {
  std::vector<bool> is_target(draft.ops.size());
  for (const DraftOp& op : draft.ops) {
    if (op.target) is_target[*op.target] = true;
  }

  std::vector<std::optional<Extent>> lives(draft.register_bytes.size());
  std::vector<bool> is_brief(lives.size());  // it is set and then used, with no way in between
  std::size_t straight_from = 0;
  for (std::size_t i = 0; i < draft.ops.size(); ++i) {
    const DraftOp& op = draft.ops[i];
    if (is_target[i]) straight_from = i;
    const auto touch = [&](std::uint32_t id, bool sets) {
      if (!lives[id]) {
        lives[id] = {i, i};
        is_brief[id] = sets;
      }
      lives[id]->last = i;
      if (lives[id]->first < straight_from) is_brief[id] = false;
    };
    if (op.guard) touch(*op.guard, false);
    for (const bool writes : {false, true}) {
      for (const Use& use : op.uses) {
        if (use.is_register() && use.writes == writes) touch(use.slot.offset, writes && !op.guard);
      }
    }
  }

  // Any other may carry a value from one iteration to the next.
  const std::vector<Extent>& loops = draft.outermost_loops;
  const auto loop_around = [&](std::size_t op) {
    const auto loop = std::ranges::lower_bound(loops, op, {}, &Extent::last);
    return loop != loops.end() && loop->first <= op ? *loop : Extent{op, op};
  };
  for (std::size_t id = 0; id < lives.size(); ++id) {
    if (!lives[id] || is_brief[id]) continue;
    lives[id] = {loop_around(lives[id]->first).first, loop_around(lives[id]->last).last};
  }
  return lives;
}

// Only registers of one size share storage. So a lane has the same bytes in all of them, and cannot
// disturb a lane that waits at another op.
std::vector<std::uint32_t> place_registers(const Draft& draft, std::uint32_t& total) {
  const std::vector<std::optional<Extent>> lives = lifetimes(draft);
  std::vector<std::vector<std::uint32_t>> born(draft.ops.size()), dead(draft.ops.size());
  for (std::uint32_t id = 0; id < lives.size(); ++id) {
    if (!lives[id]) continue;
    born[lives[id]->first].push_back(id);
    dead[lives[id]->last].push_back(id);
  }

  std::vector<std::uint32_t> offsets(lives.size());
  std::map<std::uint32_t, std::vector<std::uint32_t>> unused;  // by size
  total = 64;                                                  // the first predicate is always true
  for (std::size_t i = 0; i < draft.ops.size(); ++i) {
    for (const std::uint32_t id : born[i]) {
      const std::uint32_t bytes = draft.register_bytes[id];
      std::vector<std::uint32_t>& places = unused[bytes];
      if (places.empty()) {
        for (const auto end = total + round_up(bytes, 64); total < end; total += bytes) {
          places.push_back(total);
        }
        if (total > most_register_bytes) throw BadCode("a function has too many registers");
      }
      offsets[id] = places.back();
      places.pop_back();
    }
    for (const std::uint32_t id : dead[i]) unused[draft.register_bytes[id]].push_back(offsets[id]);
  }
  return offsets;
}

// The counter keeps a time for each piece of storage, not for each register.
void add_costs(const Draft& draft, const std::vector<std::uint32_t>& offsets, KernelCode& code) {
  std::map<std::uint32_t, std::uint32_t> numbers;
  const auto add = [&](std::uint32_t id, std::uint8_t& count) {
    const auto [known, is_new] = numbers.try_emplace(offsets[id], code.register_count);
    code.register_count += is_new ? 1 : 0;
    if (count == UINT8_MAX) return;
    code.registers.push_back(known->second);
    ++count;
  };
  for (const DraftOp& op : draft.ops) {
    Instruction& cost = code.instructions.emplace_back(op.cost);
    cost.site = op.op.site;
    cost.first_register = code.registers.size();
    if (op.guard) add(*op.guard, cost.inputs);
    for (const bool writes : {false, true}) {
      for (const Use& use : op.uses) {
        if (!use.is_register() || use.writes != writes || (writes && op.drops_result)) continue;
        add(use.slot.offset, writes ? cost.outputs : cost.inputs);
      }
    }
    code.has_global_atomics |= is_atomic(cost.access) && op.space != StateSpace::shared;
  }
}

}  // namespace

void finish(Draft draft, Function& function, KernelCode& code) {
  drop_copies(draft);
  analysing() ? add_flows(draft, function) : foresee_assembler(draft, function);
  put_in_order(draft);
  const std::vector<std::uint32_t> offsets = place_registers(draft, function.register_bytes);
  std::uint32_t index = code.instructions.size();
  if (!analysing()) add_costs(draft, offsets, code);

  std::size_t slots = 0;
  for (const DraftOp& op : draft.ops) slots += op.uses.size();
  function.slots.reserve(slots);  // so that they stay where they are
  for (const DraftOp& draft_op : draft.ops) {
    Op op = draft_op.op;
    op.number = index++;
    op.slots = function.slots.data() + function.slots.size();
    op.guard = draft_op.guard ? offsets[*draft_op.guard] : 0;
    if (draft_op.target) op.offset = *draft_op.target - function.ops.size();
    unsigned bit = 1;
    for (const Use& use : draft_op.uses) {
      function.slots.push_back(use.is_register() ? Slot{Slot::registers, offsets[use.slot.offset]}
                                                 : use.slot);
      if (draft_op.decides && !use.writes && use.type != pred) {
        (use.type.width() > 32 ? op.wide_inputs : op.narrow_inputs) |= bit;
      }
      bit <<= 1;
    }
    function.ops.push_back(op);
  }
}

}  // namespace gpuhost::emulator::ptx
