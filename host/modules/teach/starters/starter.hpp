// What a learner is handed of an exercise, and how far they have got with it.
#pragma once

#include "host/model/recipe.hpp"

namespace gpuhost {

// Files of these names in a plugin's folder, or beside its learner's sources, shape the starter
// and the marks.
inline constexpr const char* task_file = "TASK.md";
inline constexpr const char* make_defaults_file = "starter.mk";
inline constexpr const char* rubric_file = "rubric.ini";

// Throws an InputError unless a learner's files can be put in place of the plugin's.
void require_learner_sources(const Recipe& recipe);

// The same, but where the recipe names no learner's sources, they are those that mark a solution.
Recipe with_learner_sources(Recipe recipe);

// False for a starter's copy of an exercise, in which the learner's files are still empty.
bool holds_solution(const Recipe& recipe);

// Its path, and its text. Both are empty if the plugin has no such file.
std::string find_starter_part(const Recipe& recipe, const std::string& name);
std::string read_starter_part(const Recipe& recipe, const std::string& name);

// "device" or "managed", as the starter's Makefile has it.
std::string memory_of(const Recipe& recipe);

// The learner's file with the solution left out.
std::string starter_source(const Recipe& recipe, const std::string& file);

// The exercise's own headers that the learner's files include.
std::vector<std::string> given_headers(const Recipe& recipe);

// The first of the starter's gaps that is still empty in these files; empty if there is none.
std::string where_to_go_on(const Recipe& recipe, const std::vector<std::string>& learner_files);

}  // namespace gpuhost
