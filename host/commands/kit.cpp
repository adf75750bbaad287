// For gpuhost_add_plugin() alone: `gpuhost kit KIT SOURCE_FOLDER NAME KEYWORD word...`.
#include "host/build/kit.hpp"
#include "host/cli/command.hpp"

#include <gpuhost/error.hpp>

namespace gpuhost {
namespace {

int run_kit(const Arguments& arguments) {
  if (arguments.size() < 3) throw InputError("`kit` is for gpuhost_add_plugin() to call");
  write_kit(parse_recipe({arguments.begin() + 2, arguments.end()}, arguments[1]), arguments[0]);
  return exit_verified;
}

const Command kit_command("kit", "", "", run_kit);

}  // namespace
}  // namespace gpuhost
