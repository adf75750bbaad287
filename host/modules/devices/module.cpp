// `gpuhost devices`: asks each back end where it can run kernels.
#include "host/model/module.hpp"
#include "host/cli/options.hpp"
#include "host/cli/standard_output.hpp"
#include "host/driver/queries.hpp"
#include "host/model/backend_kind.hpp"

#include <gpuhost/text.hpp>

#include <fmt/core.h>

namespace gpuhost {
namespace {

void print_device(const DeviceInfo& device) {
  const std::string memory = format_bytes(static_cast<double>(device.memory_bytes));
  if (device.emulated) {
    const char* const job = device.backend == "sim" ? "runs nvcc's PTX" : "emulates kernels";
    const std::string role =
        device.estimated_for.empty() ? "" : ", playing " + with_article(device);
    print(fmt::format("{:<8}{}{}\n        {}; {} of memory\n", device.backend, device.name, role,
                      job, memory));
    return;
  }
  print(fmt::format("cuda {:<2} {}\n", device.index, device.name));
  print(fmt::format("        sm_{}, {} at {:.0f} MHz; driver for CUDA {}, runtime {}\n",
                    device.compute_capability,
                    count_of(static_cast<std::uint64_t>(device.multiprocessors), "multiprocessor"),
                    device.clock_hz / 1e6, device.driver, device.toolkit));
  const double peak = device.peak_bytes_per_second;
  print(fmt::format("        {} of memory{}, {} of L2\n", memory,
                    peak > 0 ? " at up to " + format_rate(peak) : "",
                    format_bytes(static_cast<double>(device.l2_bytes))));
}

int show_devices(const Arguments& arguments) {
  const auto given = parse_command(
      OptionSet().add("Options", {{"backend", "cuda|sim|cpu",
                                   "only these; the exit status is 3 if there is none"}}),
      arguments, "Usage: gpuhost devices [options]\n\nShows where kernels can run.");
  if (!given) return exit_verified;
  refuse_operands(*given);

  const std::string only = given->choice("backend", backend_choices());
  Worker worker;
  for (const BackendKind& kind : backend_kinds()) {
    const std::string& backend = kind.name;
    if (only != "auto" && only != backend) continue;
    const DeviceList list = list_devices(worker, backend);
    for (const DeviceInfo& device : list.devices) print_device(device);
    if (!list.devices.empty()) continue;
    if (only == backend) throw MachineError("no " + backend + " device: " + list.why_none);
    print(fmt::format("{:<8}none: {}\n", backend, list.why_none));
  }
  return exit_verified;
}

class DevicesModule final : public Module {
 public:
  std::vector<Command> commands() const override {
    return {{"devices", "", "show where kernels can run", show_devices}};
  }
};

}  // namespace
}  // namespace gpuhost

GPUHOST_MODULE(gpuhost::DevicesModule)
