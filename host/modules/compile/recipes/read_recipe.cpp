#include "host/modules/compile/recipes/read_recipe.hpp"

#include "host/modules/compile/recipes/cmake_lists.hpp"
#include "host/modules/compile/recipes/source_text.hpp"
#include "host/system/strings.hpp"

#include <gpuhost/error.hpp>
#include <gpuhost/support/process.hpp>

#include <algorithm>
#include <filesystem>
#include <iterator>

namespace gpuhost {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

// Of the other targets, a plugin gets fmt, threads and the API anyway.
Words linker_words(const Words& libraries) {
  Words words;
  for (const std::string& library : libraries) {
    if (library.starts_with("CUDA::")) {
      words.push_back("-l" + library.substr(6));
    } else if (library.starts_with('-') || library.find('/') != std::string::npos) {
      words.push_back(library);
    } else if (!contains(library, "::")) {
      words.push_back("-l" + library);
    }
  }
  return words;
}

Recipe recipe_from_lists(const fs::path& folder) {
  const std::string lists = folder / "CMakeLists.txt";
  const PluginCall call = read_plugin_call(lists);
  const std::string place = lists + ":" + std::to_string(call.line) + ": the plugin";
  Recipe recipe = parse_recipe(call.arguments, folder);
  if (recipe.sources.empty() && recipe.learner_sources.empty()) {
    throw InputError(place + " names no SOURCES");
  }
  recipe.left_out = call.left_out;
  recipe.libraries = linker_words(recipe.libraries);
  recipe.cuda_libraries = linker_words(recipe.cuda_libraries);
  for (const Words* files : {&recipe.sources, &recipe.learner_sources, &recipe.cuda_sources}) {
    for (const std::string& file : *files) {
      if (!fs::exists(recipe.path_of(file))) {
        throw InputError(place + " names " + file + ", which is not there");
      }
    }
  }
  return recipe;
}

Recipe recipe_from_files(const fs::path& folder) {
  Recipe recipe{.name = folder.filename(), .folder = folder};
  std::error_code failure;
  for (const auto& entry : fs::directory_iterator(folder, failure)) {
    const std::string name = entry.path().filename();
    if (is_translation_unit(name) && !name.starts_with('.')) recipe.sources.push_back(name);
  }
  if (failure) throw InputError("cannot read " + folder.string() + ": " + failure.message());
  if (recipe.sources.empty()) {
    throw InputError(folder.string() + " holds no .cu file and no CMakeLists.txt; a folder of " +
                     "built plugins goes to --plugin-dir");
  }
  std::ranges::sort(recipe.sources);
  return recipe;
}

// Such a file often does not even compile as a plugin, and that error would only mislead.
void refuse_whole_program(const Recipe& recipe, const std::string& as_typed) {
  std::string place;
  for (const std::string& name : recipe.sources) {
    const std::string text = read_source(recipe.path_of(name));
    if (contains(lower_case(text), "gpuhost")) return;
    if (const int line = line_of_call(text, "int main"); line > 0 && place.empty()) {
      place = recipe.path_of(name) + ":" + std::to_string(line);
    }
  }
  if (place.empty()) return;
  Words command{"gpuhost", "run"};
  for (const std::string& name : recipe.sources) {
    command.push_back(fs::is_directory(as_typed) ? (fs::path(as_typed) / name).string() : as_typed);
  }
  throw BuildError(place +
                   " has a `main`, so this is a whole program, not a plugin; run it with `" +
                   shell_words(command) + "`");
}

}  // namespace

bool is_plugin_keyword(const std::string& word) {
  const Words keywords{"SOURCES",   "LEARNER_SOURCES",  "CUDA_SOURCES", "HOPPER_SOURCES",
                       "LIBRARIES", "CUDA_LIBRARIES",   "DEFINITIONS",  "FLAVORS",
                       "TESTS",     "OUTPUT_DIRECTORY", "YIELDS_NAME",  "SEALED"};
  return std::ranges::count(keywords, word) > 0;
}

