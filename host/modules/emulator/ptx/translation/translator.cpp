// Decodes the statements of one function, one after the other.
#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "host/modules/emulator/ptx/builtins/builtins.hpp"
#include "host/modules/emulator/ptx/instructions/decoder.hpp"
#include "host/modules/emulator/ptx/machine/collectives.hpp"
#include "host/modules/emulator/ptx/machine/paths.hpp"
#include "host/modules/emulator/ptx/translation/adapters.hpp"
#include "host/modules/emulator/ptx/translation/costs.hpp"
#include "host/modules/emulator/ptx/translation/operands.hpp"
#include "host/modules/emulator/ptx/translation/special_registers.hpp"
#include "host/modules/emulator/ptx/translation/undefined_values.hpp"

namespace gpuhost::emulator::ptx {
namespace {

class Translator final : public Decoder {
 public:
  Translator(const Names& names, KernelPlan& plan)
      : names_(names),
        plan_(plan),
        function_(*plan.functions.at(&names.definition)),
        operands_(names, plan, function_) {}

  void translate();

  std::string_view opcode() const override { return opcode_; }
  bool take(std::string_view modifier) override { return take_one_of({modifier}) == 0; }
  int take_one_of(std::initializer_list<std::string_view> modifiers) override;
  Type take_type() override;
  StateSpace take_space() override;

  std::size_t operand_count() const override { return statement_->operands.size(); }
  const Operand& operand(std::size_t index) const override {
    if (index >= operand_count()) throw BadCode("it has too few operands");
    return statement_->operands[index];
  }

  Decoder& read(const Operand& operand, Type type) override {
    return add(operands_.read(operand, type));
  }
  Decoder& write(const Operand& operand, Type type) override {
    return add(operands_.write(operand, type));
  }
  Decoder& read_vector(const Operand& operand, Type type, std::size_t count) override {
    for (const Operand& element : exactly(count, operand)) read(element, type);
    return *this;
  }
  Decoder& write_vector(const Operand& operand, Type type, std::size_t count) override {
    for (const Operand& element : exactly(count, operand)) write(element, type);
    return *this;
  }
  Decoder& address(const Operand& operand, StateSpace space) override {
    return add_address(operand, b64, space);
  }
  Decoder& short_address(const Operand& operand) override {
    return add_address(operand, b32, StateSpace::shared);
  }
  Operand temporary(Type type) override { return operands_.unnamed(operands_.new_register(type)); }
  Decoder& decides() override {
    decides_ = true;
    return *this;
  }
  void emit(Handler handler, std::uint32_t mode) override;
  void gather_warp() override {
    operands_.add_op(wait_for_whole_warp, {});
    if (analysing()) operands_.add_op(announce_gathering, {});
  }

  std::vector<Operand> elements(const Operand& operand) override {
    return operands_.elements(operand);
  }
  void copy(const Operand& to, const Operand& from, Type type) override;
  StateSpace space_of_parameter(const Operand& address) override {
    return operands_.place_in_frame(base_of(address)) ? StateSpace::local : StateSpace::global;
  }
  std::optional<Operand> kernel_parameter(const Operand& address, Type type) override;
  bool is_predicate(const Operand& operand) override { return operands_.type_of(operand) == pred; }
  Purpose purpose_of(const Operand& result) override { return operands_.purposes().of(result); }
  void accesses(StateSpace space, unsigned element_bytes) override {
    access_ = {space, element_bytes};
  }
  void polls() override { plan_.kernel.polls = true; }

  void branch(std::string_view label, const std::optional<Operand>& condition) override;
  void call(const Operand& callee, const Operand& arguments, const Operand& results) override;
  void leave(Handler handler) override { operands_.add_op(handler, {}).leaves = true; }
  std::vector<std::string_view> branch_targets(std::string_view table) override {
    if (statement_->guard) throw Missing{};
    return names_.branch_targets(table, statement_->scope);
  }

 private:
  void decode(const Statement& statement);
  void add_cost(std::size_t first_op);
  void decode_as_lack(std::size_t first_op, std::string lack);
  std::vector<Operand> exactly(std::size_t count, const Operand& vector);
  std::vector<Stretch> places_of(const Operand& list);
  Decoder& add_address(const Operand& operand, Type type, StateSpace space);
  Decoder& add(const Use& use) {
    uses_.push_back(use);
    return *this;
  }
  static const Operand& base_of(const Operand& address) {
    if (address.kind != Operand::address) throw BadCode("an address must stand in brackets");
    return address.parts[0];
  }

