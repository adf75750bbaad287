#include "host/modules/teach/grading/confinement.hpp"

#include "host/model/module_interfaces.hpp"
#include "host/modules/compile/tools/toolchain.hpp"
#include "host/modules/confine/rules/rules.hpp"
#include "host/modules/teach/starters/starter.hpp"
#include "host/system/console.hpp"
#include "host/system/installation.hpp"

#include <gpuhost/text.hpp>

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace gpuhost {
namespace {

namespace fs = std::filesystem;

constexpr std::array search_paths{"LD_LIBRARY_PATH", "LD_PRELOAD",         "LIBRARY_PATH",
                                  "CPATH",           "CPLUS_INCLUDE_PATH", "COMPILER_PATH"};

void add_entries(Arguments& paths, const fs::path& folder) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) paths.push_back(entry.path());
}

// A relative entry is left out: an empty one would stand for the teacher's current folder.
Arguments entries_of_variable(const char* name) {
  const std::string value = environment_variable(name);
  Arguments entries;
  for (const std::string_view entry : split(value, ':')) {
    if (entry.starts_with('/')) entries.emplace_back(entry);
  }
  return entries;
}

// Of /usr, a CUDA Toolkit or a conda environment, only the folders that hold programs, libraries
// and headers. So a teacher whose compiler is in ~/bin does not open the whole home folder.
void add_prefix(Arguments& paths, const fs::path& prefix) {
  for (const char* part : {"bin", "lib", "lib64", "libexec", "include", "nvvm", "targets", "extras",
                           "compute-sanitizer", "x86_64-conda-linux-gnu", "aarch64-conda-linux-gnu",
                           "aarch64-linux-gnu"}) {
    paths.push_back(prefix / part);
  }
}

Arguments toolchain_paths() {
  Arguments paths{"/etc/ld.so.cache", "/nix/store", gpu_folder()};
  Arguments prefixes{"/", "/usr", "/usr/local", installation_root()};
  add_entries(prefixes, "/usr/local");  // CUDA and the driver, in a container
  for (const fs::path folder : entries_of_variable("PATH")) prefixes.push_back(folder / "..");
  for (const Target target :
       {Target{Flavor::cpu}, Target{.flavor = Flavor::cuda, .simulated = true}}) {
    if (!Toolchain::why_not(target).empty()) continue;
    const Toolchain toolchain(target);
    append(paths, toolchain.include_folders());
    for (const std::string& program : {toolchain.cxx(), toolchain.nvcc()}) {
      std::error_code failure;
      const fs::path real = fs::canonical(program, failure);
      if (failure) continue;
      paths.push_back(real);
      prefixes.push_back(real.parent_path().parent_path());
    }
  }
  for (const std::string& prefix : prefixes) add_prefix(paths, prefix);

  for (const char* name : search_paths) append(paths, entries_of_variable(name));
  Arguments loader_files;
  add_entries(loader_files, "/etc/ld.so.conf.d");
  for (const std::string& file : loader_files) {
    std::ifstream lines(file);
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with('/')) paths.emplace_back(trim(line));
    }
  }
  return paths;
}

// A kit holds no solution. Of a source folder, the learner gets only what a kit would have.
Arguments exercise_paths(const Assignment& assignment) {
  const Recipe& recipe = assignment.recipe;
  Arguments paths;
  if (assignment.plugin.built) paths.push_back(recipe.folder);
  for (const std::string& header : given_headers(recipe)) paths.push_back(recipe.path_of(header));

  Arguments words = recipe.libraries;
  append(words, recipe.cuda_libraries);
  for (const char* flags : {"GPUHOST_CXXFLAGS", "GPUHOST_NVCCFLAGS"}) {
    append(words, words_of(environment_variable(flags)));
  }
  for (const std::string& word : words) {
    if (word.starts_with("-I/") || word.starts_with("-L/")) paths.push_back(word.substr(2));
  }
  for (const auto* libraries : {&recipe.libraries, &recipe.cuda_libraries}) {
    for (const std::string& word : *libraries) {
      if (!word.starts_with('-')) paths.push_back(recipe.path_of(word));
    }
  }
  return paths;
}

