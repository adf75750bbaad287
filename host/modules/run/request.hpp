// The command line of `gpuhost run`: files, nvcc's options, gpuhost's own, and the program's.
#pragma once

#include "host/cli/options.hpp"
#include "host/modules/compile/programs/program_recipe.hpp"

namespace gpuhost {

struct ProgramRequest {
  GivenOptions given;      // its operands are the files
  std::string name;        // of the program, for messages and results
  std::string executable;  // as it was typed; empty if there is something to build
  ProgramRecipe recipe;
  Arguments compiler_options;  // as they were typed
  Arguments arguments;         // those after --
};

// Empty after --help. Throws InputError.
std::optional<ProgramRequest> read_program_request(const Arguments& arguments);

}  // namespace gpuhost
