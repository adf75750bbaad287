#include "host/modules/teach/starters/starter.hpp"

#include "host/modules/compile/recipes/read_recipe.hpp"
#include "host/modules/compile/recipes/source_text.hpp"
#include "host/modules/teach/starters/solution_marks.hpp"

#include <gpuhost/error.hpp>
#include <gpuhost/text.hpp>

#include <fmt/core.h>
#include <algorithm>
#include <filesystem>

namespace gpuhost {

namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

}  // namespace

Recipe with_learner_sources(Recipe recipe) {
  if (recipe.learner_sources.empty()) {
    for (const std::string& file : Words(recipe.sources)) {
      if (!marks_solution(read_source(recipe.path_of(file)))) continue;
      recipe.learner_sources.push_back(file);
      std::erase(recipe.sources, file);
    }
  }
  require_learner_sources(recipe);
  return recipe;
}

void require_learner_sources(const Recipe& recipe) {
  if (recipe.learner_sources.empty()) {
    throw InputError("'" + recipe.name + "' leaves nothing for a learner to write; put lines " +
                     "// BEGIN SOLUTION and // END SOLUTION around the parts to leave out, and " +
                     "name their files as LEARNER_SOURCES of gpuhost_add_plugin()");
  }
  const auto is_learners = [&](const std::string& file) {
    return std::ranges::count(recipe.learner_sources, file) > 0;
  };
  Words teachers = teachers_sources(recipe);
  for (const std::string& header : headers_of(recipe, recipe.learner_sources)) {
    if (!is_learners(header)) teachers.push_back(header);
  }
  for (const std::string& header : headers_of(recipe, teachers)) {
    if (!is_learners(header)) continue;
    throw InputError(recipe.path_of(header) + " is a learner's file, but the exercise includes " +
                     "it, and so would keep the solution; include it from learner's files only");
  }
}

bool holds_solution(const Recipe& recipe) {
  return std::ranges::none_of(recipe.learner_sources, [&](const std::string& file) {
    const std::string text = read_source(recipe.path_of(file));
    return !marks_solution(text) && !unwritten_gaps(text, text).empty();
  });
}

std::string find_starter_part(const Recipe& recipe, const std::string& name) {
  const fs::path beside = fs::path(recipe.learner_sources.at(0)).parent_path() / name;
  for (const std::string& path : {recipe.path_of(beside), recipe.path_of(name)}) {
    if (fs::exists(path)) return path;
  }
  return "";
}

std::string read_starter_part(const Recipe& recipe, const std::string& name) {
  const std::string path = find_starter_part(recipe, name);
  return path.empty() ? "" : read_source(path);
}

std::string memory_of(const Recipe& recipe) {
  const std::string make_defaults = read_starter_part(recipe, make_defaults_file);
  for (const std::string_view line : split(make_defaults, '\n')) {
    const auto sides = split(line.substr(0, line.find('#')), '=');
    if (line.starts_with("MEMORY") && sides.size() == 2) return std::string(trim(sides[1]));
  }
  return "device";
}

std::string starter_source(const Recipe& recipe, const std::string& file) {
  return without_solution(read_source(recipe.path_of(file)), recipe.path_of(file));
}

std::vector<std::string> given_headers(const Recipe& recipe) {
  std::vector<std::string> headers = headers_of(recipe, recipe.learner_sources);
  for (const std::string& file : recipe.learner_sources) std::erase(headers, file);
  for (const std::string& header : headers) {
    if (is_outside(header)) {
      throw InputError("a learner's file of '" + recipe.name + "' includes " + header +
                       ", which is outside the plugin's folder; move it in");
    }
  }
  return headers;
}

std::string where_to_go_on(const Recipe& recipe, const std::vector<std::string>& learner_files) {
  std::string first;
  std::size_t left = 0;
  std::size_t all = 0;
  for (std::size_t i = 0; i < learner_files.size(); ++i) {
    const std::string starter = starter_source(recipe, recipe.learner_sources[i]);
    const std::vector<Gap> gaps = unwritten_gaps(read_source(learner_files[i]), starter);
    if (first.empty() && !gaps.empty()) {
      first = fmt::format("{}:{}", learner_files[i], gaps[0].line);
      if (!gaps[0].function.empty()) first += ", in " + gaps[0].function;
    }
    left += gaps.size();
    all += unwritten_gaps(starter, starter).size();
  }
  if (left == 0) return "";
  return fmt::format("{} at {}: {} marked YOUR CODE HERE {} still empty",
                     left >= all ? "begin" : "go on", first, count_of(left, "place"),
                     left == 1 ? "is" : "are");
}

}  // namespace gpuhost
