#include "host/driver/discovery.hpp"

#include "host/driver/elf_symbols.hpp"
#include "host/system/console.hpp"
#include "host/system/installation.hpp"
#include "host/system/suggest.hpp"

#include <gpuhost/error.hpp>
#include <gpuhost/support/process.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <set>

namespace gpuhost {
namespace {

namespace fs = std::filesystem;

constexpr std::array flavors{Flavor::cpu, Flavor::cuda, Flavor::check};

struct LibraryName {
  std::string plugin;
  Flavor flavor;
};

std::optional<LibraryName> parse_library_name(const fs::path& library) {
  const fs::path stem = library.stem();
  for (const Flavor flavor : flavors) {
    if (library.extension() == ".so" && stem.extension() == "." + to_string(flavor)) {
      return LibraryName{stem.stem(), flavor};
    }
  }
  return std::nullopt;
}

std::set<fs::path> libraries_in(const std::string& folder) {
  std::set<fs::path> libraries;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (entry.path().extension() == ".so") libraries.insert(fs::absolute(entry.path()));
  }
  if (error && error != std::errc::no_such_file_or_directory) {
    console::warn("skipping the plugin folder " + folder + ": " + error.message());
  }
  return libraries;
}

}  // namespace

const std::string& BuiltPlugin::portable_library() const { return libraries.begin()->second; }

std::vector<std::string> plugin_folders(const std::vector<std::string>& from_options) {
  std::vector<std::string> folders = from_options;
  for (const std::string& folder : folders) {
    std::error_code ignored;
    if (!fs::is_directory(folder, ignored)) {
      throw InputError("--plugin-dir " + folder + " is not a folder");
    }
  }
  // Unlike in PATH, an empty item does not mean the current folder.
  const std::string path = environment_variable("GPUHOST_PLUGIN_PATH");
  for (const std::string_view folder : split(path, ':')) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  folders.push_back(library_folder() + "/plugins");
  return folders;
}

std::vector<BuiltPlugin> discover_plugins(const std::vector<std::string>& folders) {
  std::map<std::string, BuiltPlugin> by_name;
  std::set<std::string> searched;
  for (const std::string& folder : folders) {
    if (!searched.insert(folder).second) continue;
    for (const fs::path& library : libraries_in(folder)) {
      const std::optional<LibraryName> name = parse_library_name(library);
      std::string why_not = why_not_a_plugin(library);
      if (why_not.empty() && !name) {
        why_not = "its name does not end in .cpu.so, .cuda.so or .check.so";
      }
      if (!why_not.empty() || !name) {
        console::warn("skipping " + library.string() + ": " + why_not);
        continue;
      }
      BuiltPlugin& plugin =
          by_name.try_emplace(name->plugin, BuiltPlugin{name->plugin, folder, {}}).first->second;
      if (plugin.folder == folder) plugin.libraries[name->flavor] = library;
    }
  }
  std::vector<BuiltPlugin> plugins;
  plugins.reserve(by_name.size());
  for (auto& [name, plugin] : by_name) plugins.push_back(std::move(plugin));
  return plugins;
}

BuiltPlugin find_plugin(const std::string& name, const std::vector<std::string>& folders) {
  std::vector<std::string> names;
  for (const BuiltPlugin& plugin : discover_plugins(folders)) {
    if (plugin.name == name) return plugin;
    names.push_back(plugin.name);
  }
  const std::string near_miss = suggestion(name, names);
  throw InputError("no plugin '" + name + "'" + (near_miss.empty() ? ";" : near_miss) +
                   " `gpuhost list` shows them all");
}

BuiltPlugin plugin_at(const std::string& library) {
  const fs::path path = fs::absolute(library);
  if (const std::string why_not = why_not_a_plugin(path); !why_not.empty()) {
    throw MachineError("cannot load " + library + ": " + why_not);
  }
  const std::optional<LibraryName> name = parse_library_name(path);
  if (!name) {
    throw InputError("cannot tell which back end " + library +
                     " is built for; name it NAME.cpu.so, NAME.cuda.so or NAME.check.so");
  }
  BuiltPlugin plugin{name->plugin, path.parent_path(), {}};
  for (const Flavor flavor : flavors) {
    const fs::path sibling = path.parent_path() / (name->plugin + "." + to_string(flavor) + ".so");
    if (why_not_a_plugin(sibling).empty()) plugin.libraries[flavor] = sibling;
  }
  return plugin;
}

}  // namespace gpuhost
