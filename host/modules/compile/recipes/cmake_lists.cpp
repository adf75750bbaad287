// A variable carries its value and its doubts: the calls that may have changed it, and that are not
// followed. Doubts pass on to whatever is made from it, and are shown only if they reach the
// plugin.
#include "host/modules/compile/recipes/cmake_lists.hpp"

#include "host/modules/compile/recipes/cmake_calls.hpp"
#include "host/modules/compile/recipes/read_recipe.hpp"
#include "host/system/strings.hpp"

#include <fmt/core.h>
#include <gpuhost/error.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

namespace gpuhost {
namespace {

using Words = std::vector<std::string>;
using Doubts = std::set<std::pair<std::size_t, std::string>>;  // by line

struct Variable {
  std::optional<Words> value;
  Doubts doubts;
  Doubts lasting;  // those that a later set() does not end, since a macro may run after it
};

bool is_one_of(std::string_view word, std::string_view names) {
  return std::ranges::count(split(names, ' '), word) > 0;
}

bool is_unresolved(const std::string& word) {
  return contains(word, "${") || contains(word, "$<") || contains(word, "$ENV{") ||
         contains(word, "$CACHE{");
}

bool holds_flags(const std::string& variable) {
  return variable.starts_with("CMAKE_CXX_FLAGS") || variable.starts_with("CMAKE_CUDA_FLAGS") ||
         is_one_of(variable,
                   "CMAKE_CUDA_ARCHITECTURES CMAKE_CUDA_SEPARABLE_COMPILATION "
                   "CMAKE_MODULE_LINKER_FLAGS");
}

// The words of a call that may name a variable that it sets.
Words assigned_by(const std::string& command, const Words& words) {
  if (is_one_of(command, "set unset option foreach") || command.starts_with("find_")) {
    return {words[0]};
  }
  if (command == "list" && words.size() > 1) {
    const bool only_reads = is_one_of(words[0], "LENGTH GET JOIN SUBLIST FIND");
    return {only_reads || std::ranges::count(words, "OUTPUT_VARIABLE") > 0 ? words.back()
                                                                           : words[1]};
  }
  const bool sets_nothing = is_one_of(command, "if elseif else while message install project") ||
                            command.starts_with("end") || command.starts_with("add_") ||
                            command.starts_with("target_") || command.starts_with("gpuhost_");
  return sets_nothing ? Words{} : words;
}

// Whether the call changes how the plugin's files are compiled or linked, or what they hold.
bool changes_build(const std::string& command, const Words& words, const std::string& plugin) {
  const auto is_plugins_target = [&](const std::string& word) {
    return word.starts_with(plugin + ".") || is_unresolved(word);
  };
  if (command.starts_with("target_") || command == "set_target_properties") {
    return is_plugins_target(words[0]) && command != "target_compile_features";
  }
  if (command == "set_property") {
    return is_one_of(words[0], "SOURCE DIRECTORY") ||
           (words[0] == "TARGET" && words.size() > 1 && is_plugins_target(words[1]));
  }
  // A bare name is one of CMake's own modules, such as CTest.
  if (command == "include") return contains(words[0], ".") || is_unresolved(words[0]);
  return is_one_of(command,
                   "add_compile_definitions add_compile_options add_definitions add_link_options "
                   "remove_definitions include_directories link_directories link_libraries "
                   "set_source_files_properties configure_file gpuhost_add_plugin");
}

class ListsReader {
 public:
  explicit ListsReader(const std::string& path) : path_(path) {}

  PluginCall read() {
    std::vector<CMakeCall> others;
    PluginCall plugin;
    for (CMakeCall& call : read_cmake_calls(path_)) {
      if (call.arguments.empty()) continue;
      if (call.command == "gpuhost_add_plugin" && plugin.arguments.empty()) {
        plugin = {plugin_arguments(call), call.line};
        continue;
      }
      Doubts doubts;
      call.arguments = expand(call.arguments, doubts);
      if (call.arguments.empty()) continue;
      follow(call, doubts);
      others.push_back(call);
    }
    if (plugin.arguments.empty()) {
      throw InputError(path_ +
                       " has no gpuhost_add_plugin(); name a plugin's own folder or .cu file");
    }
    for (const auto& [command, words, is_conditional, is_deferred, line] : others) {
      if (!changes_build(command, words, plugin.arguments[0])) continue;
      left_out_.emplace(line, fmt::format("{}({})", command, join(words, " ")));
    }
    for (const auto& [line, what] : left_out_) {
      plugin.left_out.push_back(fmt::format("{}:{}: {}", path_, line, what));
    }
    return plugin;
  }

