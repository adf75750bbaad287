// A kit is the folder NAME.kit beside a built plugin. It holds what `--with` and `new --from` need,
// and none of the solution: the starter, the headers that it includes, and the exercise as objects.
#pragma once

#include "host/build/recipe.hpp"

#include <optional>

namespace gpuhost {

// Files of these names in a plugin's folder, or beside its learner's sources, shape the starter.
inline constexpr const char* task_file = "TASK.md";
inline constexpr const char* make_defaults_file = "starter.mk";

// Empty if the plugin has no such file.
std::string read_starter_part(const Recipe& recipe, const std::string& name);

// The learner's file with the solution left out.
std::string starter_source(const Recipe& recipe, const std::string& file);

// The exercise's own headers that the learner's files include.
std::vector<std::string> given_headers(const Recipe& recipe);

// `built` lists all objects of each flavour, the solution's among them.
void write_kit(const Recipe& built, const std::string& folder);

std::optional<Recipe> read_kit(const BuiltPlugin& plugin);

}  // namespace gpuhost
