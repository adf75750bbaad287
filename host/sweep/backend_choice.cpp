#include "host/sweep/backend_choice.hpp"

#include "host/cli/run_options.hpp"
#include "host/sweep/sanitizer.hpp"

#include <gpuhost/text.hpp>

#include <fmt/core.h>

namespace gpuhost {
namespace {

std::string why_not_gpu(Worker& worker, const Plugin& plugin, const GivenOptions& given) {
  const DeviceList list = list_devices(worker, "cuda");
  if (list.devices.empty()) return list.why_none;
  const auto index = static_cast<std::size_t>(read_device_index(given));
  if (index >= list.devices.size()) {
    throw InputError(fmt::format("--device {} does not exist: there {} {}, counted from 0", index,
                                 list.devices.size() == 1 ? "is" : "are",
                                 count_of(list.devices.size(), "GPU")));
  }
  if (given.has("check") && sanitizer_path().empty()) {
    return "--check needs the CUDA Toolkit's compute-sanitizer there, which is not on PATH";
  }
  return plugin.why_not(Flavor::cuda);
}

}  // namespace

std::string BackendChoice::announcement(const DeviceInfo& device) const {
  if (!device.emulated) {
    return fmt::format("running on GPU {}, {}{}", device.index, device.name, reason);
  }
  return "emulating kernels on the CPU" + reason;
}

BackendChoice choose_backend(Worker& worker, const Plugin& plugin, const GivenOptions& given) {
  const std::string wanted = given.choice("backend", {"auto", "cuda", "cpu"});
  const Flavor on_cpu = given.has("check") ? Flavor::check : Flavor::cpu;
  if (wanted == "cpu") {
    if (read_device_index(given) > 0) throw InputError("--device picks a GPU; the CPU is only 0");
    return {"cpu", on_cpu, ""};
  }
  const std::string why_not = why_not_gpu(worker, plugin, given);
  if (why_not.empty()) return {"cuda", Flavor::cuda, wanted == "auto" ? ", which is usable" : ""};
  if (wanted == "cuda" || read_device_index(given) > 0) {
    throw MachineError("cannot use a GPU: " + why_not + "; --backend cpu needs none");
  }
  worker.stop();  // it has CUDA loaded
  return {"cpu", on_cpu, ", since no GPU can be used: " + why_not};
}

}  // namespace gpuhost
