#include "host/modules/compile/seal.hpp"

#include "host/driver/elf_symbols.hpp"
#include "host/modules/compile/recipes/macros.hpp"
#include "host/modules/compile/recipes/read_recipe.hpp"
#include "host/modules/compile/recipes/source_text.hpp"
#include "host/system/strings.hpp"

#include <gpuhost/text.hpp>

#include <boost/core/demangle.hpp>

#include <algorithm>
#include <filesystem>

namespace gpuhost {
namespace {

namespace fs = std::filesystem;

// "cla::add_serial_cla" of `cla::add_serial_cla(cla::Circuit const&)`, and "fill" of
// `void fill<4>(int*)`.
std::string qualified_name(const std::string& symbol) {
  std::string name = boost::core::demangle(symbol.c_str());
  name.resize(std::min(name.find_first_of("(<["), name.size()));
  return name.substr(name.rfind(' ') + 1);
}

// An object holds the libraries' inline functions that it uses, and those are everyone's.
bool is_of_a_library(const std::string& name) {
  return name.starts_with("std::") || name.starts_with("fmt::") || name.starts_with("gpuhost::") ||
         name.starts_with("__");
}

// An object that could not be read would otherwise seem to use nothing.
Symbols symbols_of(const std::string& object) {
  Symbols symbols = read_symbols(object);
  if (!symbols.why_unreadable.empty()) throw MachineError("cannot read the symbols of " + object);
  return symbols;
}

}  // namespace

void refuse_sealed_header(const Recipe& recipe, const std::string& path) {
  const std::string name = fs::path(path).lexically_normal().lexically_relative(recipe.folder);
  if (!is_translation_unit(path)) {
    if (is_outside(name) ||
        std::ranges::count(headers_of(recipe, teachers_sources(recipe)), name) == 0 ||
        std::ranges::count(headers_of(recipe, recipe.learner_sources), name) > 0) {
      return;
    }
  }
  throw BuildError("it includes " + fs::path(path).filename().string() +
                   ", which is neither the learner's own nor given with the starter");
}

void refuse_sealed_symbols(const Recipe& recipe, const std::vector<std::string>& learners_objects,
                           const std::vector<std::string>& exercises_objects) {
  std::set<std::string> wanted;
  for (const std::string& object : learners_objects) wanted.merge(symbols_of(object).imported);
  std::set<std::string> given;
  for (const auto& files : {recipe.learner_sources, headers_of(recipe, recipe.learner_sources)}) {
    for (const std::string& file : files) given.merge(names_in(read_source(recipe.path_of(file))));
  }

  std::set<std::string> refused;
  for (const std::string& object : exercises_objects) {
    for (const std::string& symbol : symbols_of(object).exported) {
      if (!wanted.contains(symbol)) continue;
      const std::string name = qualified_name(symbol);
      // Of `ns::Thing::operator+`, the last part gives the word `operator`.
      const std::set<std::string> words = names_in(name.substr(name.rfind(':') + 1));
      if (!is_of_a_library(name) && !std::ranges::includes(given, words)) refused.insert(name);
    }
  }
  if (refused.empty()) return;
  throw BuildError("it uses the exercise's own " + some_of({refused.begin(), refused.end()}, 4) +
                   "; use only what the starter's headers declare, and write the rest yourself");
}

}  // namespace gpuhost
