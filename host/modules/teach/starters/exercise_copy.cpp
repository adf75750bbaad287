#include "host/modules/teach/starters/exercise_copy.hpp"

#include "host/modules/compile/recipes/read_recipe.hpp"
#include "host/modules/compile/recipes/source_text.hpp"
#include "host/modules/teach/starters/starter.hpp"
#include "host/system/console.hpp"
#include "host/system/strings.hpp"

#include <gpuhost/files.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <filesystem>

namespace gpuhost {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr std::size_t largest_copied_file = std::size_t{512} << 20;

std::string cmake_line(const std::string& keyword, const Words& words) {
  std::string line = words.empty() ? "" : "\n  " + keyword;
  for (std::string word : words) {
    for (const std::string mark : {"\\", "\"", "$"}) word = replace_all(word, mark, "\\" + mark);
    line += " \"" + word + "\"";
  }
  return line;
}

std::string cmake_lists(const Recipe& recipe) {
  Words flavors;
  for (const Flavor flavor : recipe.flavors) flavors.push_back(to_string(flavor));
  Words cuda_sources = recipe.cuda_sources;
  for (const std::string& file : recipe.hopper_sources) std::erase(cuda_sources, file);
  return "# Tells gpuhost how to build this copy of the exercise.\ngpuhost_add_plugin(" +
         std::string(trim(cmake_line("", {recipe.name}))) + (recipe.is_sealed ? " SEALED" : "") +
         cmake_line("SOURCES", recipe.sources) +
         cmake_line("LEARNER_SOURCES", recipe.learner_sources) +
         cmake_line("CUDA_SOURCES", cuda_sources) +
         cmake_line("HOPPER_SOURCES", recipe.hopper_sources) +
         cmake_line("LIBRARIES", recipe.libraries) +
         cmake_line("CUDA_LIBRARIES", recipe.cuda_libraries) +
         cmake_line("DEFINITIONS", recipe.definitions) + cmake_line("FLAVORS", flavors) + ")\n";
}

FolderContents copy_sources(const Recipe& recipe, Copy what) {
  Words names = teachers_sources(recipe);
  names.insert(names.end(), recipe.learner_sources.begin(), recipe.learner_sources.end());
  for (const std::string& header : headers_of(recipe, names)) names.push_back(header);

  FolderContents files{{"CMakeLists.txt", cmake_lists(recipe)}};
  for (const std::string& name : names) {
    if (is_outside(name)) {
      throw InputError(
          "'" + recipe.name + "' uses " + name +
          ", which is outside its folder and cannot be handed out with it; move it in");
    }
    files[name] = what == Copy::with_solution ? read_source(recipe.path_of(name))
                                              : starter_source(recipe, name);
  }
  for (const char* name : {rubric_file, make_defaults_file}) {
    if (const std::string text = read_starter_part(recipe, name); !text.empty()) files[name] = text;
  }
  for (const Words* libraries : {&recipe.libraries, &recipe.cuda_libraries}) {
    for (const std::string& library : *libraries) {
      if (library.starts_with('-') || is_outside(library)) continue;
      add_files(files, library, recipe.path_of(library));
    }
  }
  return files;
}

}  // namespace

void add_files(FolderContents& files, const std::string& name, const std::string& path) {
  if (!fs::is_directory(path)) {
    files[name] = read_file(path, largest_copied_file);
    return;
  }
  for (const auto& entry : fs::directory_iterator(path)) {
    add_files(files, fs::path(name) / entry.path().filename(), entry.path());
  }
}

ExerciseCopy copy_exercise(const Plugin& plugin, const Recipe& recipe, const std::string& folder,
                           Copy what) {
  for (const Words* libraries : {&recipe.libraries, &recipe.cuda_libraries}) {
    for (const std::string& library : *libraries) {
      if (is_outside(library)) console::warn("the other machine will need " + library + " too");
    }
  }
  if (!plugin.built) return {copy_sources(recipe, what), {"--plugin", folder}};

  ExerciseCopy copy{.options = {"--plugin", recipe.name, "--plugin-dir", folder}};
  for (const auto& [flavor, library] : plugin.built->libraries) {
    add_files(copy.files, fs::path(library).filename(), library);
  }
  add_files(copy.files, recipe.name + ".kit", recipe.folder);
  return copy;
}

}  // namespace gpuhost
