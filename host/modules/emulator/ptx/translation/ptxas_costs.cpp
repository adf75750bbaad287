#include "host/modules/emulator/ptx/translation/ptxas_costs.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "host/modules/emulator/ptx/translation/costs.hpp"
#include "host/modules/emulator/ptx/translation/known_values.hpp"

namespace gpuhost::emulator::ptx {
namespace {

// A branch over no more instructions than this becomes their predicate.
constexpr int most_predicated = 7;

// A counted loop of no more instructions is unrolled four times.
constexpr int most_unrolled = 48;

Mnemonic mnemonic_of(const DraftOp& op) {
  return Mnemonic(op.statement != nullptr ? op.statement->mnemonic : "");
}

void make_free(Instruction& cost) {
  cost.issued = cost.uses = cost.steps = cost.bytes = 0;
  if (cost.flops == 0) cost.unit = Unit::none;
}

// An address as a register, or none, and a number.
struct Address {
  std::pair<std::uint32_t, std::uint32_t> base;  // a slot
  std::int64_t offset = 0;
  KnownValue known;  // of the base
};

class Assembler {
 public:
  Assembler(Draft& draft, const Function& function)
      : ops_(draft.ops), values_(draft, function), is_target_(ops_.size() + 1) {
    for (const DraftOp& op : ops_) {
      if (op.target) is_target_[*op.target] = true;
    }
  }

  void run() {
    for (DraftOp& op : ops_) {
      if (op.cost.bytes != 0) refine_access(op);
      absorb_input(op);
    }
    std::size_t first = 0;
    for (std::size_t end = 1; end <= ops_.size(); ++end) {
      if (!is_target_[end] && end < ops_.size() && !ends_block(ops_[end - 1])) continue;
      const std::span block(ops_.data() + first, end - first);
      merge_shared_accesses(block);
      free_independent_loads(block);
      share_divisions(block);
      first = end;
    }
    // Backward, so that an inner branch is settled before the one around it.
    for (std::size_t i = ops_.size(); i-- > 0;) {
      if (!ops_[i].target) continue;
      *ops_[i].target > i ? predicate(i) : unroll(i);
    }
  }

 private:
  // A proper division or square root has a slow path, and so a branch, inside it.
  static bool ends_block(const DraftOp& op) {
    return op.leaves || op.cost.unit >= Unit::branch ||
           (op.cost.flops > 0 && op.cost.issued >= 10 && op.cost.unit != Unit::tensor) ||
           (op.cost.issued > 0 && mnemonic_of(op).opcode == "bar");
  }

  Address address_of(const DraftOp& access) const {
    Use base = access.uses[0];
    std::int64_t offset = access.op.offset;
    for (int depth = 0; depth < 8; ++depth) {
      const DraftOp* const op = values_.definition(base);
      if (op == nullptr || op->guard || op->uses.size() != 3 || mnemonic_of(*op).opcode != "add") {
        break;
      }
      const auto step = values_.number(op->uses[2]);
      if (!step || (op->uses[1].is_register() && values_.definition(op->uses[1]) == nullptr)) break;
      base = op->uses[1];
      offset += *step;
    }
    if (const auto number = values_.number(base)) {
      return {{Slot::numbers, 0}, offset + *number, {4}};
    }
    return {{base.slot.bank, base.slot.offset}, offset, values_.of(base)};
  }

