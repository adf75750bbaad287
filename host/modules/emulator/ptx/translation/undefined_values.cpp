#include "host/modules/emulator/ptx/translation/undefined_values.hpp"

#include <boost/dynamic_bitset.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "host/modules/emulator/ptx/machine/collectives.hpp"
#include "host/modules/emulator/ptx/machine/undefined_values.hpp"

namespace gpuhost::emulator::ptx {
namespace {

using RegisterSet = boost::dynamic_bitset<>;

// A branch over more ops than this is taken for a real decision.
constexpr std::size_t most_skipped_ops = 64;

bool is_lanewise(const DraftOp& op) { return op.role >= Role::copies && op.role <= Role::selects; }
bool is_access(const DraftOp& op) { return op.role >= Role::loads; }
bool may_be_local(const DraftOp& op) {
  return is_access(op) && (op.space == StateSpace::local || op.space == StateSpace::generic);
}

template <class Visit>
void for_each_register(const DraftOp& op, bool written, Visit visit) {
  for (const Use& use : op.uses) {
    if (use.slot.bank == Slot::registers && use.writes == written) visit(use.slot.offset);
  }
}

// The registers that some way through the function reads before it sets them.
RegisterSet read_before_set(const Draft& draft) {
  std::set<std::size_t> targets;
  for (const DraftOp& op : draft.ops) {
    if (op.target) targets.insert(*op.target);
  }
  RegisterSet found(draft.register_bytes.size());
  std::map<std::size_t, RegisterSet> set_before{{0, found}};  // on every way to that op
  std::set<std::size_t> pending{0};
  const auto reach = [&](std::size_t target, const RegisterSet& set) {
    const auto [known, is_new] = set_before.try_emplace(target, set);
    if (!is_new && known->second.is_subset_of(set)) return;
    known->second &= set;
    pending.insert(target);
  };
  while (!pending.empty()) {
    std::size_t i = pending.extract(pending.begin()).value();
    RegisterSet set = set_before.at(i);
    const auto read = [&](std::uint32_t id) { found[id] |= !set[id]; };
    for (;;) {
      const DraftOp& op = draft.ops[i];
      if (op.guard) read(*op.guard);
      for_each_register(op, false, read);
      if (!op.guard) for_each_register(op, true, [&](std::uint32_t id) { set[id] = true; });
      if (op.target) reach(*op.target, set);
      if (op.leaves && !op.guard) break;
      if (targets.contains(++i)) {
        reach(i, set);
        break;
      }
    }
  }
  return found;
}

// Where the ways join again, for a branch that only skips arithmetic. `if (t > best) best = t` may
// be compiled so, and then uses t no more than a `selp` would.
std::optional<std::size_t> end_of_selection(const Draft& draft, std::size_t branch) {
  std::size_t end = branch + 1;
  for (std::size_t i = branch; i < end; ++i) {
    const DraftOp& op = draft.ops[i];
    if (op.target ? *op.target <= i : !is_lanewise(op)) return std::nullopt;
    end = std::max(end, op.target.value_or(0));
    if (end - branch > most_skipped_ops) return std::nullopt;
  }
  return end;
}

class FlowAdder {
 public:
  FlowAdder(Draft& draft, Function& function)
      : draft_(draft),
        function_(function),
        unset_(read_before_set(draft)),
        conditions_(draft.ops.size()),
        indices_(draft.register_bytes.size()) {}

  void run();

 private:
  void find_conditions();
  void find_marked_registers();
  bool mark(std::uint32_t id);
  Flow flow_of(std::size_t index) const;
  void follow_guard(std::size_t index);
  void follow(std::size_t index);
  void add(const DraftOp& model, Handler handler, Flow flow, std::vector<Use> uses = {});

