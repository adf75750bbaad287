// `gpuhost autograder`: a zip for Gradescope, which holds this gpuhost, the exercise and two
// scripts.
#include "host/cli/standard_output.hpp"
#include "host/modules/compile/recipes/read_recipe.hpp"
#include "host/modules/compile/tools/toolchain.hpp"
#include "host/modules/report/destinations/destinations.hpp"
#include "host/modules/teach/commands.hpp"
#include "host/modules/teach/grade_arguments.hpp"
#include "host/modules/teach/starters/exercise_copy.hpp"
#include "host/system/console.hpp"
#include "host/system/installation.hpp"

#include <fmt/core.h>
#include <gpuhost/files.hpp>
#include <gpuhost/support/process.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <filesystem>

namespace gpuhost {
namespace {

namespace fs = std::filesystem;

constexpr const char* autograder_usage =
    "Usage: gpuhost autograder FILE.zip --plugin NAME [options]\n\n"
    "Writes an autograder to upload to Gradescope. It grades as `gpuhost grade` does with these\n"
    "options. Others, such as --seed and the plugin's own, go to every run.";

// Gradescope's smallest container has 768 MB, of which gpuhost's own processes need some.
constexpr const char* default_memory_mib = "640";

// Without the other plugins, and without what needs a GPU or Cairo.
void add_gpuhost(FolderContents& files) {
  const fs::path root = installation_root();
  add_files(files, "gpuhost/bin/gpuhost", executable_path());
  for (const char* part : {"include/gpuhost", "share/gpuhost/gpus", "share/gpuhost/templates",
                           "share/gpuhost/install-nvcc"}) {
    add_files(files, fs::path("gpuhost") / part, root / part);
  }
  for (const auto& entry : fs::directory_iterator(library_folder())) {
    const std::string name = entry.path().filename();
    if (name == "plugins" || name == "helper" || name == "pdf.so") continue;
    add_files(files, "gpuhost/lib/gpuhost/" + name, entry.path());
  }
  files.erase("gpuhost/lib/gpuhost/backends/cuda.so");

  // The API's library was compiled with this release of fmt, and that machine's may be another.
  Arguments folders = Toolchain(Target{}).include_folders();
  append(folders, {"/usr/local/include", "/usr/include"});
  const auto has_fmt = [](const std::string& folder) { return fs::exists(folder + "/fmt/core.h"); };
  if (const auto found = std::ranges::find_if(folders, has_fmt); found != folders.end()) {
    add_files(files, "gpuhost/include/fmt", *found + "/fmt");
  }
}

// The scripts run gpuhost in the folder `course`, where each input has the path that it has here.
void add_inputs(FolderContents& files, const Arguments& inputs) {
  for (const std::string& input : inputs) {
    const std::string name = fs::path(input).lexically_normal();
    if (is_outside(name)) {
      throw InputError(input +
                       " cannot go into the zip under that path; put it in or below the current "
                       "folder, and name it from there");
    }
    add_files(files, (fs::path("course") / name).lexically_normal(), input);
  }
}

Arguments options_to_pass_on(const GivenOptions& given) {
  Arguments options;
  for (const std::string option :
       {"--timeout", "--build-timeout", "--host:confinement", "--host:allow-read"}) {
    const std::string name = option.substr(option.starts_with("--host:") ? 7 : 2);
    for (const std::string& value : given.all(name)) append(options, {option, value});
  }
  append(options, {"--memory-limit", given.text("memory-limit", default_memory_mib)});
  if (given.has("no-check")) options.emplace_back("--no-check");
  if (given.has("rubric")) append(options, {"--host:rubric", "../rubric.ini"});
  return options;
}

}  // namespace

int run_autograder(const Arguments& arguments) {
  const auto command = read_grading_command(arguments, assignment_options(), autograder_usage);
  if (!command) return exit_verified;
  const auto& [given, words_for_runs, zip, assignment] = *command;
  if (!zip.ends_with(".zip")) {
    throw InputError(
        "`autograder` needs a file to write: gpuhost autograder FILE.zip --plugin NAME");
  }
  if (!has_module(Archiver::module_name)) {
    throw MachineError("this gpuhost was built without libarchive, so it cannot write a zip");
  }
  for (const std::string& input : assignment.inputs) {
    if (is_same_file(input, zip)) throw InputError(zip + " is an input too; name another file");
  }
  require_writable(zip);

  FolderContents files;
  add_gpuhost(files);
  add_inputs(files, assignment.inputs);
  if (given.has("rubric")) add_files(files, "rubric.ini", given.text("rubric"));
  const ExerciseCopy copy =
      copy_exercise(assignment.plugin, assignment.recipe, "../exercise", Copy::with_solution);
  for (const auto& [name, contents] : copy.files) files["exercise/" + name] = contents;

  Arguments options = copy.options;
  append(options, options_to_pass_on(given));
  const bool has_ptx = std::ranges::count(assignment.recipe.flavors, Flavor::cuda) > 0;
  const std::string backend = given.text("backend", has_ptx ? "sim" : "cpu");
  if (backend == "cuda") {
    throw InputError("Gradescope has no GPU; leave --backend out, or give sim or cpu");
  }
  append(options, {"--backend", backend});
  options.emplace_back("--");
  append(options, words_for_runs);

  const std::map<std::string, std::string> blanks{
      {"OPTIONS", shell_words(options)},
      {"FILES", shell_words(assignment.recipe.learner_sources)},
      {"NEEDS_NVCC", backend == "cpu" ? "no" : "yes"}};
  for (const std::string script : {"setup.sh", "run_autograder"}) {
    files[script] = filled_template("autograder/" + script, blanks);
  }
  replace_file(zip, load_module<Archiver>().zip(files));
  if (!OptionSet().add("", {{"seed", "N"}}).parse_known(words_for_runs).has("seed")) {
    console::inform("with no --seed, it grades on the inputs that learners see");
  }
  print(fmt::format("Wrote {}, which grades {} on {}. Upload it as the assignment's autograder.\n",
                    zip, assignment.recipe.name, backend));
  return exit_verified;
}

}  // namespace gpuhost
