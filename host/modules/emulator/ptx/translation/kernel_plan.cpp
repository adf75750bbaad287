// Finds all that a kernel uses, and lays out its parameters and its shared memory. That is done for
// each kernel apart, since a function's shared variables lie elsewhere in each kernel that calls
// it.
//
// Translation starts here, at translate_kernel. For each function, translator.cpp decodes the
// statements into a Draft. `finish`, in registers.cpp, then drops copies, adds the ops that follow
// undefined values (flows.cpp) or else adjusts the costs (assembler.cpp), orders the ops
// (order.cpp) and places the registers. A kernel is translated once, either for the analyses or
// for counting, so the analyses must be on before its first use.
#include "host/modules/emulator/ptx/translation/kernel_plan.hpp"

#include <gpuhost/support/kernel_name.hpp>

#include <algorithm>
#include <deque>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "host/modules/emulator/ptx/machine/events.hpp"

namespace gpuhost::emulator::ptx {
namespace {

constexpr std::size_t most_parameter_bytes = 32 << 10;

// The functions that a kernel can reach, itself first, and their shared variables.
struct Closure {
  Closure(const FunctionDefinition& kernel, KernelPlan& its_plan) : plan(its_plan) {
    add(kernel);
    for (std::size_t i = 0; i < bodies.size(); ++i) {  // this adds more
      for (const Statement& statement : bodies[i].body.statements) scan(bodies[i], statement);
    }
  }

  void add(const FunctionDefinition& definition) {
    Function*& function = plan.functions[&definition];
    if (function != nullptr) return;
    function = &plan.kernel.functions.emplace_back();
    bodies.emplace_back(definition);
    if (definition.routine.is_kernel) return;
    plan.kernel.by_address[reinterpret_cast<std::uint64_t>(&definition)] = function;
  }

  void scan(const Names& names, const Statement& statement) {
    const bool is_call = statement.mnemonic.starts_with("call");
    for (const Operand& operand : statement.operands) {
      for_each_name(operand, [&](std::string_view name) {
        if (name.starts_with('%') && !is_call) return;
        const auto [variable, function, index, address] = names.find(name, statement.scope);
        if (function != nullptr && !function->routine.is_kernel) add(*function);
        if (variable == nullptr) return;
        if (variable->space == StateSpace::shared &&
            plan.shared_addresses.emplace(variable, 0).second) {
          shared.push_back(variable);
        }
        if (is_call && operand.kind == Operand::name) add_all(names.definition.image);
      });
    }
  }

  // A pointer may have been made by any other kernel.
  void add_all(const Image& image) {
    if (std::exchange(has_all, true)) return;
    for (const FunctionDefinition* definition : image.pointed_to()) add(*definition);
  }

