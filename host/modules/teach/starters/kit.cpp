#include "host/modules/teach/starters/kit.hpp"

#include "host/modules/teach/starters/starter.hpp"

#include <gpuhost/error.hpp>
#include <gpuhost/files.hpp>

#include <fmt/core.h>
#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

namespace gpuhost {
namespace {

namespace fs = std::filesystem;

constexpr const char* kit_recipe_file = "recipe.json";
constexpr const char* shipped_mark = "shipped";

// CMake names an object for its source: kernels.cu.o, or kernels.cu.cpp.o once it is rewritten.
bool is_solution_object(const Recipe& recipe, const fs::path& object) {
  return std::ranges::any_of(recipe.learner_sources, [&](const fs::path& source) {
    return object.filename().string().starts_with(source.filename().string() + ".");
  });
}

class KitWriter {
 public:
  explicit KitWriter(const std::string& folder) : folder_(folder) {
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

  // A static library may be gone with the build tree, so it comes along.
  std::vector<std::string> add_libraries(std::vector<std::string> libraries) {
    for (std::string& library : libraries) {
      if (library.ends_with(".a") || library.ends_with(".o")) library = add_binary(library);
    }
    return libraries;
  }

 private:
  fs::path folder_;
  std::map<std::string, std::string> binaries_;
};

}  // namespace

void write_kit(const Recipe& built, const std::string& folder, bool is_shipped) {
  require_learner_sources(built);
  KitWriter kit(folder);
  for (const auto& files : {built.learner_sources, given_headers(built)}) {
    for (const std::string& file : files) kit.add_file(file, starter_source(built, file));
  }
  for (const char* name : {task_file, make_defaults_file, rubric_file}) {
    const std::string text = read_starter_part(built, name);
    if (!text.empty()) kit.add_file(name, text);
  }
  nlohmann::json recipe{{"name", built.name},
                        {"learner_sources", built.learner_sources},
                        {"definitions", built.definitions},
                        {"sealed", built.is_sealed},
                        {"libraries", kit.add_libraries(built.libraries)},
                        {"cuda_libraries", kit.add_libraries(built.cuda_libraries)}};

  const auto compiled_files = std::ranges::count_if(built.learner_sources, is_translation_unit);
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
    recipe["objects"][to_string(flavor)] = kept;
  }
  if (is_shipped) kit.add_file(shipped_mark, "");
  kit.add_file(kit_recipe_file, recipe.dump(2) + "\n");
}

bool is_shipped(const Recipe& kit) { return fs::exists(kit.path_of(shipped_mark)); }

Recipe read_kit(const std::string& plugin_folder, const std::string& name) {
  const fs::path folder =
      fs::absolute(fs::path(plugin_folder) / (name + ".kit")).lexically_normal();
  if (!fs::exists(folder)) {
    throw InputError(
        fmt::format("'{0}' leaves nothing for a learner to write: there is no {0}.kit in {1}. "
                    "gpuhost_add_plugin() makes one where it is given LEARNER_SOURCES",
                    name, plugin_folder));
  }
  Recipe recipe{.origin = folder, .folder = folder};
  try {
    const auto json = nlohmann::json::parse(read_file(folder / kit_recipe_file, 1 << 20));
    json.at("name").get_to(recipe.name);
    json.at("learner_sources").get_to(recipe.learner_sources);
    json.at("definitions").get_to(recipe.definitions);
    json.at("sealed").get_to(recipe.is_sealed);
    json.at("libraries").get_to(recipe.libraries);
    json.at("cuda_libraries").get_to(recipe.cuda_libraries);
    const nlohmann::json& objects = json.at("objects");
    std::erase_if(recipe.flavors, [&](Flavor one) { return !objects.contains(to_string(one)); });
    for (const Flavor one : recipe.flavors) objects.at(to_string(one)).get_to(recipe.objects[one]);
  } catch (const std::exception&) {
    throw MachineError(folder.string() +
                       " is damaged or of another version; build or install the plugin again");
  }
  return recipe;
}

Recipe teaching_recipe(const Plugin& plugin) {
  return plugin.built ? read_kit(plugin.built->folder, plugin.built->name)
                      : with_learner_sources(*plugin.recipe);
}

}  // namespace gpuhost
