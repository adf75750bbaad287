// nvcc has a long and a short name for each option, and takes a value after a space or "=". After a
// single letter the value may follow at once, and many values are lists with commas.
#include "host/modules/compile/programs/program_recipe.hpp"

#include "host/model/recipe.hpp"
#include "host/modules/compile/recipes/read_recipe.hpp"
#include "host/modules/compile/tools/toolchain.hpp"
#include "host/system/console.hpp"
#include "host/system/strings.hpp"

#include <gpuhost/error.hpp>
#include <gpuhost/text.hpp>

#include <filesystem>
#include <optional>

namespace gpuhost {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

enum class Use {
  macro,
  include_folder,
  system_folder,
  pre_include,
  library,
  library_folder,
  optimisation,
  standard,
  language,
  debug_kernels,
  relocatable,
  architecture,
  host_options,
  linker_options,
  host_flag,
  device_flag,
  output,
  ignored,  // gpuhost decides this itself, or it does not change the program
  refused
};

struct NvccOptions {
  Use use;
  bool has_value;
  const char* names;  // "long/short ...", or one name where both are the same
};

constexpr NvccOptions nvcc_options[] = {
    {Use::macro, true, "define-macro/D undefine-macro/U"},
    {Use::include_folder, true, "include-path/I"},
    {Use::system_folder, true, "system-include/isystem"},
    {Use::pre_include, true, "pre-include/include"},
    {Use::library, true, "library/l"},
    {Use::library_folder, true, "library-path/L"},
    {Use::optimisation, true, "optimize/O"},
    {Use::standard, true, "std"},
    {Use::language, true, "x"},
    {Use::debug_kernels, false, "device-debug/G"},
    {Use::relocatable, true, "relocatable-device-code/rdc"},
    {Use::architecture, true, "gpu-architecture/arch gpu-code/code generate-code/gencode"},
    {Use::host_options, true, "compiler-options/Xcompiler"},
    {Use::linker_options, true, "linker-options/Xlinker"},
    {Use::host_flag, false, "debug/g profile/pg pthread"},
    {Use::device_flag, false,
     "use_fast_math extended-lambda expt-extended-lambda expt-relaxed-constexpr restrict "
     "disable-warnings/w extra-device-vectorization allow-unsupported-compiler Wreorder "
     "Wdefault-stream-launch Wmissing-launch-bounds Wext-lambda-captures-this "
     "Wno-deprecated-declarations Wno-deprecated-gpu-targets resource-usage/res-usage "
     "source-in-ptx/src-in-ptx no-exceptions/noeh keep-device-functions "
     "display-error-number/err-no no-display-error-number/no-err-no"},
    {Use::device_flag, true,
     "ftz prec-div prec-sqrt fmad maxrregcount default-stream ptxas-options/Xptxas Xcudafe Xcicc "
     "Werror diag-suppress diag-warn diag-error dopt Ofast-compile/Ofc ftemplate-depth "
     "ftemplate-backtrace-limit compiler-bindir/ccbin static-global-template-stub "
     "device-entity-has-hidden-visibility"},
    {Use::output, true, "output-file/o"},
    {Use::ignored, false,
     "generate-line-info/lineinfo m64 run link v keep save-temps no-compress dlink-time-opt/dlto "
     "forward-unknown-to-host-compiler forward-unknown-to-host-linker forward-unknown-opts"},
    {Use::ignored, true,
     "cudart cudadevrt machine/m threads/t split-compile compress-mode keep-dir Xfatbin "
     "nvlink-options/Xnvlink"},
    {Use::refused, false,
     "compile/c device-c/dc device-w/dw device-link/dlink preprocess/E ptx cubin fatbin cuda lib "
     "shared generate-dependencies/M dryrun"}};

struct Match {
  const NvccOptions* option;
  std::string name;  // the short one, with its dash
  std::optional<std::string> value;
};

// A whole name wins, so that -lineinfo is not taken for the library "ineinfo".
std::optional<Match> find_option(const std::string& word) {
  const std::size_t equals = word.find('=');
  const std::string typed = word.substr(0, equals);
  std::optional<Match> by_letter;
  for (const NvccOptions& option : nvcc_options) {
    for (const std::string_view names : split(option.names, ' ')) {
      const std::string long_name = "--" + std::string(split(names, '/').front());
      const std::string name = "-" + std::string(split(names, '/').back());
      if (typed == long_name || typed == name) {
        if (equals == std::string::npos) return Match{&option, name, {}};
        return Match{&option, name, word.substr(equals + 1)};
      }
      if (name.size() == 2 && contains("DUILlO", name.substr(1)) && word.starts_with(name)) {
        by_letter = Match{&option, name, word.substr(2)};
      }
    }
  }
  return by_letter;
}

// As nvcc takes a list apart: "\," is a comma that stays.
Words items_of(const std::string& list) {
  Words items{""};
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (list[i] == ',') {
      items.emplace_back();
    } else {
      items.back() += list.compare(i, 2, "\\,") == 0 ? list[++i] : list[i];
    }
  }
  std::erase(items, "");
  return items;
}

