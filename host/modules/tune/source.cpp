#include "host/modules/tune/source.hpp"

#include "host/model/module_interfaces.hpp"
#include "host/modules/compile/recipes/read_recipe.hpp"
#include "host/system/console.hpp"
#include "host/system/installation.hpp"

#include <gpuhost/files.hpp>
#include <gpuhost/text.hpp>

#include <fmt/core.h>
#include <algorithm>
#include <filesystem>

namespace gpuhost::tune {
namespace {

namespace fs = std::filesystem;

// gpuhost_add_plugin() notes the folder beside what it builds. An installation has the sources of
// its own plugins in a fixed place.
std::optional<Recipe> recipe_behind(const BuiltPlugin& built) {
  const fs::path note = fs::path(built.folder) / (built.name + ".source");
  std::string folder;
  if (fs::exists(note)) {
    folder = trim(read_text_file(note, 1 << 16));
  } else if (built.folder == library_folder() + "/plugins") {
    folder = installation_root() + "/share/gpuhost/plugins/" + built.name;
  }
  if (folder.empty() || !fs::is_directory(folder)) return std::nullopt;
  Recipe recipe = load_module<Compiler>().read_recipe(folder);
  if (recipe.name != built.name) return std::nullopt;
  if (!recipe.left_out.empty()) {
    console::warn("--define compiles without what only CMake can do:\n  " +
                  join(recipe.left_out, "\n  "));
  }
  return recipe;
}

Arguments users_of(const std::string& macro, const Plugin& plugin) {
  return load_module<Compiler>().users_of(macro, plugin.recipe.value(), plugin.learner_files);
}

bool is_learners_alone(const std::string& macro, const Plugin& plugin) {
  return std::ranges::all_of(users_of(macro, plugin), [&](const std::string& file) {
    return std::ranges::count(plugin.recipe->learner_sources, file) > 0;
  });
}

// A kit holds the rest of the exercise as objects, which a macro in its headers would not reach.
void require_outside_kit(const std::string& macro, const Plugin& plugin) {
  Plugin headers{.recipe = plugin.recipe};
  Recipe& recipe = headers.recipe.value();
  for (const auto& entry : fs::recursive_directory_iterator(recipe.folder)) {
    const std::string name = entry.path().lexically_relative(recipe.folder);
    if (is_header(name) && std::ranges::count(recipe.learner_sources, name) == 0) {
      recipe.sources.push_back(name);
    }
  }
  recipe.learner_sources.clear();
  if (const Arguments users = users_of(macro, headers); !users.empty()) {
    throw InputError(fmt::format(
        "--define {}: the exercise's {} uses it too, and the exercise is here without its source; "
        "give its folder to --plugin, or tune a macro of your own",
        macro, users.front()));
  }
}

}  // namespace

Plugin source_for(const Plugin& plugin, const Arguments& macros) {
  Plugin chosen = plugin;
  if (plugin.built) {
    const Plugin whole{.recipe = recipe_behind(*plugin.built),
                       .learner_files = plugin.learner_files};
    const auto stays_with_learner = [&](const std::string& macro) {
      return is_learners_alone(macro, whole);
    };
    if (whole.recipe) {
      // Where the kit will do, it saves compiling the rest of the exercise.
      if (!plugin.recipe || !std::ranges::all_of(macros, stays_with_learner)) chosen = whole;
    } else if (plugin.recipe) {
      for (const std::string& macro : macros) require_outside_kit(macro, plugin);
    } else {
      throw InputError(fmt::format(
          "setting {} means compiling '{}' again, and its source is not here; give its folder or "
          ".cu file to --plugin",
          list_of(macros), plugin.built->name));
    }
  }
  for (const std::string& macro : macros) {
    if (!users_of(macro, chosen).empty()) continue;
    throw InputError(fmt::format(
        "no code of '{}' uses the macro {}, so its values would all be the same. A macro for a "
        "library's header goes in GPUHOST_NVCCFLAGS",
        chosen.recipe.value().name, macro));
  }
  return chosen;
}

}  // namespace gpuhost::tune
