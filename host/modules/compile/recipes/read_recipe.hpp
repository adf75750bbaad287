// Finds out what a plugin is built from.
#pragma once

#include "host/model/recipe.hpp"

namespace gpuhost {

// As Compiler::read_recipe describes it.
Recipe read_recipe(const std::string& path);

// From the arguments of gpuhost_add_plugin(). For a kit, OBJECTS_cpu and the like may be among
// them.
Recipe parse_recipe(const std::vector<std::string>& arguments, const std::string& folder);

// Whether gpuhost_add_plugin() takes this word as a keyword, such as SOURCES.
bool is_plugin_keyword(const std::string& word);

// The plugin's headers that this text of `file` includes itself.
std::vector<std::string> headers_named_in(const Recipe& recipe, const std::string& file,
                                          const std::string& text);

// The plugin's headers that `files` include, directly or not.
std::vector<std::string> headers_of(const Recipe& recipe, std::vector<std::string> files);

// All of its sources but those that a learner writes.
std::vector<std::string> teachers_sources(const Recipe& recipe);

inline bool is_header(std::string_view name) {
  return name.ends_with(".h") || name.ends_with(".hpp") || name.ends_with(".cuh");
}

// Whether a file of this name lies outside the folder from which it is named.
inline bool is_outside(std::string_view name) {
  return name == ".." || name.starts_with("../") || name.starts_with('/');
}

}  // namespace gpuhost