  void refine_access(DraftOp& op) const {
    Instruction& cost = op.cost;
    const Mnemonic m = mnemonic_of(op);
    const KnownValue address = values_.of(op.uses[0]);
    op.drops_result = is_atomic(cost.access) && values_.readers(op.uses[1]) == 0;
    if (cost.access == Access::atomic && m.last.bits == 32) {
      // Lanes that add 1 to the same word of shared memory are counted in one step.
      const bool counts_lanes = op.space == StateSpace::shared && m.has("add") &&
                                values_.number(op.uses[2]) == 1 && op.drops_result;
      const bool is_joined = address.is_uniform && !m.has("exch") && !m.has("inc") && !m.has("dec");
      if (counts_lanes || is_joined) cost.access = Access::joint_atomic;
      if (is_joined && !counts_lanes) cost.issued = 7;
    }
    if (op.space == StateSpace::constant && address.is_uniform) {
      cost.uses = 0;
      if (!op.uses[0].is_register()) cost.issued = 0;  // it becomes an operand
    }
    // Half of a vector that nothing reads is not loaded.
    std::span results = std::span(op.uses).subspan(1);
    const auto is_unread = [&](const Use& use) { return use.writes && values_.readers(use) == 0; };
    while (cost.access == Access::load && results.size() > 1 && cost.bytes > 4) {
      const std::size_t half = results.size() / 2;
      const bool needs_lower = !std::ranges::all_of(results.first(half), is_unread);
      if (needs_lower && !std::ranges::all_of(results.last(half), is_unread)) break;
      results = needs_lower ? results.first(half) : results.last(half);
      cost.bytes /= 2;
    }
  }

  // Machine code can multiply and add, shift and add, add three numbers or combine three masks in
  // one instruction.
  void absorb_input(DraftOp& op) {
    const Mnemonic m = mnemonic_of(op);
    const bool adds = m.is({"add", "sub"}) && !m.has("rn");
    const bool masks = m.is({"and", "or", "xor"}) && m.last != pred;
    if (!adds && !masks) return;
    for (const Use& use : op.uses) {
      const DraftOp* const found = use.writes ? nullptr : values_.definition(use);
      if (found == nullptr || found->has_absorbed) continue;
      DraftOp& source = ops_[found - ops_.data()];
      const Mnemonic made = mnemonic_of(source);
      // Each pointer that is moved by one index scales it for itself.
      const bool scales_index = adds && m.last.bits == 64 && m.last.is_integer() &&
                                (made.has("wide") || made.opcode == "shl");
      const bool fits = masks                 ? made.is({"and", "or", "xor", "not"})
                        : m.last.is_integer() ? made.is({"add", "sub", "shl"}) ||
                                                    (made.opcode == "mul" && m.last.bits == 32)
                                              : made.opcode == "mul" && !made.has("rn");
      if (!scales_index && (!fits || values_.readers(use) > 1)) continue;
      if (made.has("wide")) op.cost.issued = 1;
      make_free(source.cost);
      op.has_absorbed = true;
      return;
    }
  }

  // Loads with no store between them are merged, and stores with no load between them.
  void merge_shared_accesses(std::span<DraftOp> block) {
    std::vector<DraftOp*> run;
    for (DraftOp& op : block) {
      const bool is_shared = op.cost.unit == Unit::memory && op.space == StateSpace::shared;
      const auto sets_base = [&](const DraftOp* access) {
        return std::ranges::any_of(op.uses, [&](const Use& use) {
          return use.writes && access->uses[0].is_register() &&
                 use.slot.offset == access->uses[0].slot.offset;
        });
      };
      const bool is_other_base = is_shared && op.cost.access == Access::store && !run.empty() &&
                                 address_of(op).base != address_of(*run[0]).base;
      if (!run.empty() && ((is_shared && op.cost.access != run[0]->cost.access) || is_other_base ||
                           (!op.uses.empty() && values_.definition(op.uses[0]) == nullptr &&
                            !is_shared && std::ranges::any_of(run, sets_base)))) {
        merge(std::exchange(run, {}));
      }
      const bool is_plain = op.cost.access == Access::load ||
                            (op.cost.access == Access::store && !mnemonic_of(op).has("volatile"));
      if (is_shared && is_plain && !op.guard && op.cost.bytes >= 4) run.push_back(&op);
    }
    merge(run);
  }