  Draft& draft_;
  Function& function_;
  RegisterSet unset_;
  std::vector<std::vector<std::uint32_t>> conditions_;  // for each op
  std::vector<std::uint32_t> indices_;                  // of each register in Frame::marks
  std::vector<DraftOp> ops_;
};

void FlowAdder::find_conditions() {
  for (std::size_t i = 0; i < draft_.ops.size(); ++i) {
    const std::optional<std::uint32_t> guard = draft_.ops[i].guard;
    const std::size_t end = guard ? end_of_selection(draft_, i).value_or(i) : i;
    for (std::size_t within = i; within < end; ++within) conditions_[within].push_back(*guard);
  }
}

// Returns whether it had no index yet.
bool FlowAdder::mark(std::uint32_t id) {
  if (indices_[id] != 0) return false;
  indices_[id] = function_.marked_registers++;
  return true;
}

void FlowAdder::find_marked_registers() {
  function_.marked_registers = 1;
  for (std::uint32_t id = 0; id < unset_.size(); ++id) {
    if (unset_[id]) mark(id);
  }
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (std::size_t i = 0; i < draft_.ops.size(); ++i) {
      const DraftOp& op = draft_.ops[i];
      bool is_doubtful = op.role == Role::shuffles || may_be_local(op);
      if (is_lanewise(op)) {
        const auto see = [&](std::uint32_t id) { is_doubtful |= indices_[id] != 0; };
        for_each_register(op, false, see);
        std::ranges::for_each(conditions_[i], see);
      }
      if (is_doubtful) {
        for_each_register(op, true, [&](std::uint32_t id) { has_grown |= mark(id); });
      }
    }
  }
}

Flow FlowAdder::flow_of(std::size_t index) const {
  const DraftOp& op = draft_.ops[index];
  Flow flow{
      .role = op.role, .space = op.space, .element_bytes = op.element_bytes, .array = op.array};
  for (const Use& use : op.uses) {
    const std::uint32_t marks = use.slot.bank == Slot::registers ? indices_[use.slot.offset] : 0;
    if (!use.writes) flow.inputs.push_back(marks);
    if (use.writes && marks != 0) flow.outputs.push_back(marks);
  }
  for (const std::uint32_t id : conditions_[index]) {
    if (indices_[id] != 0) flow.conditions.push_back(indices_[id]);
  }
  return flow;
}

void FlowAdder::add(const DraftOp& model, Handler handler, Flow flow, std::vector<Use> uses) {
  DraftOp& op = ops_.emplace_back(DraftOp{model.op, std::move(uses), model.guard});
  op.op.run = handler;
  op.op.mode = function_.flows.size();
  function_.flows.push_back(std::move(flow));
}

void FlowAdder::follow_guard(std::size_t index) {
  DraftOp unguarded{draft_.ops[index].op};
  unguarded.op.guard_flip = 0;
  Flow flow{.inputs = {indices_[*draft_.ops[index].guard]}};
  if (const std::optional<std::size_t> end = end_of_selection(draft_, index)) {
    flow.role = Role::selects;
    for (std::size_t i = index; i < *end; ++i) {
      for_each_register(draft_.ops[i], true,
                        [&](std::uint32_t id) { flow.outputs.push_back(indices_[id]); });
    }
  }
  add(unguarded, follow_decision, std::move(flow));
}

// Adds the op itself too.
void FlowAdder::follow(std::size_t index) {
  const DraftOp& op = draft_.ops[index];
  if (op.guard && indices_[*op.guard] != 0) follow_guard(index);
  Flow flow = flow_of(index);
  std::vector<Use> inputs = op.uses;
  std::erase_if(inputs, [](const Use& use) { return use.writes; });

  if (op.role == Role::shuffles) {
    add(op, offer_marks, {.inputs = {flow.inputs[value_slot - members_slot]}});
    ops_.push_back(op);
    return add(op, receive_marks, std::move(flow));
  }
  const bool reads_marks = std::ranges::count(flow.inputs, 0U) != std::ssize(flow.inputs);
  if (is_access(op) && (reads_marks || may_be_local(op) || !flow.outputs.empty())) {
    add(op, follow_access, std::move(flow), {inputs[0]});
  } else if (!flow.outputs.empty()) {
    // One instruction may become several ops, of which only one has the shape of its role.
    flow.has_predicates = inputs.size() == 2 && inputs[0].type == pred;
    const bool has_words = inputs.size() == 2 && inputs[0].type.width() == 32;
    if ((op.role == Role::unites && !flow.has_predicates) ||
        (op.role == Role::masks && !flow.has_predicates && !has_words)) {
      flow.role = Role::mixes_bits;
    }
    if (op.role == Role::selects && (inputs.size() != 3 || inputs[2].type != pred)) {
      flow.role = Role::computes;
    }
    if (op.role == Role::other) flow = {.outputs = flow.outputs};
    add(op, follow_values, std::move(flow), std::move(inputs));
  }
  ops_.push_back(op);
}

void FlowAdder::run() {
  find_conditions();
  find_marked_registers();
  Flow beginning;
  for (std::uint32_t id = 0; id < unset_.size(); ++id) {
    if (unset_[id]) beginning.outputs.push_back(indices_[id]);
  }
  add({}, begin_marks, std::move(beginning));

  std::vector<std::size_t> new_index;
  for (std::size_t i = 0; i < draft_.ops.size(); ++i) {
    new_index.push_back(ops_.size());
    follow(i);
  }
  for (DraftOp& op : ops_) {
    if (op.target) op.target = new_index[*op.target];
  }
  draft_.ops = std::move(ops_);
}

}  // namespace

Role role_of(std::string_view opcode) {
  const auto is_one_of = [&](std::initializer_list<std::string_view> opcodes) {
    return std::ranges::count(opcodes, opcode) > 0;
  };
  if (is_one_of({"mov", "cvt", "cvta"})) return Role::copies;
  if (is_one_of({"shl", "shr", "shf", "not", "prmt", "bfe", "bfi", "lop3"})) {
    return Role::mixes_bits;
  }
  if (opcode == "and") return Role::masks;
  if (opcode == "or") return Role::unites;
  if (is_one_of({"selp", "slct"})) return Role::selects;
  if (opcode == "shfl") return Role::shuffles;
  const bool computes =
      is_one_of({"add",  "addc", "sub",   "subc", "mul", "mad", "madc", "mul24", "mad24", "fma",
                 "div",  "rem",  "min",   "max",  "abs", "neg", "xor",  "set",   "setp",  "popc",
                 "sqrt", "rcp",  "rsqrt", "ex2",  "lg2", "sin", "cos",  "tanh",  "clz",   "sad"});
  return computes ? Role::computes : Role::other;
}

void add_flows(Draft& draft, Function& function) { FlowAdder(draft, function).run(); }

}  // namespace gpuhost::emulator::ptx
