// What --plugin and --with name, whether it is built already or has to be compiled.
#pragma once

#include "host/driver/discovery.hpp"
#include "host/model/recipe.hpp"

#include <optional>

namespace gpuhost {

struct Plugin {
  std::optional<BuiltPlugin> built;        // empty if it was given as source
  std::optional<Recipe> recipe;            // if there is anything to compile
  std::vector<std::string> learner_files;  // under --with, in place of the exercise's own
};

// `with` may be empty. Nothing is compiled or loaded yet. Throws InputError.
Plugin locate_plugin(const std::string& name_or_path, const std::string& with,
                     const std::vector<std::string>& folders);

// Why there can be no library for this target, with the way out; empty if there can.
std::string why_not(const Plugin& plugin, Target target);

// Its library for the target, which may take a compiler some time. Throws MachineError, or
// BuildError.
HeldFile find_or_compile(const Plugin& plugin, Target target);

// The same for questions that any build answers, such as --help.
HeldFile find_or_compile_any(const Plugin& plugin);

// These change with the code, but not with where it is kept. The second is empty without --with.
std::string fingerprint_of(const Plugin& plugin, Flavor flavor);
std::string fingerprint_of_learner(const Plugin& plugin);

// Its sources or libraries, and the learner's files. No output may replace one.
std::vector<std::string> files_of(const Plugin& plugin);

}  // namespace gpuhost
