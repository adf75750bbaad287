#include "host/cli/run_options.hpp"
#include "host/cli/standard_output.hpp"
#include "host/driver/plugin.hpp"
#include "host/modules/report/content/plain_text.hpp"
#include "host/modules/teach/commands.hpp"
#include "host/modules/teach/starters/exercise_copy.hpp"
#include "host/modules/teach/starters/kit.hpp"
#include "host/modules/teach/starters/submission.hpp"
#include "host/system/console.hpp"
#include "host/system/strings.hpp"

#include <fmt/core.h>
#include <gpuhost/error.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <filesystem>

namespace gpuhost {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t longest_name = 64;

// It becomes a file name, a CMake target, a word in a Makefile and a string in C++.
std::string checked_name(std::string name) {
  if (name.ends_with('/')) name.pop_back();
  const auto fits = [](char c) { return is_name_letter(c) || c == '-'; };
  if (name.empty() || name.size() > longest_name || !is_letter(name[0]) ||
      !std::ranges::all_of(name, fits)) {
    throw InputError(fmt::format(
        "'{}' is not a valid name: start with a letter, and use at most {} of a-z, A-Z, 0-9, "
        "'-' and '_'{}",
        one_line(name), longest_name,
        name.find('/') == std::string::npos ? "" : "; it is made in the current folder"));
  }
  return name;
}

// A plugin that comes with gpuhost goes by its name alone, and any other comes along. So the
// starter works on another machine, and holds no path of this one.
FolderContents portable_starter(const std::string& name, const Plugin& plugin, const Recipe& recipe,
                                bool hides_answers) {
  std::error_code ignored;
  if (plugin.built && is_shipped(recipe) &&
      fs::equivalent(plugin.built->folder, plugin_folders({}).back(), ignored)) {
    return starter_files(name, recipe, {"--plugin", recipe.name}, hides_answers);
  }
  const std::string folder = exercise_copy_folder;
  const ExerciseCopy copy = copy_exercise(plugin, recipe, "./" + folder, Copy::without_solution);
  FolderContents files = starter_files(name, recipe, copy.options, hides_answers);
  for (const auto& [file, contents] : copy.files) files[folder + "/" + file] = contents;
  if (!plugin.built && !recipe.sources.empty()) {
    console::inform("learners can read " + some_of(recipe.sources, 6) + " in " + name + "/" +
                    folder +
                    ", without the marked solutions; a plugin that CMake has built is handed out "
                    "with no source");
  }
  return files;
}

}  // namespace

int run_new(const Arguments& arguments) {
  OptionSet options;
  options.add("Options",
              {{"from", "PLUGIN", "write this exercise's starter, with the kernels left to you"},
               {"no-answers", "", "have its report leave the \"why\" questions to the learner"},
               plugin_dir_option()});
  const auto given = parse_command(options, arguments, "Usage: gpuhost new NAME [--from PLUGIN]");
  if (!given) return exit_verified;
  if (given->operands.size() != 1) {
    throw InputError("`new` takes one name, as in `gpuhost new mine`");
  }
  const std::string name = checked_name(given->operands[0]);

  if (!given->has("from")) {
    write_new_folder(name, new_plugin_files(name));
    const std::string source = name + "/" + name + ".cu";
    print(
        fmt::format("Wrote an exercise. Put your kernel in {0}, and run it:\n\n"
                    "  gpuhost --plugin {0}\n",
                    source));
    return exit_verified;
  }
  const Plugin plugin =
      locate_plugin(given->text("from"), "", plugin_folders(given->all("plugin-dir")));
  const Recipe recipe = teaching_recipe(plugin);
  write_new_folder(name, portable_starter(name, plugin, recipe, given->has("no-answers")));
  print(
      fmt::format("Wrote the starter of {}. The task is in {}. Fill in {}, and run it:\n\n"
                  "  make -C {} run\n",
                  recipe.name, name + "/README.md", list_of(recipe.learner_sources), name));
  return exit_verified;
}

}  // namespace gpuhost
