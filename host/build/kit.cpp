#include "host/build/kit.hpp"

#include "host/build/cmake_calls.hpp"
#include "host/build/source_text.hpp"
#include "host/build/starter.hpp"

#include <gpuhost/error.hpp>
#include <gpuhost/files.hpp>

#include <algorithm>
#include <filesystem>

namespace gpuhost {
namespace {

namespace fs = std::filesystem;

constexpr const char* kit_recipe_file = "recipe.cmake";

// CMake names an object for its source: kernels.cu.o, or kernels.cu.cpp.o once it is rewritten.
bool is_solution_object(const Recipe& recipe, const fs::path& object) {
  return std::ranges::any_of(recipe.learner_sources, [&](const fs::path& source) {
    return object.filename().string().starts_with(source.filename().string() + ".");
  });
}

class KitWriter {
 public:
  KitWriter(const Recipe& recipe, const std::string& folder)
      : folder_(folder), call_("gpuhost_add_plugin(" + cmake_quoted(recipe.name)) {
    // The recipe is written last, so what has one is a kit, and whole.
    if (fs::exists(folder_ / kit_recipe_file)) fs::remove_all(folder_);
  }

  void add_file(const std::string& name, const std::string& contents) const {
    fs::create_directories((folder_ / name).parent_path());
    replace_file(folder_ / name, contents);
  }

  // Returns its name in the kit.
  std::string add_binary(const fs::path& path) {
    std::string& name = binaries_[path];
    if (name.empty()) {
      name = "objects/" + std::to_string(binaries_.size()) + "-" + path.filename().string();
      fs::create_directories(folder_ / "objects");
      fs::copy_file(path, folder_ / name, fs::copy_options::overwrite_existing);
    }
    return name;
  }

  void add_list(const std::string& keyword, const std::vector<std::string>& words) {
    if (!words.empty()) call_ += "\n  " + keyword;
    for (const std::string& word : words) call_ += " " + cmake_quoted(word);
  }

  // A static library may be gone with the build tree, so it comes along.
  void add_libraries(const std::string& keyword, std::vector<std::string> libraries) {
    for (std::string& library : libraries) {
      if (library.ends_with(".a") || library.ends_with(".o")) library = add_binary(library);
    }
    add_list(keyword, libraries);
  }

  void finish() const { add_file(kit_recipe_file, call_ + ")\n"); }

 private:
  fs::path folder_;
  std::string call_;
  std::map<std::string, std::string> binaries_;
};

}  // namespace

void write_kit(const Recipe& built, const std::string& folder) {
  require_learner_sources(built);
  KitWriter kit(built, folder);
  for (const auto& files : {built.learner_sources, given_headers(built)}) {
    for (const std::string& file : files) kit.add_file(file, starter_source(built, file));
  }
  for (const char* name : {task_file, make_defaults_file}) {
    const std::string text = read_starter_part(built, name);
    if (!text.empty()) kit.add_file(name, text);
  }
  kit.add_list("LEARNER_SOURCES", built.learner_sources);
  kit.add_list("DEFINITIONS", built.definitions);
  kit.add_libraries("LIBRARIES", built.libraries);
  kit.add_libraries("CUDA_LIBRARIES", built.cuda_libraries);

  const auto compiled_files = std::ranges::count_if(built.learner_sources, is_translation_unit);
  std::vector<std::string> flavors;
  for (const auto& [flavor, objects] : built.objects) {
    if (objects.empty()) continue;
    std::vector<std::string> kept;
    for (const std::string& object : objects) {
      if (!is_solution_object(built, object)) kept.push_back(kit.add_binary(object));
    }
    if (std::ssize(objects) - std::ssize(kept) != compiled_files) {
      throw InputError("give each of the LEARNER_SOURCES of '" + built.name +
                       "' a file name that none of its other sources has");
    }
    flavors.push_back(to_string(flavor));
    kit.add_list(objects_keyword(flavor), kept);
  }
  kit.add_list("FLAVORS", flavors);
  kit.finish();
}

std::optional<Recipe> read_kit(const std::string& plugin_folder, const std::string& name) {
  const fs::path folder = fs::absolute(fs::path(plugin_folder) / (name + ".kit"));
  if (!fs::exists(folder / kit_recipe_file)) return {};
  const auto calls = read_cmake_calls(folder / kit_recipe_file);
  if (calls.empty() || calls[0].arguments.empty()) {
    throw MachineError(folder.string() + " is damaged; build or install the plugin again");
  }
  return parse_recipe(calls[0].arguments, folder.lexically_normal());
}

}  // namespace gpuhost
