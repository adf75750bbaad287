#include "host/discovery/plugin.hpp"

#include <gpuhost/error.hpp>

namespace gpuhost {

Plugin::Plugin(const std::string& name_or_path, const std::string& with,
               const std::vector<std::string>& folders)
    : built_(name_or_path.ends_with(".so") ? plugin_at(name_or_path)
                                           : find_plugin(name_or_path, folders)) {
  if (!with.empty()) throw InputError("'" + built_.name + "' names no files for a learner");
}

std::string Plugin::why_not(Flavor flavor) const {
  if (built_.libraries.contains(flavor)) return "";
  return "there is no " + built_.name + "." + to_string(flavor) + ".so in " + built_.folder +
         (flavor == Flavor::cuda ? "; build the plugin again with nvcc on PATH"
                                 : "; build the plugin again with that flavour");
}

std::string Plugin::library(Flavor flavor) const {
  if (const std::string reason = why_not(flavor); !reason.empty()) throw MachineError(reason);
  return built_.libraries.at(flavor);
}

std::string Plugin::portable_library() const { return built_.portable_library(); }

std::vector<std::string> Plugin::learner_files() const { return {}; }

std::string Plugin::advice() const { return ""; }

}  // namespace gpuhost
