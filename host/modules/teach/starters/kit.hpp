// A kit is the folder NAME.kit beside a built plugin. It holds what `--with` and `new --from` need,
// and none of the solution: the starter, the headers that it includes, and the exercise as objects.
#pragma once

#include "host/driver/plugin.hpp"

namespace gpuhost {

// `built` lists all objects of each flavour, the solution's among them.
void write_kit(const Recipe& built, const std::string& folder, bool is_shipped);

// Whether it was built with gpuhost itself, and so is wherever that gpuhost is installed.
bool is_shipped(const Recipe& kit);

// Throws an InputError if the plugin has none.
Recipe read_kit(const std::string& plugin_folder, const std::string& name);

// How an exercise is built with a learner's files: from its source, or from the kit that lies
// beside a built one. Throws an InputError if it leaves a learner nothing to write.
Recipe teaching_recipe(const Plugin& plugin);

}  // namespace gpuhost
