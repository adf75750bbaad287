#include "host/driver/backend_choice.hpp"

#include "host/cli/run_options.hpp"
#include "host/driver/queries.hpp"
#include "host/model/backend_kind.hpp"
#include "host/model/module_interfaces.hpp"
#include "host/system/interrupt.hpp"

#include <gpuhost/text.hpp>

#include <fmt/core.h>

namespace gpuhost {
namespace {

// The choice of this back end, whose `reason` is empty if it can be used.
BackendChoice try_backend(const BackendKind& kind, Worker& worker, const WhyNot& why_not,
                          const GivenOptions& given) {
  const int index = read_device_index(given);
  BackendChoice choice{kind.name, kind.target(given.has("check"))};
  if (kind.emulated) {
    if (index > 0) throw InputError("--device picks a GPU; on sim and cpu it must be 0");
    if (!kind.is_simulator()) return choice;
    choice.reason = has_module(kind.module_name()) ? why_not(choice.target) : kind.why_not_built;
    return choice;
  }

  const DeviceList list = list_devices(worker, kind.name);
  if (list.devices.empty()) return {.reason = list.why_none};
  if (index >= std::ssize(list.devices)) {
    throw InputError(fmt::format("--device {} does not exist: there {} {}, counted from 0", index,
                                 list.devices.size() == 1 ? "is" : "are",
                                 count_of(list.devices.size(), "GPU")));
  }
  choice.target.compute_capability = list.devices[index].compute_capability;
  choice.exclusive = list.exclusive.contains(index);
  choice.reason = why_not(choice.target);
  if (choice.reason.empty() && given.has("check") && !kind.checking_tool.empty()) {
    choice.reason = load_module<CheckingTool>(kind.checking_tool).why_not(index);
  }
  return choice;
}

BackendChoice choose_backend(Worker& worker, const WhyNot& why_not, const GivenOptions& given) {
  const std::string wanted = given.choice("backend", backend_choices());
  std::string refusal;
  std::string since;
  for (const BackendKind& kind : backend_kinds()) {
    if (wanted != "auto" && wanted != kind.name) continue;
    // --in-process is for gdb, which can stop in a kernel on `cpu` and not on the simulator.
    if (wanted == "auto" && kind.is_simulator() && given.has("in-process")) continue;
    BackendChoice choice = try_backend(kind, worker, why_not, given);
    if (choice.reason.empty()) {
      if (wanted == "auto") choice.reason = since.empty() ? ", which is usable" : since;
      choice.may_fall_back = wanted == "auto" && kind.is_simulator();
      return choice;
    }
    if (choice.reason != refusal) {
      since += (kind.emulated ? "; nor can the simulator: " : ", since no GPU can be used: ") +
               choice.reason;
    }
    refusal = choice.reason;
    if (read_device_index(given) > 0) break;
    worker.stop();  // it has that back end loaded
  }
  if (wanted == "sim") throw MachineError("cannot use the simulator: " + refusal);
  throw MachineError("cannot use a GPU (--backend sim or cpu runs without one): " + refusal);
}

}  // namespace

std::string BackendChoice::announcement(const DeviceInfo& device) const {
  if (!device.emulated) {
    return fmt::format("running on GPU {}, {}{}", device.index, device.name, reason);
  }
  return (target.simulated ? "simulating" : "emulating") + (" kernels on the CPU" + reason);
}

void with_backend(Worker& worker, const WhyNot& why_not, const GivenOptions& given,
                  const std::function<void(const BackendChoice&)>& attempt) {
  const BackendChoice choice = choose_backend(worker, why_not, given);
  BackendChoice fallback{"cpu", backend_kind("cpu").target(given.has("check"))};
  std::exception_ptr first_failure;
  try {
    return attempt(choice);
  } catch (const MachineError& error) {
    if (!choice.may_fall_back || interrupt_signal() != 0) throw;
    first_failure = std::current_exception();
    fallback.reason = std::string(", since the simulator cannot run them: ") + error.what();
  }
  worker.stop();
  try {
    attempt(fallback);
  } catch (const MachineError&) {
    // nvcc knows all of CUDA, so its complaint is the one to trust.
    std::rethrow_exception(first_failure);
  }
}

}  // namespace gpuhost
