#include "host/modules/report/destinations/plugin_files.hpp"

#include <gpuhost/error.hpp>
#include <gpuhost/files.hpp>

#include <fmt/core.h>
#include <unistd.h>
#include <filesystem>
#include <set>

namespace gpuhost {
namespace {

using NamedFile = std::pair<const OptionFacts*, std::string>;

std::set<NamedFile> files_of(const PluginFacts& description,
                             const std::vector<PlannedCase>& cases) {
  std::set<NamedFile> files;
  for (const OptionFacts& option : description.options) {
    if (!option.is_file()) continue;
    for (const PlannedCase& planned : cases) {
      const Parameters values = planned.values();
      if (values.has(option.name)) files.emplace(&option, values.text(option.name));
    }
  }
  return files;
}

void check_output(const NamedFile& output, const std::set<NamedFile>& files) {
  const auto& [option, path] = output;
  for (const auto& [other, other_path] : files) {
    if (other == option || !is_same_file(path, other_path)) continue;
    throw InputError(fmt::format("--{} {} would replace --{}; name another file", option->name,
                                 path, other->name));
  }
  // A plugin that appends to a file needs no right to its folder.
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored) || access(path.c_str(), W_OK) != 0) {
    require_writable(path);
  }
}

}  // namespace

bool reconcile_plugin_files(const PluginFacts& description, const std::vector<PlannedCase>& cases,
                            Destinations& destinations) {
  bool prints_file = false;
  const std::set<NamedFile> files = files_of(description, cases);
  for (const auto& [option, path] : files) {
    if (option->type == OptionFacts::Type::input_file) {
      destinations.keep_clear_of(option->name, path);
    } else if (path == "-") {
      destinations.yield_standard_output(option->name);
      prints_file = true;
    } else {
      destinations.allow_output(option->name, path);
      check_output({option, path}, files);
    }
  }
  return prints_file;
}

}  // namespace gpuhost
