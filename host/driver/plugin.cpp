#include "host/driver/plugin.hpp"

#include "host/model/module_interfaces.hpp"
#include "host/system/console.hpp"
#include "host/system/fingerprint.hpp"
#include "host/system/installation.hpp"
#include "host/system/interrupt.hpp"
#include "host/system/machine.hpp"

#include <fmt/core.h>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <filesystem>

namespace gpuhost {
namespace {

namespace fs = std::filesystem;

// A starter or a folder of results is often named after a plugin, and is no exercise.
bool holds_an_exercise(const std::string& folder) {
  const auto& compiler = load_module<Compiler>();
  try {
    return !compiler.users_of("GPUHOST_PLUGIN", compiler.read_recipe(folder), {}).empty();
  } catch (const InputError&) {
    return fs::exists(folder + "/CMakeLists.txt");  // its author needs to see the error
  } catch (const BuildError&) {
    return false;
  }
}

// A bare word is a name first, so that `--plugin cla` means the same in every folder. A plugin
// that was built with YIELDS_NAME comes after the user's own exercise of that name.
bool names_a_path(const std::string& word, const std::vector<std::string>& folders) {
  if (word.find('/') != std::string::npos || word.ends_with(".so") || is_translation_unit(word)) {
    return true;
  }
  std::error_code ignored;
  if (!fs::is_directory(word, ignored)) return false;
  const std::vector<BuiltPlugin> built = discover_plugins(folders);
  const auto same = std::ranges::find(built, word, &BuiltPlugin::name);
  return same == built.end() ||
         (fs::exists(same->folder + "/" + word + ".yields") && holds_an_exercise(word));
}

std::vector<std::string> learners_work(const Plugin& plugin) {
  if (plugin.learner_files.empty()) return {};
  return load_module<Teacher>().with_own_headers(*plugin.recipe, plugin.learner_files);
}

}  // namespace

Plugin locate_plugin(const std::string& name_or_path, const std::string& with,
                     const std::vector<std::string>& folders) {
  Plugin plugin;
  std::error_code failure;
  if (!names_a_path(name_or_path, folders)) {
    plugin.built = find_plugin(name_or_path, folders);
  } else if (const auto status = fs::status(name_or_path, failure); failure) {
    throw InputError("cannot read the plugin " + name_or_path + ": " + failure.message());
  } else if (fs::is_directory(status) || is_translation_unit(name_or_path)) {
    plugin.recipe = load_module<Compiler>().read_recipe(name_or_path);
    if (!plugin.recipe->left_out.empty()) {
      console::warn("compiling on demand leaves out what only CMake can do:\n  " +
                    join(plugin.recipe->left_out, "\n  ") +
                    "\nTo include it, build with CMake and give the result to --plugin-dir.");
    }
  } else {
    plugin.built = plugin_at(name_or_path);
  }
  if (with.empty()) return plugin;

  plugin.recipe = load_module<Teacher>().recipe_for(plugin);
  try {
    plugin.learner_files = load_module<Teacher>().find_files(with, *plugin.recipe);
  } catch (const InputError& error) {
    throw InputError("--with " + with + ": " + error.what());
  }
  return plugin;
}

std::string why_not(const Plugin& plugin, Target target) {
  const Flavor flavor = target.flavor;
  const std::string way_out = flavor == Flavor::cuda ? "build the plugin again with nvcc, which " +
                                                           nvcc_installer() + " can install"
                                                     : "build the plugin again with that flavour";
  if (plugin.built && !plugin.built->libraries.contains(flavor)) {
    return fmt::format("there is no {}.{}.so in {}; {}", plugin.built->name, to_string(flavor),
                       plugin.built->folder, way_out);
  }
  if (!plugin.recipe) return "";
  if (std::ranges::count(plugin.recipe->flavors, flavor) == 0) {
    return fmt::format("'{}' is not built for {}; add that to its FLAVORS", plugin.recipe->name,
                       to_string(flavor));
  }
  return load_module<Compiler>().why_not(target);
}

HeldFile find_or_compile(const Plugin& plugin, Target target) {
  if (const std::string reason = why_not(plugin, target); !reason.empty()) {
    throw MachineError(reason);
  }
  if (!plugin.recipe) return {plugin.built->libraries.at(target.flavor)};
  try {
    const DeferredSignals signals;
    return load_module<Compiler>().compile(
        *plugin.recipe, target,
        {.learner_files = plugin.learner_files, .jobs = usable_cores(), .announce = true});
  } catch (const BuildError& error) {
    throw BuildError(fmt::format("'{}' does not build: {}", plugin.recipe->name, error.what()),
                     error.log);
  } catch (const StoppedBySignal&) {
    throw MachineError("interrupted");
  }
}

HeldFile find_or_compile_any(const Plugin& plugin) {
  if (plugin.built) return {plugin.built->portable_library()};
  const std::vector<Flavor>& flavors = plugin.recipe->flavors;
  const Target simulated{.flavor = Flavor::cuda, .simulated = true};
  try {
    return find_or_compile(plugin, {flavors.empty() ? Flavor::cpu : flavors[0]});
  } catch (const BuildError&) {
    if (!why_not(plugin, simulated).empty()) throw;
  }
  return find_or_compile(plugin, simulated);  // g++ is quicker, but nvcc knows all of CUDA
}

// Sources stand for what is compiled on demand, since each node of a cluster makes its own library.
std::string fingerprint_of(const Plugin& plugin, Flavor flavor) {
  Fingerprint code;
  if (plugin.built) code.add_file(plugin.built->libraries.at(flavor));
  if (!plugin.recipe) return code.hex();
  Recipe own = *plugin.recipe;
  if (!plugin.learner_files.empty()) own.learner_sources.clear();
  return code.add(load_module<Compiler>().fingerprint(own, flavor)).hex();
}

std::string fingerprint_of_learner(const Plugin& plugin) {
  Fingerprint code;
  for (const std::string& path : learners_work(plugin)) code.add_file(path);
  return plugin.learner_files.empty() ? "" : code.hex();
}

std::vector<std::string> files_of(const Plugin& plugin) {
  std::vector<std::string> files = learners_work(plugin);
  if (plugin.built) {
    for (const auto& [flavor, library] : plugin.built->libraries) files.push_back(library);
  }
  if (!plugin.recipe) return files;
  const Recipe& recipe = *plugin.recipe;
  for (const auto* names : {&recipe.sources, &recipe.learner_sources, &recipe.cuda_sources}) {
    for (const std::string& name : *names) files.push_back(recipe.path_of(name));
  }
  return files;
}

}  // namespace gpuhost
