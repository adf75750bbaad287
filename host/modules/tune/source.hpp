// What --define compiles, which for a plugin that is built already is not at hand.
#pragma once

#include "host/driver/plugin.hpp"
#include "host/model/command.hpp"

namespace gpuhost::tune {

// The plugin with a recipe in which these macros reach all the code that uses them. Throws an
// InputError if there is none, or if no code uses one of them.
Plugin source_for(const Plugin& plugin, const Arguments& macros);

}  // namespace gpuhost::tune
