// Gives the macros of --define to the sources that use them. The other sources then stay as they
// are in the cache, so a new value compiles only what it changes.
#pragma once

#include "host/model/recipe.hpp"

#include <set>

namespace gpuhost {

// Whether the name is in this source or in the plugin's headers that it includes, outside comments
// and strings and its own default. `file` is its name within the plugin. Throws an InputError where
// the code would not take a value.
bool uses_macro(const std::string& macro, const Recipe& recipe, const std::string& file,
                const std::string& text);

// The names and numbers in the source, outside its comments and strings.
std::set<std::string> names_in(std::string_view source);

// The lines that go before the source. Its first #include <...> lines come ahead of the
// definitions, since a macro named T or N would break the templates in those headers.
std::string macro_prologue(const std::map<std::string, std::string>& macros, const Recipe& recipe,
                           const std::string& text);

}  // namespace gpuhost