  KernelPlan& plan;
  std::deque<Names> bodies;
  std::vector<const Variable*> shared;
  bool has_all = false;
};

// As ptxas lays them out: the kernel's own variables first, and all in the order of the text. That
// decides whether an array of char happens to be aligned for a wider type.
void sort_shared_variables(std::vector<const Variable*>& variables, std::string_view kernel_body) {
  std::ranges::stable_sort(variables, {}, [&](const Variable* variable) {
    const auto place = reinterpret_cast<std::uintptr_t>(variable->name.data());
    const auto body = reinterpret_cast<std::uintptr_t>(kernel_body.data());
    return std::pair(place - body >= kernel_body.size(), place);
  });
}

void place_shared_variables(const std::vector<const Variable*>& variables, KernelPlan& plan) {
  Kernel& kernel = plan.kernel;
  const std::size_t gap = analysing() && variables.size() < 100 ? shared_gap : 0;
  std::size_t end = reserved_shared_bytes;
  const auto place = [&](const std::string& name, std::size_t bytes, std::size_t alignment) {
    const std::size_t address = round_up(end, alignment) + gap * (kernel.shared.size() + 1);
    end = round_up(end, alignment) + bytes;
    if (end > 1 << 20) throw BadCode("it has more shared memory than any GPU");
    kernel.shared.push_back(
        {name, static_cast<std::uint32_t>(address), static_cast<std::uint32_t>(bytes)});
    return kernel.shared.back().address;
  };

  std::string dynamic_name = "extern __shared__";
  std::size_t dynamic_alignment = 16;
  for (const Variable* variable : variables) {
    if (variable->bytes != 0) {
      plan.shared_addresses[variable] =
          place(source_name(variable->name), variable->bytes, variable->alignment);
    } else {
      dynamic_name = source_name(variable->name);
      dynamic_alignment = std::max(dynamic_alignment, variable->alignment);
    }
  }
  kernel.facts.static_shared_bytes = end - reserved_shared_bytes;
  const std::uint32_t dynamic = place(dynamic_name, 0, dynamic_alignment);
  for (const Variable* variable : variables) {
    if (variable->bytes == 0) plan.shared_addresses[variable] = dynamic;
  }
}

void place_parameters(const Routine& routine, KernelPlan& plan) {
  Kernel& kernel = plan.kernel;
  for (const Variable& parameter : routine.parameters) {
    const std::size_t offset = round_up(kernel.parameter_bytes, parameter.alignment);
    if (offset + parameter.bytes > most_parameter_bytes) {
      throw BadCode("its parameters are too large");
    }
    plan.parameter_offsets[&parameter] = offset;
    kernel.facts.parameter_offsets.push_back(offset);
    kernel.facts.parameter_bytes.push_back(parameter.bytes);
    kernel.parameter_bytes = offset + parameter.bytes;
  }
}

// Zeros if the kernel does not have the directive.
dim3 size_from(const Routine& routine, std::string_view directive) {
  const auto found = routine.directives.find(directive);
  if (found == routine.directives.end()) return {0, 0, 0};
  std::vector<std::uint64_t> sides = found->second;
  sides.resize(3, 1);
  return {static_cast<unsigned>(sides[0]), static_cast<unsigned>(sides[1]),
          static_cast<unsigned>(sides[2])};
}

void describe(const FunctionDefinition& definition, Kernel& kernel) {
  const Routine& routine = definition.routine;
  KernelFacts& facts = kernel.facts;
  facts.symbol = routine.name;
  facts.name = kernel_name(facts.symbol);
  facts.architecture = definition.module.tree.target;
  facts.most_threads = volume(size_from(routine, "maxntid"));
  facts.required_threads = size_from(routine, "reqntid");
  facts.cluster = size_from(routine, "reqnctapercluster");
  kernel.constants = definition.image.constants();
  for (const Range range : kernel.constants) facts.constant_bytes += range.end - range.first;
  const auto& assembled = definition.module.binary.kernels;
  if (const auto found = assembled.find(routine.name); found != assembled.end()) {
    facts.registers = found->second.registers;
    facts.frame_bytes = found->second.frame_bytes;
  }
}

// Each warp first fetches the parameters and the indices that it uses.
void describe_code(Kernel& kernel) {
  for (const SharedVariable& variable : kernel.shared) {
    kernel.code.arrays.push_back({variable.name, variable.address});
  }
  if (kernel.code.instructions.empty()) return;
  std::size_t issued = kernel.code.instructions[0].issued + 1;
  for (const PresetBank& bank : kernel.banks) issued += bank.presets.size();
  kernel.code.instructions[0].issued = std::min<std::size_t>(issued, 24);
}

}  // namespace

Slot KernelPlan::preset(Slot::Bank bank, Preset wanted) {
  PresetBank& known = kernel.banks[bank];
  for (const Preset& one : known.presets) {
    if (one.value == wanted.value && one.argument == wanted.argument && one.type == wanted.type) {
      return {bank, one.offset};
    }
  }
  wanted.offset = known.bytes;
  known.bytes += round_up(slot_bytes(wanted.type), 64);
  known.presets.push_back(wanted);
  return {bank, wanted.offset};
}

std::unique_ptr<Kernel> translate_kernel(const FunctionDefinition& definition) {
  auto kernel = std::make_unique<Kernel>();
  KernelPlan plan{*kernel};
  describe(definition, *kernel);
  place_parameters(definition.routine, plan);
  Closure closure(definition, plan);
  sort_shared_variables(closure.shared, definition.routine.body);
  place_shared_variables(closure.shared, plan);
  for (const Names& names : closure.bodies) translate_function(names, plan);
  describe_code(*kernel);
  return kernel;
}

}  // namespace gpuhost::emulator::ptx