std::string absolute_path(const std::string& path) { return fs::absolute(path); }

void add_paths(Words& paths, const std::string& list) {
  for (const std::string& item : items_of(list)) paths.push_back(absolute_path(item));
}

// What nvcc would hand on to the host's compiler.
void take_host_flag(const std::string& flag, ProgramRecipe& recipe) {
  const bool is_ours_too = flag.size() > 2 && contains("DUILlO", flag.substr(1, 1));
  if (flag.starts_with("-Wl,")) {
    recipe.link_flags.push_back(flag);
  } else if (is_ours_too && flag[0] == '-') {
    take_compiler_option({flag}, 0, recipe);
  } else {
    recipe.host_flags.push_back(flag);
  }
}

void apply_option(const Match& match, const std::string& value, ProgramRecipe& recipe) {
  const std::string& name = match.name;
  const std::string whole = match.option->has_value ? name + "=" + value : name;
  switch (match.option->use) {
    case Use::macro:
      for (const std::string& item : items_of(value)) recipe.macros.push_back(name + item);
      return;
    case Use::include_folder:
      return add_paths(recipe.include_folders, value);
    case Use::system_folder:
      return add_paths(recipe.system_folders, value);
    case Use::pre_include:
      // One that is not in this folder is looked for on the include path.
      for (const std::string& item : items_of(value)) {
        recipe.pre_includes.push_back(fs::exists(item) ? absolute_path(item) : item);
      }
      return;
    case Use::library:
      for (const std::string& item : items_of(value)) recipe.link_inputs.push_back("-l" + item);
      return;
    case Use::library_folder:
      return add_paths(recipe.library_folders, value);
    case Use::optimisation:
      recipe.optimisation = "-O" + value;
      return;
    case Use::standard:
      recipe.standard = replace_all(value, "gnu++", "c++");
      return;
    case Use::language:
      recipe.all_are_cuda = value == "cu";
      return;
    case Use::debug_kernels:
      recipe.debugs_kernels = true;
      return;
    case Use::relocatable:
      if (value != "true" && value != "false") {
        throw InputError("-rdc takes true or false, and not '" + value + "'; write -rdc=true");
      }
      recipe.relocatable = value == "true";
      return;
    case Use::architecture:
      return recipe.architectures.push_back(whole);
    case Use::host_options:
      if (value.starts_with("-Wl,")) return take_host_flag(value, recipe);
      for (const std::string& item : items_of(value)) {
        for (const std::string& flag : words_of(item)) take_host_flag(flag, recipe);
      }
      return;
    case Use::linker_options:
      for (const std::string& item : items_of(value)) append(recipe.link_flags, {"-Xlinker", item});
      return;
    case Use::host_flag:
      return recipe.host_flags.push_back(name);
    case Use::device_flag:
      return recipe.device_flags.push_back(whole);
    case Use::output:
      return console::inform("-o is ignored: the program is kept in gpuhost's cache");
    case Use::ignored:
      return;
    case Use::refused:
      throw InputError(name + " makes no program to run; leave it out" +
                       (name == "-dc" ? ", or write -rdc=true" : ""));
  }
}

}  // namespace

std::size_t take_compiler_option(const Words& words, std::size_t at, ProgramRecipe& recipe) {
  const std::string& word = words[at];
  const std::optional<Match> match = find_option(word);
  if (!match) {
    // g++'s warnings and switches, such as -Wall, -fopenmp and -march=native.
    const bool is_for_host =
        word.size() > 2 && word[0] == '-' && contains("Wfmg", word.substr(1, 1));
    if (is_for_host) take_host_flag(word, recipe);
    return is_for_host ? 1 : 0;
  }
  const bool takes_next = match->option->has_value && !match->value;
  if (takes_next && at + 1 == words.size()) throw InputError(word + " needs a value");
  apply_option(*match, takes_next ? words[at + 1] : match->value.value_or(""), recipe);
  return takes_next ? 2 : 1;
}

bool take_file(const std::string& path, ProgramRecipe& recipe) {
  const std::string extension = fs::path(path).extension();
  if (is_translation_unit(path) || extension == ".c") {
    recipe.sources.push_back(fs::canonical(fs::absolute(path).parent_path()) /
                             fs::path(path).filename());
  } else if (extension == ".o" || extension == ".a") {
    recipe.link_inputs.push_back(absolute_path(path));
  } else if (extension == ".so" || contains(fs::path(path).filename().string(), ".so.")) {
    recipe.link_inputs.push_back(absolute_path(path));
    recipe.library_folders.push_back(fs::absolute(path).parent_path());
  } else {
    return is_header(extension);
  }
  return true;
}

}  // namespace gpuhost
