#include "host/modules/emulator/ptx/translation/operands.hpp"

#include <algorithm>

#include "host/modules/emulator/ptx/instructions/decoder.hpp"
#include "host/modules/emulator/ptx/machine/spaces.hpp"
#include "host/modules/emulator/ptx/translation/adapters.hpp"
#include "host/modules/emulator/ptx/translation/special_registers.hpp"

namespace gpuhost::emulator::ptx {
namespace {

// %carry is declared nowhere.
const Variable& carry_flag() {
  static const Variable& flag = *new Variable{.type = b32};
  return flag;
}

Use as_result(Use use) {
  use.writes = true;
  return use;
}

}  // namespace

Operands::Operands(const Names& names, KernelPlan& plan, Function& function)
    : names_(names), plan_(plan), function_(function) {
  blank_.op.site = names.site_of({.ptx_line = names.definition.routine.body_line});
  lay_out_frame();
}

// Local variables, and the parameters of calls. Scopes that lie side by side share their bytes.
void Operands::lay_out_frame() {
  std::size_t end = 0;
  const auto place = [&](const Variable& variable) {
    const std::size_t offset = round_up(end, std::max<std::size_t>(variable.alignment, 4));
    end = round_up(offset + variable.bytes, 4);
    function_.local_alignment =
        std::max<std::size_t>(function_.local_alignment, variable.alignment);
    if (end > most_local_bytes) throw BadCode("it has more local memory than a GPU allows");
    function_.local_bytes = std::max<std::size_t>(function_.local_bytes, round_up(end, 16));
    return frame_[&variable] = {static_cast<std::uint32_t>(offset),
                                static_cast<std::uint32_t>(variable.bytes)};
  };
  const Routine& routine = names_.definition.routine;
  if (!routine.is_kernel) {
    for (const Variable& one : routine.parameters) function_.parameters.push_back(place(one));
    for (const Variable& one : routine.results) function_.results.push_back(place(one));
  }
  std::vector<std::size_t> ends;
  for (const Scope& scope : names_.body.scopes) {
    if (!ends.empty()) end = ends[scope.outer];
    for (const Variable& variable : scope.variables) {
      if (variable.space == StateSpace::local || variable.space == StateSpace::param) {
        place(variable);
      }
      if (routine.is_kernel && variable.space == StateSpace::local) {
        plan_.kernel.facts.local_bytes += variable.bytes;
      }
    }
    ends.push_back(end);
  }
  for (const auto& [variable, stretch] : frame_) {
    if (analysing() && variable->name.starts_with("__local_depot")) {
      arrays_.emplace(names_.body, stretch);
    }
  }
}

void Operands::begin(const Statement& statement) {
  statement_ = &statement;
  unconverted_.clear();
  if (statement.location == 0 ||
      std::exchange(location_, statement.location) != statement.location) {
    blank_.op.site = names_.site_of(statement);
    blank_.op.is_library = analysing() && names_.is_in_library(statement);
  }
  blank_.guard.reset();
  blank_.op.guard_flip = 0;
  if (!statement.guard) return;
  blank_.guard = guard_of(*statement.guard);
  blank_.op.guard_flip = -Mask{statement.guard->negated};
}

std::uint32_t Operands::guard_of(const Operand& operand) {
  const std::optional<Use> found = find_register(operand);
  if (!found || found->type != pred) throw BadCode("a guard must be a predicate register");
  return found->slot.offset;
}

DraftOp& Operands::add_op(Handler handler, std::vector<Use> uses, std::uint32_t mode) {
  // Only a long table of branches that is used again and again makes more ops than characters.
  if (draft.ops.size() > names_.definition.routine.body.size() + 65536) {
    throw BadCode("the function has too many branches");
  }
  DraftOp& op = draft.ops.emplace_back(blank_);
  op.op.run = handler;
  op.op.mode = mode;
  op.uses = std::move(uses);
  return op;
}

const Purposes& Operands::purposes() {
  if (!purposes_) purposes_.emplace(names_.body);
  return *purposes_;
}

LocalArray Operands::array_behind(const Operand& base) const {
  return arrays_ ? arrays_->behind(base.text) : LocalArray{};
}

Use Operands::new_register(Type type) {
  draft.register_bytes.push_back(slot_bytes(type));
  return {{Slot::registers, static_cast<std::uint32_t>(draft.register_bytes.size() - 1)}, type};
}

Operand Operands::unnamed(const Use& value) {
  unnamed_.push_back(value);
  return {.kind = Operand::name, .number = unnamed_.size() - 1};
}

Use Operands::number(std::uint64_t bits, Type type) {
  if (type.width() <= 32) bits = type == pred ? bits != 0 : static_cast<std::uint32_t>(bits);
  const auto [known, is_new] = numbers_.try_emplace({bits, slot_bytes(type)}, number_bytes_);
  if (is_new) {
    number_bytes_ += round_up(slot_bytes(type), 64);
    function_.numbers.reserve(number_bytes_);
    for (int lane = 0; lane < warp_size; ++lane) {
      set_lane(function_.numbers.data() + known->second, type, lane, bits);
    }
  }
  return {{Slot::numbers, known->second}, type};
}

Meaning Operands::meaning_of(const Operand& operand) const {
  if (operand.kind != Operand::name || operand.text.empty()) return {};
  if (operand.text == Decoder::carry().text) return {&carry_flag()};
  return names_.find(operand.text.substr(0, operand.text.find('.')), statement_->scope);
}

std::optional<Stretch> Operands::place_in_frame(const Operand& operand) const {
  const auto found = frame_.find(meaning_of(operand).variable);
  return found == frame_.end() ? std::nullopt : std::optional(found->second);
}

Use Operands::register_of(const Meaning& meaning, unsigned element) {
  const auto [known, is_new] = registers_.try_emplace({meaning.variable, meaning.index, element});
  const Type type = meaning.variable->type;
  if (is_new) known->second = new_register(type.bits == 128 ? b64 : type);
  return known->second;
}

std::optional<Use> Operands::find_register(const Operand& operand) {
  if (operand.kind != Operand::name) return std::nullopt;
  if (operand.text.empty()) return unnamed_[operand.number];
  const Meaning meaning = meaning_of(operand);
  if (meaning.variable == nullptr || meaning.variable->space != StateSpace::reg) {
    return std::nullopt;
  }
  if (operand.text.find('.') == std::string_view::npos) return register_of(meaning, 0);
  const std::size_t element = std::string_view("xyzwrgba").find(operand.text.back());
  if (meaning.variable->vector == 1 || element == std::string_view::npos) throw Missing{};
  return register_of(meaning, element % 4);
}

std::optional<Type> Operands::type_of(const Operand& operand) {
  const std::optional<Use> found = find_register(operand);
  return found ? std::optional(found->type) : std::nullopt;
}

std::vector<Operand> Operands::elements(const Operand& operand) {
  if (operand.kind == Operand::vector) {
    if (operand.parts.empty()) throw BadCode("a vector is empty");
    return operand.parts;
  }
  const Meaning meaning = meaning_of(operand);
  const Variable* const variable = meaning.variable;
  if (variable == nullptr || variable->space != StateSpace::reg ||
      operand.text.find('.') != std::string_view::npos ||
      (variable->vector == 1 && variable->type.bits != 128)) {
    return {operand};
  }
  std::vector<Operand> parts;
  for (unsigned i = 0; i < std::max(variable->vector, 2U); ++i) {
    parts.push_back(unnamed(register_of(meaning, i)));
  }
  return parts;
}

Use Operands::converted(Handler handler, const Use& from, Type to, std::uint32_t mode) {
  const Use result = new_register(to);
  add_op(handler, {as_result(result), from}, mode).role = Role::copies;
  return result;
}

// Within the variable's own space, unless `space` is generic.
Use Operands::address_of(const Meaning& meaning, std::uint64_t offset, Type wanted,
                         StateSpace space) {
  const bool is_generic = space == StateSpace::generic;
  if (meaning.function != nullptr) {
    return number(reinterpret_cast<std::uint64_t>(meaning.function), wanted);
  }
  if (meaning.address != nullptr) {
    return number(reinterpret_cast<std::uint64_t>(meaning.address) + offset, wanted);
  }
  if (const auto shared = plan_.shared_addresses.find(meaning.variable);
      shared != plan_.shared_addresses.end()) {
    return number(shared->second + offset + (is_generic ? shared_window : 0), wanted);
  }
  if (const auto parameter = plan_.parameter_offsets.find(meaning.variable);
      parameter != plan_.parameter_offsets.end()) {
    const Preset preset{parameter_address, b64,
                        static_cast<std::uint32_t>(parameter->second + offset)};
    return {plan_.preset(Slot::launch, preset), b64};
  }
  const auto local = frame_.find(meaning.variable);
  if (local == frame_.end()) throw Missing{};
  offset += local->second.offset + (is_generic ? local_window : 0);
  if (names_.definition.routine.is_kernel) return number(offset, wanted);
  const Use result = new_register(b64);
  add_op(frame_address_handler(), {as_result(result)}).op.offset = offset;
  return result;
}

// In whatever type it has.
Use Operands::value_of(const Operand& operand, Type wanted, StateSpace address_space) {
  if (operand.kind == Operand::vector && operand.parts.size() == 1) {
    return value_of(operand.parts[0], wanted, address_space);
  }
  if (operand.kind == Operand::sink) return number(0, wanted);
  if (operand.kind >= Operand::integer && operand.kind <= Operand::real) {
    return number(bits_of(operand, wanted), wanted);
  }
  if (operand.kind != Operand::name) throw Missing{};
  if (const std::optional<Use> found = find_register(operand)) {
    if (!operand.text.empty() && operand.number != 0) throw Missing{};
    return *found;
  }
  const Meaning meaning = meaning_of(operand);
  if (meaning.variable != nullptr || meaning.function != nullptr) {
    return address_of(meaning, operand.number, wanted, address_space);
  }
  if (const std::optional<FixedRegister> fixed = fixed_register(operand.text)) {
    return {plan_.preset(fixed->bank, fixed->preset), fixed->preset.type};
  }
  const Handler clock = clock_reader(operand.text);
  if (clock == nullptr) throw UnknownName{operand.text};
  const Use time = new_register(b64);
  add_op(clock, {as_result(time)},
         purposes().of(statement_->operands[0]) == Purpose::only_compared);
  return time;
}

Use Operands::read(const Operand& operand, Type type, StateSpace address_space) {
  if (type.width() > 64) throw Missing{};
  Use value = value_of(operand, type, address_space);
  if ((value.type == pred) != (type == pred)) {
    throw BadCode("a predicate and a number are mixed up");
  }
  if (type == pred) {
    return operand.negated ? converted(copy_predicate, value, pred, all_lanes) : value;
  }
  if (slot_bytes(value.type) > slot_bytes(type)) return converted(narrowing_handler(), value, type);
  if (slot_bytes(value.type) < slot_bytes(type)) {
    return converted(extending_handler(type), value, type,
                     extension_mode({Type::untyped, value.type.bits, value.type.count}));
  }
  return {value.slot, type};
}

Use Operands::write(const Operand& operand, Type type) {
  if (type.width() > 64) throw Missing{};
  if (operand.kind == Operand::vector && operand.parts.size() == 1) {
    return write(operand.parts[0], type);
  }
  if (operand.kind == Operand::sink) return as_result(new_register(type));
  const std::optional<Use> target = find_register(operand);
  if (!target || target->slot.bank != Slot::registers) throw Missing{};
  if ((target->type == pred) != (type == pred) || slot_bytes(target->type) < slot_bytes(type)) {
    throw BadCode("a result does not fit its register");
  }
  if (target->type.width() <= type.width()) return {target->slot, type, true};
  return as_result(unconverted_.emplace_back(*target, new_register(type)).second);
}

void Operands::convert_results() {
  for (const auto& [target, written] : std::exchange(unconverted_, {})) {
    add_op(extending_handler(target.type), {as_result(target), written},
           extension_mode(written.type))
        .role = Role::copies;
  }
}

}  // namespace gpuhost::emulator::ptx