Recipe parse_recipe(const Words& arguments, const std::string& folder) {
  Recipe recipe{.name = arguments.at(0), .origin = folder, .folder = folder};
  recipe.is_sealed = std::ranges::count(arguments, "SEALED") > 0;
  Words flavors;
  Words unused;
  std::map<std::string, Words*> keywords{
      {"SOURCES", &recipe.sources},           {"LEARNER_SOURCES", &recipe.learner_sources},
      {"CUDA_SOURCES", &recipe.cuda_sources}, {"HOPPER_SOURCES", &recipe.hopper_sources},
      {"LIBRARIES", &recipe.libraries},       {"CUDA_LIBRARIES", &recipe.cuda_libraries},
      {"DEFINITIONS", &recipe.definitions},   {"FLAVORS", &flavors}};
  for (const Flavor flavor : recipe.flavors) {
    keywords["OBJECTS_" + to_string(flavor)] = &recipe.objects[flavor];
  }
  Words* list = &unused;
  for (const std::string& word : arguments) {
    if (const auto keyword = keywords.find(word); keyword != keywords.end()) {
      list = keyword->second;
    } else if (is_plugin_keyword(word)) {
      list = &unused;
    } else {
      list->push_back(word);
    }
  }
  std::erase_if(recipe.flavors, [&](Flavor flavor) {
    return !flavors.empty() && std::ranges::count(flavors, to_string(flavor)) == 0;
  });
  std::ranges::copy(recipe.hopper_sources, std::back_inserter(recipe.cuda_sources));
  for (Words* files :
       {&recipe.sources, &recipe.learner_sources, &recipe.cuda_sources, &recipe.hopper_sources}) {
    for (std::string& file : *files) {
      file = fs::path(recipe.path_of(file)).lexically_relative(folder);
    }
  }
  for (const std::string& file : recipe.learner_sources) std::erase(recipe.sources, file);
  return recipe;
}

Recipe read_recipe(const std::string& path) {
  const fs::path given = fs::absolute(path);
  Recipe recipe;
  if (fs::is_directory(given)) {
    const fs::path folder = fs::canonical(given);
    recipe = fs::exists(folder / "CMakeLists.txt") ? recipe_from_lists(folder)
                                                   : recipe_from_files(folder);
    recipe.origin = folder;
  } else {
    recipe = {.name = given.stem(), .folder = fs::canonical(given.parent_path())};
    recipe.sources = {given.filename()};
    recipe.origin = recipe.path_of(given.filename());
  }
  if (recipe.learner_sources.empty()) refuse_whole_program(recipe, path);
  return recipe;
}

Words teachers_sources(const Recipe& recipe) {
  Words files = recipe.sources;
  files.insert(files.end(), recipe.cuda_sources.begin(), recipe.cuda_sources.end());
  return files;
}

Words headers_named_in(const Recipe& recipe, const std::string& file, const std::string& text) {
  Words headers;
  const auto add = [&](const fs::path& name) {
    const std::string header = name.lexically_normal();
    if (!fs::is_regular_file(recipe.path_of(header))) return false;
    headers.push_back(header);
    return true;
  };
  for (const std::string& name : includes_in(text)) {
    if (!add(fs::path(file).parent_path() / name)) add(name);
  }
  for (const std::string& name : includes_in(text, '<', '>')) {
    if (name.find('.') != std::string::npos) add(name);  // `vector` may be the user's executable
  }
  return headers;
}

Words headers_of(const Recipe& recipe, Words files) {
  Words headers;
  while (!files.empty()) {
    const std::string file = files.back();
    files.pop_back();
    for (const auto& header : headers_named_in(recipe, file, read_source(recipe.path_of(file)))) {
      if (std::ranges::count(headers, header) > 0) continue;
      headers.push_back(header);
      files.push_back(header);
    }
  }
  return headers;
}

}  // namespace gpuhost