  const Names& names_;
  KernelPlan& plan_;
  Function& function_;
  Operands operands_;

  const Statement* statement_ = nullptr;
  std::string_view opcode_;
  std::vector<std::string_view> modifiers_;  // that have not been taken

  // Of the next op.
  std::vector<Use> uses_;
  std::int64_t offset_ = 0;
  bool decides_ = false;
  std::optional<std::pair<StateSpace, unsigned>> access_;
  LocalArray array_;
};

int Translator::take_one_of(std::initializer_list<std::string_view> modifiers) {
  const auto found = std::ranges::find_first_of(modifiers_, modifiers);
  if (found == modifiers_.end()) return -1;
  const auto index = std::ranges::find(modifiers, *found) - modifiers.begin();
  modifiers_.erase(found);
  return static_cast<int>(index);
}

Type Translator::take_type() {
  for (const std::string_view modifier : modifiers_) {
    if (const std::optional<Type> type = type_named(modifier)) {
      take(modifier);
      return *type;
    }
  }
  throw Missing{};
}

StateSpace Translator::take_space() {
  const int index = take_one_of({"global", "const", "local", "shared", "shared::cta",
                                 "shared::cluster", "param", "param::entry", "param::func"});
  if (index >= 3) return index < 6 ? StateSpace::shared : StateSpace::param;
  constexpr StateSpace first[] = {StateSpace::generic, StateSpace::global, StateSpace::constant,
                                  StateSpace::local};
  return first[index + 1];
}

std::vector<Operand> Translator::exactly(std::size_t count, const Operand& vector) {
  std::vector<Operand> parts = elements(vector);
  if (parts.size() != count) throw BadCode(fmt::format("a vector of {} belongs here", count));
  return parts;
}

Decoder& Translator::add_address(const Operand& operand, Type type, StateSpace space) {
  offset_ = static_cast<std::int64_t>(operand.number);
  array_ = operands_.array_behind(base_of(operand));
  return add(operands_.read(base_of(operand), type, space));
}

void Translator::emit(Handler handler, std::uint32_t mode) {
  DraftOp& op = operands_.add_op(handler, std::exchange(uses_, {}), mode);
  op.op.offset = std::exchange(offset_, 0);
  op.decides = std::exchange(decides_, false);
  if (analysing()) op.role = role_of(opcode_);
  if (const auto access = std::exchange(access_, std::nullopt)) {
    op.role = opcode_.starts_with("ld") ? Role::loads
              : opcode_ == "st"         ? Role::stores
                                        : Role::updates;
    std::tie(op.space, op.element_bytes) = *access;
    op.array = array_;
  }
  operands_.convert_results();
}

void Translator::copy(const Operand& to, const Operand& from, Type type) {
  const Use source = operands_.read(from, type);
  const Use target = operands_.write(to, type);
  DraftOp& op = operands_.add_op(copy_handler(type), {target, source});
  op.is_copy = true;
  op.role = Role::copies;
  operands_.convert_results();
}

std::optional<Operand> Translator::kernel_parameter(const Operand& address, Type type) {
  const auto found = plan_.parameter_offsets.find(operands_.meaning_of(base_of(address)).variable);
  if (found == plan_.parameter_offsets.end()) return std::nullopt;
  const std::uint64_t offset = found->second + address.number;
  const std::uint32_t size = plan_.kernel.parameter_bytes;
  if (offset > size || size - offset < type.bytes()) return std::nullopt;
  const Preset preset{parameter_value, type, static_cast<std::uint32_t>(offset)};
  return operands_.unnamed({plan_.preset(Slot::launch, preset), type});
}

// Until all are decoded, a target is the index of a statement.
void Translator::branch(std::string_view label, const std::optional<Operand>& condition) {
  DraftOp& op = operands_.add_op(branch_forward, {});
  op.target = names_.statement_at(label, statement_->scope);
  op.leaves = true;
  op.keeps_loop = names_.body.kept_loops.contains(*op.target);
  if (condition) op.guard = operands_.guard_of(*condition);
}

std::vector<Stretch> Translator::places_of(const Operand& list) {
  std::vector<Stretch> places;
  for (const Operand& part : list.parts) {
    const std::optional<Stretch> place = operands_.place_in_frame(part);
    if (!place) throw Missing{};  // nvcc never passes registers
    places.push_back(*place);
  }
  return places;
}

void Translator::call(const Operand& callee, const Operand& arguments, const Operand& results) {
  if (callee.text.find('.') != std::string_view::npos) {
    throw BadCode("a function's name cannot have a dot");
  }
  CallSite site{.arguments = places_of(arguments), .results = places_of(results)};
  const Meaning meaning = operands_.meaning_of(callee);
  if (meaning.variable != nullptr) {
    read(callee, b64);
  } else if (meaning.function != nullptr && !meaning.function->routine.is_kernel) {
    site.callee = plan_.functions.at(meaning.function);
  } else {
    site.builtin = builtin_named(callee.text);
    if (site.builtin == nullptr) throw UnknownName{callee.text};
    plan_.kernel.uses_heap |= needs_heap(site.builtin);
  }
  function_.calls.push_back(std::move(site));
  emit(call_function, function_.calls.size() - 1);
}

void Translator::decode_as_lack(std::size_t first_op, std::string lack) {
  operands_.draft.ops.resize(first_op);
  function_.lacks.push_back(std::move(lack));
  operands_.add_op(report_lack, {}, function_.lacks.size() - 1);
}

// The cost goes to each op that accesses memory, or else to the one with the most operands.
void Translator::add_cost(std::size_t first_op) {
  const std::span ops = std::span(operands_.draft.ops).subspan(first_op);
  if (ops.empty()) return;
  const Instruction cost = cost_of(*statement_);
  const auto weight = [](const DraftOp& op) {
    return op.element_bytes != 0 ? SIZE_MAX : op.uses.size();
  };
  const DraftOp* const main = &*std::ranges::max_element(ops, {}, weight);
  for (DraftOp& op : ops) {
    if (&op != main && op.element_bytes == 0) continue;
    op.statement = statement_;
    op.cost = cost;
    if (op.element_bytes == 0 || cost.unit != Unit::memory) continue;
    op.cost.bytes = op.element_bytes * (op.role == Role::updates ? 1 : op.uses.size() - 1);
    op.cost.space = static_cast<std::uint8_t>(op.space);
  }
}

void Translator::decode(const Statement& statement) {
  statement_ = &statement;
  uses_.clear();
  offset_ = 0;
  decides_ = false;
  access_.reset();
  modifiers_.clear();
  for (std::string_view rest = statement.mnemonic;; rest.remove_prefix(rest.find('.') + 1)) {
    modifiers_.push_back(rest.substr(0, rest.find_first_of(". \t\r\n")));
    if (rest.find('.') == std::string_view::npos) break;
  }
  opcode_ = modifiers_.front();
  modifiers_.erase(modifiers_.begin());

  const std::size_t first_op = operands_.draft.ops.size();
  try {
    operands_.begin(statement);
    const auto found = instruction_set().find(opcode_);
    if (found == instruction_set().end()) throw Missing{};
    found->second(*this);
    if (!modifiers_.empty()) throw Missing{};
    if (!analysing()) add_cost(first_op);
  } catch (const Missing&) {
    decode_as_lack(first_op, fmt::format("the instruction {}", statement.mnemonic));
  } catch (const UnknownName& unknown) {
    decode_as_lack(first_op, source_name(unknown.name));
  }
}

void Translator::translate() {
  std::vector<std::size_t> first_ops;
  for (const Statement& statement : names_.body.statements) {
    first_ops.push_back(operands_.draft.ops.size());
    try {
      decode(statement);
    } catch (const BadCode& problem) {
      throw BadCode(fmt::format("line {} of the PTX, {}: {}", statement.ptx_line,
                                statement.mnemonic.substr(0, 60), problem.what()));
    }
  }
  first_ops.push_back(operands_.draft.ops.size());
  const Statement end{.mnemonic = "ret"};
  decode(end);
  for (DraftOp& op : operands_.draft.ops) {
    if (op.target) op.target = first_ops[*op.target];
  }
  finish(std::move(operands_.draft), function_, plan_.kernel.code);
}

}  // namespace

void translate_function(const Names& names, KernelPlan& plan) {
  Translator(names, plan).translate();
}

}  // namespace gpuhost::emulator::ptx
