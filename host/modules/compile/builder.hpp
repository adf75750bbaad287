// Compiles a plugin on demand, through the cache.
#pragma once

#include "host/model/recipe.hpp"

namespace gpuhost {

// The library. Throws BuildError for a fault in the source, MachineError and StoppedBySignal.
HeldFile build_plugin(const Recipe& recipe, Target target, const BuildOptions& options);

// As Compiler::users_of describes it.
std::vector<std::string> users_of_macro(const std::string& macro, const Recipe& recipe,
                                        const std::vector<std::string>& learner_files);

}  // namespace gpuhost
