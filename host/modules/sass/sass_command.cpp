#include "host/cli/run_options.hpp"
#include "host/driver/plugin.hpp"
#include "host/driver/queries.hpp"
#include "host/modules/report/destinations/destinations.hpp"
#include "host/modules/sass/analyser/listing.hpp"
#include "host/modules/sass/request.hpp"
#include "host/system/console.hpp"

#include <fmt/core.h>

#include <gpuhost/error.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <filesystem>

namespace gpuhost::sass {
namespace {

constexpr const char* sass_usage =
    "Usage: gpuhost sass FILE [options]\n\n"
    "Estimates the cycles of each loop in GPU machine code, and how many warps hide its latency.\n"
    "FILE is a listing (- for standard input), a cubin, a library or a plugin.";

OptionSet sass_options() {
  OptionSet options;
  options.add(
      "Input and output",
      {{"kernel", "TEXT", "only the kernels with this in their name; may be repeated", true},
       {"arch", "sm_NN", "only this architecture; also that of a listing that names none"},
       {"with", "FILE|DIR", "a plugin with a learner's kernels in place of its own"},
       plugin_dir_option(),
       {"brief", "", "leave out the tables of instructions"},
       {"save", "FILE", "keep the listing"},
       {"json", "FILE", "write the analysis as JSON; - is standard output"}});
  options.add("Model", {{"model", "fermi|device",
                         "400 and 24 cycles (the default), or a real GPU's figures"},
                        {"device", "N", "take the device's figures from this GPU"},
                        {"results", "FILE", "take them from a results file"},
                        {"memory-latency", "CYCLES", "of global memory"},
                        {"shared-latency", "CYCLES", "of shared and local memory"},
                        {"arithmetic-latency", "CYCLES", "of every other instruction"},
                        {"issue-interval", "CYCLES", "between two instructions of a warp"},
                        {"cores", "N", "in one multiprocessor"},
                        {"multiprocessors", "N", "in the device"},
                        {"bandwidth", "GB/s", "of the device's memory"},
                        {"clock", "MHz", "of the multiprocessors"}});
  return options;
}

DeviceInfo device_in_results(const std::string& path) {
  DeviceInfo device = read_results_file(path).run.device;
  if (device.emulated) {
    throw InputError("'" + path + "' has no GPU's figures: its cases ran on a CPU back end");
  }
  return device;
}

DeviceInfo device_at_hand(const GivenOptions& given) {
  const std::size_t index = given.integer("device", 0, 1 << 16).value_or(0);
  Worker worker;
  const DeviceList list = list_devices(worker, "cuda");
  if (list.devices.empty()) {
    throw MachineError("there is no GPU to take figures from (" + list.why_none +
                       "); give --results FILE from a run on one, or --memory-latency, "
                       "--bandwidth, --clock and --multiprocessors");
  }
  if (index >= list.devices.size()) {
    throw InputError(fmt::format("--device {}: this machine has {}, counted from 0", index,
                                 count_of(list.devices.size(), "GPU")));
  }
  // Only an opened device has had its latency measured.
  const RunSettings settings{.backend = "cuda", .device = {.device = static_cast<int>(index)}};
  return worker.ask(OpenQuestion{settings}).device;
}

void override_figures(Model& model, const GivenOptions& given) {
  const auto whole = [&](const char* name, auto& figure) {
    if (const auto value = given.integer(name, 1, 100'000)) figure = static_cast<int>(*value);
  };
  whole("memory-latency", model.memory_latency);
  whole("shared-latency", model.shared_latency);
  whole("arithmetic-latency", model.arithmetic_latency);
  whole("issue-interval", model.issue_interval);
  whole("cores", model.cores);
  whole("multiprocessors", model.multiprocessors);
  // The ranges catch a figure given in bytes a second or in GHz.
  if (const auto rate = given.number("bandwidth", 1, 1e6)) model.bandwidth = *rate * 1e9;
  if (const auto clock = given.number("clock", 10, 1e5)) model.clock = *clock * 1e6;
  if (given.has("bandwidth") || given.has("clock") || given.has("multiprocessors")) {
    model.device.clear();
  }
}

// The figures that only a device or the user can supply, and that neither has.
Arguments lacking_figures(const Model& model) {
  Arguments options;
  if (model.memory_latency <= 0) options.emplace_back("--memory-latency");
  if (model.bandwidth <= 0) options.emplace_back("--bandwidth");
  if (model.clock <= 0) options.emplace_back("--clock");
  if (model.multiprocessors <= 0) options.emplace_back("--multiprocessors");
  return options;
}

Model chosen_model(const GivenOptions& given) {
  const bool is_fermi = given.choice("model", {"fermi", "device"}) == "fermi";
  const auto model_of = [&](const DeviceInfo& device) {
    return is_fermi ? fermi_model(device) : device_model(device);
  };
  if (given.has("results") && given.has("device")) {
    throw InputError("--results and --device both name a device; give one of them");
  }
  Model model = is_fermi ? Model{} : model_of({});
  override_figures(model, given);
  if (!given.has("results") && !given.has("device") && lacking_figures(model).empty()) return model;

  model = model_of(given.has("results") ? device_in_results(given.text("results"))
                                        : device_at_hand(given));
  override_figures(model, given);
  if (const Arguments lacking = lacking_figures(model); !lacking.empty()) {
    throw InputError("the device's figures are incomplete; give " + list_of(lacking));
  }
  return model;
}

// Files are read as they are. A name, a folder, a source file and a CPU build all mean a plugin.
std::optional<Plugin> plugin_named(const std::string& operand, const GivenOptions& given) {
  if (operand == "-") return std::nullopt;
  std::error_code unreadable;
  const auto status = std::filesystem::status(operand, unreadable);
  const bool is_name = !exists(status) && operand.find_first_of("./") == std::string::npos;
  const bool is_plugin = is_name || is_directory(status) || given.has("with") ||
                         operand.ends_with(".cu") || operand.ends_with(".cpu.so") ||
                         operand.ends_with(".check.so");
  if (!is_plugin) return std::nullopt;
  try {
    return locate_plugin(operand, given.text("with"), plugin_folders(given.all("plugin-dir")));
  } catch (const InputError& error) {
    if (!is_name || given.has("with")) throw;
    throw InputError("no file '" + operand + "', and " + error.what());
  }
}

// A --json with no file after it means standard output.
Arguments with_json_target(Arguments arguments) {
  const auto json = std::ranges::find(arguments, "--json");
  if (json != arguments.end() && (json + 1 == arguments.end() || json[1].starts_with("--"))) {
    *json = "--json=-";
  }
  return arguments;
}

}  // namespace

int run_sass(const Arguments& arguments) {
  const auto given = parse_command(sass_options(), with_json_target(arguments), sass_usage);
  if (!given) return exit_verified;
  if (given->operands.size() != 1) {
    throw InputError(
        fmt::format("`gpuhost sass` takes one listing, cubin, library or plugin, and "
                    "got {}; see `gpuhost sass --help`",
                    given->operands.size()));
  }
  const std::string& operand = given->operands[0];
  const std::optional<Plugin> plugin = plugin_named(operand, *given);
  Arguments inputs = plugin ? files_of(*plugin) : Arguments{};
  inputs.insert(inputs.end(), {operand, given->text("results")});
  // `answer` writes them, since a listing may be too large to hand over.
  const Destinations destinations(*given, {"save", "json"}, inputs);
  Request request{.kernels = given->all("kernel"),
                  .architecture = given->text("arch"),
                  .model = chosen_model(*given),
                  .brief = given->has("brief"),
                  .save = destinations.path_of("save"),
                  .json = destinations.path_of("json")};
  const HeldFile file =
      plugin ? find_or_compile(*plugin, {Flavor::cuda, parse_architecture(request.architecture)})
             : HeldFile{operand == "-" ? "/dev/stdin" : operand};
  request.file = file.path;

  std::vector<std::string> warnings;
  const auto show_warnings = [&] {
    for (const std::string& warning : warnings) console::warn("warning: " + warning);
  };
  try {
    answer(request, warnings);
  } catch (const std::exception&) {
    show_warnings();
    throw;
  }
  show_warnings();
  return exit_verified;
}

}  // namespace gpuhost::sass
