#include "host/build/starter.hpp"

#include "host/build/solution_marks.hpp"
#include "host/build/source_text.hpp"

#include <gpuhost/error.hpp>
#include <gpuhost/text.hpp>

#include <fmt/core.h>
#include <filesystem>

namespace gpuhost {

namespace fs = std::filesystem;

std::string read_starter_part(const Recipe& recipe, const std::string& name) {
  const fs::path beside = fs::path(recipe.learner_sources.at(0)).parent_path() / name;
  for (const std::string& path : {recipe.path_of(beside), recipe.path_of(name)}) {
    if (fs::exists(path)) return read_source(path);
  }
  return "";
}

std::string starter_source(const Recipe& recipe, const std::string& file) {
  return without_solution(read_source(recipe.path_of(file)), recipe.path_of(file));
}

std::vector<std::string> given_headers(const Recipe& recipe) {
  std::vector<std::string> headers = headers_of(recipe, recipe.learner_sources);
  for (const std::string& file : recipe.learner_sources) std::erase(headers, file);
  for (const std::string& header : headers) {
    if (header.starts_with("..") || header.starts_with('/')) {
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
