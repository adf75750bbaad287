// Tells a broken grading machine from a submission that does not build.
#pragma once

#include "host/model/recipe.hpp"

namespace gpuhost {

// Builds an exercise that is known to be right, and throws a MachineError if even that fails.
void require_working_compiler(Target target);

}  // namespace gpuhost
