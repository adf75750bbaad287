#include "host/sweep/plugin_files.hpp"

#include <gpuhost/error.hpp>

#include <fmt/core.h>
#include <filesystem>
#include <set>

namespace gpuhost {
namespace {

using NamedFile = std::pair<const OptionFacts*, std::string>;

std::set<NamedFile> files_of(const PluginFacts& description,
                             const std::vector<PlannedCase>& cases) {
  std::set<NamedFile> files;
  for (const OptionFacts& option : description.options) {
    if (option.type != OptionFacts::Type::file) continue;
    for (const PlannedCase& planned : cases) {
      const Parameters values =
          option.is_output_file() ? planned.settings : planned.result.parameters();
      if (values.has(option.name)) files.emplace(&option, values.text(option.name));
    }
  }
  return files;
}

void refuse_replacing(const OptionFacts& output, const std::string& path, const std::string& other,
                      const std::string& other_name) {
  if (!is_same_file(path, other)) return;
  throw InputError(
      fmt::format("--{} {} would replace {}; name another file", output.name, path, other_name));
}

}  // namespace

void refuse_piped_inputs(const PluginFacts& description, const PlanRequest& request) {
  for (const OptionFacts& facts : description.options) {
    if (!facts.is_input_file()) continue;
    const auto given = request.given.find(facts.name);
    if (given == request.given.end()) continue;
    const std::string path = given->second.front().text();
    std::error_code ignored;
    if (path != "-" && path != "/dev/stdin" && !std::filesystem::is_fifo(path, ignored)) continue;
    throw InputError(fmt::format(
        "--{} {} can be read only once, and an input is read again; save it to a file first",
        facts.name, path));
  }
}

bool reconcile_plugin_files(const PluginFacts& description, const std::vector<PlannedCase>& cases,
                            const Arguments& sources, Destinations& destinations) {
  bool prints_file = false;
  const std::set<NamedFile> files = files_of(description, cases);
  for (const auto& [option, path] : files) {
    if (path == "-") {
      destinations.yield_standard_output(option->name);
      prints_file = true;
      continue;
    }
    destinations.keep_clear_of(option->name, path);
    if (!option->is_output_file()) continue;
    for (const auto& [other, other_path] : files) {
      if (other != option) refuse_replacing(*option, path, other_path, "--" + other->name);
    }
    for (const std::string& source : sources) {
      refuse_replacing(*option, path, source, "one of the plugin's own files");
    }
  }
  return prints_file;
}

}  // namespace gpuhost
