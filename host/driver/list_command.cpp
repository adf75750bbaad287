#include "host/cli/run_options.hpp"
#include "host/cli/standard_output.hpp"
#include "host/driver/commands.hpp"
#include "host/driver/discovery.hpp"
#include "host/driver/queries.hpp"
#include "host/system/console.hpp"

#include <gpuhost/text.hpp>

#include <fmt/core.h>

namespace gpuhost {

int list_plugins(const Arguments& arguments) {
  const auto given = parse_command(OptionSet().add("Options", {plugin_dir_option()}), arguments,
                                   "Usage: gpuhost list [options]\n\nLists the exercises.");
  if (!given) return exit_verified;
  refuse_operands(*given);

  const std::vector<BuiltPlugin> plugins =
      discover_plugins(plugin_folders(given->all("plugin-dir")));
  std::size_t width = 0;
  for (const BuiltPlugin& plugin : plugins) width = std::max(width, plugin.name.size());
  Worker worker;
  for (const BuiltPlugin& plugin : plugins) {
    try {
      const PluginFacts facts = describe_plugin(worker, {plugin.portable_library()});
      print(fmt::format("{}\n", trim(fmt::format("{:{}}  {}", plugin.name, width, facts.summary))));
      if (console::verbosity() != console::Verbosity::verbose) continue;
      for (const auto& [flavor, library] : plugin.libraries) {
        print(fmt::format("    {}\n", library));
      }
    } catch (const MachineError& error) {
      console::warn("skipping " + plugin.name + ": " + error.what());
    }
  }
  if (plugins.empty()) console::inform("no plugins found; `gpuhost new NAME` starts one");
  return exit_verified;
}

}  // namespace gpuhost
