// The values of --define, as people type them.
#pragma once

#include "host/model/command.hpp"
#include "plugin_api/src/facts.hpp"

namespace gpuhost::tune {

struct Definition {
  OptionFacts macro;
  bool is_declared = false;  // by the exercise
  std::vector<Value> values;
};

// One for each name, in the order of typing. Throws InputError.
std::vector<Definition> read_definitions(const Arguments& texts, const PluginFacts& facts);

// As it stands after the name in a #define.
std::string macro_text(const Value& value);

}  // namespace gpuhost::tune