ConfinementRules rules_for(const Assignment& assignment) {
  ConfinementRules rules{toolchain_paths(),
                         {cache::folder(), fs::current_path(), fs::temp_directory_path()},
                         assignment.inputs};
  append(rules.readable, exercise_paths(assignment));

  for (const std::string& input : assignment.inputs) rules.readable.push_back(fs::absolute(input));
  for (const std::string& secret : assignment.secrets) rules.hidden.push_back(fs::absolute(secret));
  // What the teacher has named is readable, even if it is the current folder.
  std::erase_if(rules.hidden, [&](const std::string& folder) {
    std::error_code ignored;
    return std::ranges::any_of(assignment.inputs, [&](const std::string& input) {
      return fs::equivalent(input, folder, ignored);
    });
  });
  return rules;
}

}  // namespace

Environment plain_environment() {
  constexpr std::array starts{
      "PATH=",          "HOME=", "LANG=",   "LC_",    "LD_",   "XDG_CACHE_HOME=",
      "XDG_DATA_HOME=", "CUDA",  "CUBLAS_", "CUDNN_", "NVCC_", "NVIDIA_TF32_OVERRIDE=",
      "GPUHOST_",       "GCC_",  "ASAN_",   "UBSAN_", "LSAN_", "QEMU_"};
  Environment kept;
  for (char** setting = environ; *setting != nullptr; ++setting) {
    const std::string text = *setting;
    const std::string name = text.substr(0, text.find('='));
    const bool is_kept =
        std::ranges::count(search_paths, name) > 0 ||
        std::ranges::any_of(starts, [&](const char* s) { return text.starts_with(s); });
    if (is_kept && name != Confiner::variable) {
      kept.emplace_back(name, text.substr(name.size() + 1));
    }
  }
  std::ranges::sort(kept);
  return kept;
}

Confinement::Confinement(const Assignment& assignment)
    : is_required_(assignment.confinement == "required") {
  if (assignment.confinement == "off") return;
  if (landlock_version() == 0) {
    const std::string lack =
        "this system has no Landlock, so a submission can read and change any file that you can";
    if (is_required_) throw MachineError("nobody is graded: " + lack);
    console::warn(lack + "; `--confinement required` makes this an error");
  }
  ConfinementRules rules = rules_for(assignment);
  const auto write = [&](const char* name) {
    for (std::string& path : rules.readable) path = fs::absolute(path);
    folder_.write(name, to_bytes(rules));
  };
  write("submission");
  if (assignment.plugin.built) append(rules.readable, files_of(assignment.plugin));
  write("solution");
  set(true);
}

Confinement::~Confinement() { set(false); }

void Confinement::set(bool is_on) {
  is_on_ = is_on;
  is_on ? setenv(Confiner::variable, (folder_ / "submission").c_str(), 1)
        : unsetenv(Confiner::variable);
}

std::string Confinement::level() const {
  return !is_on_ ? "off" : landlock_version() > 0 ? "full" : "no-landlock";
}

void Confinement::apply_to(Invocation& run, bool is_solution) const {
  if (!is_on_) return;
  const Environment own = run.environment;
  run.inherits_environment = false;
  run.environment = plain_environment();
  run.environment.insert(run.environment.end(), own.begin(), own.end());
  run.environment.emplace_back(Confiner::variable,
                               folder_ / (is_solution ? "solution" : "submission"));
}

void Confinement::give_up(const std::string& cause) {
  const std::string text = "the exercise's own code fails when it is confined (" + cause +
                           "). If it needs a file, name that with --allow-read";
  if (is_required_) throw MachineError("nobody is graded: " + text);
  console::warn("submissions are NOT confined, and run with your rights: " + text +
                "; `--confinement required` makes this an error");
  has_given_up_ = true;
  set(false);
}

}  // namespace gpuhost
