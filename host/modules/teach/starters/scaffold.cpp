#include "host/modules/teach/starters/scaffold.hpp"

#include "host/modules/compile/recipes/source_text.hpp"
#include "host/modules/teach/starters/starter.hpp"
#include "host/system/installation.hpp"
#include "host/system/strings.hpp"

#include <gpuhost/error.hpp>
#include <gpuhost/files.hpp>
#include <gpuhost/support/process.hpp>
#include <gpuhost/text.hpp>

#include <filesystem>

namespace gpuhost {
namespace {

namespace fs = std::filesystem;

std::string make_words(const std::vector<std::string>& words) {
  return replace_all(replace_all(shell_words(words), "$", "$$"), "#", "\\#");
}

std::string as_code(std::vector<std::string> names, const std::string& folder = "") {
  for (std::string& name : names) name = "`" + folder + name + "`";
  return list_of(names);
}

}  // namespace

// In one pass, so that a value is never searched for keys itself.
std::string filled_template(const std::string& name,
                            const std::map<std::string, std::string>& blanks) {
  const std::string path = installation_root() + "/share/gpuhost/templates/" + name;
  if (!fs::exists(path)) throw MachineError(path + " is missing; install gpuhost in full");
  const std::string text = read_source(path);
  std::string filled;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t end = text[at] == '@' ? text.find('@', at + 1) : std::string::npos;
    const auto blank =
        end == std::string::npos ? blanks.end() : blanks.find(text.substr(at + 1, end - at - 1));
    if (blank == blanks.end()) {
      filled += text[at];
    } else {
      filled += blank->second;
      at = end;
    }
  }
  return filled;
}

FolderContents new_plugin_files(const std::string& name) {
  FolderContents files;
  for (const std::string file : {"NAME.cu", "tests/NAME_test.cpp", "CMakeLists.txt", "README.md"}) {
    files[replace_all(file, "NAME", name)] = filled_template("plugin/" + file, {{"NAME", name}});
  }
  return files;
}

FolderContents starter_files(const std::string& name, const Recipe& recipe,
                             const std::vector<std::string>& plugin_options, bool hides_answers) {
  FolderContents files;
  for (const std::string& file : recipe.learner_sources) files[file] = starter_source(recipe, file);
  const std::vector<std::string> headers = given_headers(recipe);
  for (const std::string& file : headers) files["given/" + file] = starter_source(recipe, file);

  const std::string defaults(trim(read_starter_part(recipe, make_defaults_file)));
  files["Makefile"] =
      filled_template("starter/Makefile", {{"NAME", name},
                                           {"DEFAULTS", defaults.empty() ? "" : defaults + "\n\n"},
                                           {"EXECUTABLE", make_words({executable_path()})},
                                           {"SOURCES", make_words(recipe.learner_sources)},
                                           {"ANSWERS", hides_answers ? " --no-answers" : ""},
                                           {"PLUGIN", make_words(plugin_options)}});

  const std::string task(trim(read_starter_part(recipe, task_file)));
  const std::string given = "\nRead " + as_code(headers, "given/") + " for what the exercise " +
                            "declares; changes under `given/` have no effect.";
  files["README.md"] = filled_template("starter/README.md",
                                       {{"NAME", name},
                                        {"TASK", (task.empty() ? "# " + recipe.name : task) + "\n"},
                                        {"FILES", as_code(recipe.learner_sources)},
                                        {"GIVEN", headers.empty() ? "" : given},
                                        {"MEMORY", memory_of(recipe)},
                                        {"ANSWERS", hides_answers ? " --no-answers" : ""},
                                        {"PLUGIN", shell_words(plugin_options)}});
  return files;
}

void write_new_folder(const std::string& folder, const FolderContents& files) {
  std::error_code failure;
  const bool existed = fs::exists(fs::symlink_status(folder, failure));
  if (existed && !(fs::is_directory(folder, failure) && fs::is_empty(folder, failure))) {
    throw InputError(folder + " exists, and `new` never overwrites; choose another name");
  }
  if (!existed && !fs::create_directories(folder, failure)) {
    throw InputError("cannot make the folder " + folder + ": " +
                     (failure ? failure.message() : "it exists"));
  }
  try {
    for (const auto& [name, contents] : files) {
      const fs::path path = fs::path(folder) / name;
      fs::create_directories(path.parent_path(), failure);
      replace_file(path, contents);
    }
  } catch (...) {
    for (const auto& file : files) {
      fs::remove_all(fs::path(folder) / *fs::path(file.first).begin(), failure);
    }
    if (!existed) fs::remove(folder, failure);
    throw;
  }
}

}  // namespace gpuhost
