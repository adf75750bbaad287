// Objects to a library or a program, through the cache.
#pragma once

#include "host/modules/compile/tools/object.hpp"

#include <functional>

namespace gpuhost {

struct LinkRecipe {
  std::vector<std::string> command;  // without the output
  std::string suffix;                // of the product's name, such as ".cpu.so"

  // Is given the linker's outcome, and throws a BuildError unless the product is good.
  std::function<void(bool succeeded, const std::string& log)> check;
  bool has_learners_code = false;
};

// Where functions of cuBLAS or another of CUDA's libraries are undefined, it adds that library.
HeldFile link_objects(const LinkRecipe& recipe, const Toolchain& toolchain, const Limits& limits);

}  // namespace gpuhost
