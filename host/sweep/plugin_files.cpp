#include "host/sweep/plugin_files.hpp"

#include <gpuhost/error.hpp>

#include <fmt/core.h>
#include <filesystem>
#include <set>

namespace gpuhost {

void refuse_piped_inputs(const Description::Facts& description, const PlanRequest& request) {
  for (const Option& option : description.options) {
    const Option::Facts& facts = option.facts();
    if (facts.type != Option::Type::file || facts.scope == Option::Scope::setting) continue;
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

bool reconcile_plugin_files(const Description::Facts& description,
                            const std::vector<PlannedCase>& cases, Destinations& destinations) {
  bool prints_file = false;
  for (const Option& option : description.options) {
    const Option::Facts& facts = option.facts();
    if (facts.type != Option::Type::file) continue;
    const bool is_output = facts.scope == Option::Scope::setting;
    std::set<std::string> paths;
    for (const PlannedCase& planned : cases) {
      const Parameters values = is_output ? planned.settings : planned.result.parameters();
      if (values.has(facts.name)) paths.insert(values.text(facts.name));
    }
    for (const std::string& path : paths) {
      if (path == "-") {
        destinations.yield_standard_output(facts.name);
        prints_file = true;
      } else {
        destinations.keep_clear_of(facts.name, path);
      }
    }
  }
  return prints_file;
}

}  // namespace gpuhost
