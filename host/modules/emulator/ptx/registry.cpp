#include "host/modules/emulator/ptx/registry.hpp"

#include <fmt/core.h>
#include <gpuhost/error.hpp>
#include <gpuhost/support/kernel_name.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>

#include "host/modules/emulator/ptx/bound_kernel.hpp"
#include "host/modules/emulator/ptx/machine/heap.hpp"
#include "host/modules/emulator/runtime/device.hpp"
#include "host/modules/emulator/runtime/errors.hpp"
#include "host/modules/emulator/runtime/state.hpp"

namespace gpuhost::emulator::ptx {
namespace {

// A kernel that launches another holds the lock of events when it comes here, and loading code
// takes that lock too. So everybody takes it first.
struct Lock {
  explicit Lock(std::recursive_mutex& mutex) : own(mutex) {}

  std::unique_lock<std::recursive_mutex> events =
      analysing() ? lock_events() : std::unique_lock<std::recursive_mutex>();
  std::lock_guard<std::recursive_mutex> own;
};

// A program may link a library that has no PTX, and never call it.
std::vector<FatBinary> those_with_ptx(std::vector<FatBinary> binaries) {
  const std::string holds = binaries.empty() ? "" : list_of(binaries[0].holds);
  std::erase_if(binaries, [](const FatBinary& binary) { return binary.ptx.empty(); });
  if (!binaries.empty()) return binaries;
  throw BadCode(fmt::format("it has no PTX{}; build it with -arch=compute_90 or -arch=sm_90",
                            holds.empty() ? "" : ", only " + holds));
}

}  // namespace

Registry& registry() { return the<Registry>(); }

Registration& Registry::add(std::function<std::vector<FatBinary>()> read) {
  const Lock lock(mutex_);
  return registrations_.emplace_back(Registration{std::move(read)});
}

void Registry::remove(const Registration& registration) {
  const Lock lock(mutex_);
  std::erase_if(names_,
                [&](const auto& name) { return name.second.registration == &registration; });
  registrations_.remove_if([&](const Registration& one) { return &one == &registration; });
}

void Registry::add_name(const void* host_address, Registration& registration, std::string name) {
  const Lock lock(mutex_);
  names_[host_address] = {&registration, std::move(name)};
}

bool Registry::load(Registration& registration) {
  const Lock lock(mutex_);
  if (registration.image) return true;
  try {
    registration.image = std::make_unique<Image>(those_with_ptx(registration.read()));
  } catch (const BadCode& problem) {
    fail_for_lack(std::string("the simulator cannot load the program's kernels: ") +
                  problem.what());
    return false;
  } catch (const MachineError& problem) {
    fail(cudaErrorMemoryAllocation, problem.what());
    return false;
  }
  for (const auto& [pointer, name] : registration.managed) {
    if (const auto* const variable = registration.image->variable(name)) {
      *pointer = variable->address;
    }
  }
  // A kernel that launches another names it by its definition.
  for (const FunctionDefinition& definition : registration.image->functions()) {
    if (definition.routine.is_kernel) {
      add_name(&definition, registration, std::string(definition.routine.name));
    }
  }
  return true;
}

const FunctionDefinition* Registry::kernel_named(Registration& registration,
                                                 const std::string& name) {
  if (!load(registration)) return nullptr;
  const FunctionDefinition* const definition = registration.image->function(name);
  if (definition != nullptr && definition->routine.is_kernel) return definition;
  fail(cudaErrorSymbolNotFound, "the PTX has no kernel " + kernel_name(name));
  return nullptr;
}

const Kernel* Registry::translated(const void* kernel) {
  const Lock lock(mutex_);
  const auto found = names_.find(kernel);
  if (found == names_.end()) {
    fail(cudaErrorInvalidResourceHandle, "the function is no kernel");
    return nullptr;
  }
  Name& name = found->second;
  if (name.kernel != nullptr) return name.kernel;
  const FunctionDefinition* const definition = kernel_named(*name.registration, name.text);
  if (definition == nullptr) return nullptr;
  try {
    as_device_work([&] {  // a GPU has no such work, so a program's events must not see it
      if (!definition->kernel) definition->kernel = translate_kernel(*definition);
      return 0.0;
    });
  } catch (const BadCode& problem) {
    fail_for_lack(
        fmt::format("the simulator cannot load {}: {}", kernel_name(name.text), problem.what()));
  }
  return name.kernel = definition->kernel.get();
}

const KernelFacts* Registry::facts(const void* kernel) {
  const Kernel* const code = translated(kernel);
  return code != nullptr ? &code->facts : nullptr;
}

std::shared_ptr<const KernelCall> Registry::bind(const void* kernel, void** arguments) {
  const Kernel& code = *translated(kernel);
  require(arguments != nullptr || code.parameter_bytes == 0, "the kernel's arguments are missing");
  return bind_arguments(code, arguments);
}

std::optional<Symbol> Registry::symbol(const void* name) {
  const Lock lock(mutex_);
  const auto as_symbol = [](const VariableDefinition* definition) -> std::optional<Symbol> {
    if (definition == nullptr || definition->address == nullptr) return std::nullopt;
    return Symbol{definition->address, definition->variable.bytes};
  };
  if (const auto found = names_.find(name); found != names_.end()) {
    Registration& registration = *found->second.registration;
    if (!load(registration)) return std::nullopt;
    return as_symbol(registration.image->variable(found->second.text));
  }
  // The host's code names a __managed__ variable by its real address.
  for (const Registration& registration : registrations_) {
    for (const auto& [pointer, text] : registration.managed) {
      if (registration.image && *pointer == name) {
        return as_symbol(registration.image->variable(text));
      }
    }
  }
  return std::nullopt;
}

void Registry::reset() {
  const Lock lock(mutex_);
  for (const Registration& registration : registrations_) {
    if (registration.image) registration.image->reset();
  }
  close_heap();
}

}  // namespace gpuhost::emulator::ptx

gpuhost::emulator::Engine& gpuhost::emulator::engine() { return ptx::registry(); }