  void merge(const std::vector<DraftOp*>& run) const {
    for (const unsigned bytes : {16, 8}) {
      struct Window {
        std::vector<DraftOp*> ops;
        unsigned words = 0;  // a bit for each
      };
      std::map<std::pair<std::pair<std::uint32_t, std::uint32_t>, std::int64_t>, Window> windows;
      for (DraftOp* op : run) {
        const auto [base, offset, known] = address_of(*op);
        if (op->cost.bytes == 0 || op->cost.bytes >= bytes || 1U << known.bits < bytes) continue;
        const std::int64_t place = offset + known.low;
        Window& window = windows[{base, place & -static_cast<std::int64_t>(bytes)}];
        window.ops.push_back(op);
        window.words |= ((1U << op->cost.bytes / 4) - 1) << (place & (bytes - 1)) / 4;
      }
      for (const auto& [key, window] : windows) {
        // To load a fourth word for nothing is cheaper than a second instruction.
        const bool loads = window.ops[0]->cost.access == Access::load;
        const unsigned missing = bytes / 4 - std::popcount(window.words);
        if (missing > (loads && bytes == 16 ? 1 : 0)) continue;
        DraftOp* const kept = loads ? window.ops.front() : window.ops.back();
        for (DraftOp* op : window.ops) {
          if (op == kept) continue;
          make_free(op->cost);
          op->cost.steps = loads ? 7 : 0;  // its value arrives with the others
        }
        kept->cost.bytes = bytes;
      }
    }
  }

  // A load may start ahead of stores that have the same base, since their offsets tell them apart.
  void free_independent_loads(std::span<DraftOp> block) const {
    std::map<StateSpace, std::vector<Address>> stores;
    for (DraftOp& op : block) {
      if (op.cost.bytes == 0) continue;
      const Address address = address_of(op);
      std::vector<Address>& earlier = stores[op.space];
      if (op.cost.access >= Access::store && earlier.size() < 64) earlier.push_back(address);
      const auto is_apart = [&](const Address& store) {
        return store.base == address.base && store.offset != address.offset;
      };
      if (!earlier.empty() && std::ranges::all_of(earlier, is_apart)) {
        op.cost.follows_stores = false;
      }
    }
  }

  // Most of a division finds the divisor's reciprocal, which the next one can use again.
  static void share_divisions(std::span<DraftOp> block) {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> divisors;
    for (DraftOp& op : block) {
      if (!op.cost.is_division || op.cost.unit != Unit::special) continue;
      const std::pair<std::uint32_t, std::uint32_t> divisor{op.uses.back().slot.bank,
                                                            op.uses.back().slot.offset};
      if (std::ranges::count(divisors, divisor) == 0) {
        divisors.push_back(divisor);
        continue;
      }
      op.cost.unit = Unit::multiply;
      op.cost.issued = op.cost.steps = 7;
      op.cost.uses = 3;
    }
  }

  // The instructions from `first` up to `end`; empty if there are too many, or a real branch.
  std::optional<int> straight_length(std::size_t first, std::size_t end, int most) const {
    int issued = 0;
    for (std::size_t i = first; i < end; ++i) {
      issued += ops_[i].cost.issued;
      if (ops_[i].cost.unit >= Unit::branch || issued > most) return std::nullopt;
    }
    return issued;
  }

  void predicate(std::size_t branch) {
    DraftOp& op = ops_[branch];
    const std::optional<int> length =
        straight_length(branch + 1, op.target.value(), most_predicated);
    if (!length) return;
    make_free(op.cost);
    op.cost.skipped = *length;
  }

  // It needs a counter that moves by a number, and no `#pragma unroll 1`.
  void unroll(std::size_t branch) {
    DraftOp& op = ops_[branch];
    const std::size_t head = op.target.value();
    if (!op.guard || op.keeps_loop || !straight_length(head, branch, most_unrolled)) return;
    const DraftOp* const test = values_.definition({{Slot::registers, *op.guard}});
    const auto is_counter = [&](const Use& use) {
      return use.is_register() && std::any_of(&ops_[head], &op, [&](const DraftOp& step) {
               return step.uses.size() == 3 && step.uses[0].slot.offset == use.slot.offset &&
                      values_.number(step.uses[2]) && mnemonic_of(step).opcode == "add";
             });
    };
    if (test != nullptr && std::ranges::any_of(test->uses, is_counter)) op.cost.unrolled = 4;
  }

  std::vector<DraftOp>& ops_;
  KnownValues values_;
  std::vector<bool> is_target_;
};

}  // namespace

void foresee_assembler(Draft& draft, const Function& function) { Assembler(draft, function).run(); }

}  // namespace gpuhost::emulator::ptx