 private:
  Words expand(const Words& words, Doubts& doubts) const {
    Words expanded;
    for (const std::string& written : words) {
      std::string meant = written;
      for (const auto& [name, variable] : variables_) {
        const std::string reference = "${" + name + "}";
        if (!contains(written, reference)) continue;
        doubts.insert(variable.doubts.begin(), variable.doubts.end());
        if (variable.value) meant = replace_all(meant, reference, join(*variable.value, ";"));
      }
      for (const std::string_view part : split(meant, ';')) {
        if (!part.empty()) expanded.emplace_back(part);
      }
    }
    return expanded;
  }

  void follow(const CMakeCall& call, const Doubts& doubts) {
    const Words& words = call.arguments;
    if (call.command == "add_library") own_targets_.insert(words[0]);
    if (call.command == "project") variables_["PROJECT_NAME"] = {Words{words[0]}, doubts};
    const bool is_followed = !call.is_conditional && assign(call.command, words, doubts);
    for (const std::string& name : assigned_by(call.command, words)) {
      const std::string what =
          fmt::format("{}() of {}{}", call.command, name,
                      call.is_conditional ? ", inside a condition, a loop or a function" : "");
      if (!is_followed) variables_[name].doubts.emplace(call.line, what);
      if (call.is_deferred) variables_[name].lasting.emplace(call.line, what);
      if (holds_flags(name)) left_out_.emplace(call.line, what);
    }
  }

  // False if the call is not one that can be followed. A cache entry has its default value.
  bool assign(const std::string& command, const Words& words, const Doubts& doubts) {
    if (command == "list" && words.size() > 1 && words[0] == "APPEND") {
      Variable& list = variables_[words[1]];
      if (!list.value) list.value.emplace();
      list.value->insert(list.value->end(), words.begin() + 2, words.end());
      list.doubts.insert(doubts.begin(), doubts.end());
      return true;
    }
    if (!is_one_of(command, "set unset option")) return false;
    if (words.back() == "PARENT_SCOPE") return true;
    if (command == "option" && is_unresolved(words.back())) return false;
    Variable& variable = variables_[words[0]];
    const auto cache = std::find(words.begin() + 1, words.end(), "CACHE");
    const bool is_default =
        command == "option" || (cache != words.end() && words.back() != "FORCE");
    if (is_default && variable.value) return true;
    if (!is_default) variable.doubts = variable.lasting;
    variable.doubts.insert(doubts.begin(), doubts.end());
    variable.value = Words(words.begin() + 1, cache);
    if (command == "option") {
      variable.value = Words{is_one_of(lower_case(words.back()), "on true yes y 1") ? "ON" : "OFF"};
    }
    return true;
  }

  Words plugin_arguments(const CMakeCall& call) {
    Words arguments;
    std::string keyword;
    for (const std::string& written : call.arguments) {
      Doubts doubts;
      for (const std::string& word : expand({written}, doubts)) {
        if (is_plugin_keyword(word)) keyword = word;
        if (keyword.ends_with("SOURCES") && is_unresolved(word)) {
          throw InputError(fmt::format(
              "{}:{}: only CMake can work out {}; name the files one by one, or build with CMake "
              "and give the result to --plugin-dir",
              path_, call.line, word));
        }
        if (!needs_cmake(keyword, word)) {
          arguments.push_back(word);
        } else if (doubts.empty() || !is_unresolved(word)) {
          doubts.emplace(call.line, keyword + " " + word);
        }
      }
      if (!is_one_of(keyword, "TESTS OUTPUT_DIRECTORY")) left_out_.merge(doubts);
    }
    return arguments;
  }

  bool needs_cmake(const std::string& keyword, const std::string& word) const {
    if (!keyword.ends_with("LIBRARIES")) return !keyword.empty() && is_unresolved(word);
    const bool is_known = word.starts_with("CUDA::") || word.starts_with("fmt::") ||
                          word.starts_with("gpuhost::") || word == "Threads::Threads";
    return is_unresolved(word) || own_targets_.contains(word) ||
           (contains(word, "::") && !is_known);
  }

  std::string path_;
  std::map<std::string, Variable> variables_{{"CMAKE_CURRENT_SOURCE_DIR", {Words{"."}}},
                                             {"CMAKE_CURRENT_LIST_DIR", {Words{"."}}},
                                             {"CMAKE_DL_LIBS", {Words{"dl"}}}};
  std::set<std::string> own_targets_;
  Doubts left_out_;
};

}  // namespace

PluginCall read_plugin_call(const std::string& path) { return ListsReader(path).read(); }

}  // namespace gpuhost
