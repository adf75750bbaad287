// A module with one command, as architecture.md describes it.
#include "host/cli/options.hpp"
#include "host/cli/standard_output.hpp"
#include "host/model/module.hpp"
#include "host/system/console.hpp"

#include <gpuhost/error.hpp>

namespace gpuhost {
namespace {

int greet(const Arguments& arguments) {
  const auto given = parse_command({}, arguments, "Usage: gpuhost greet NAME");
  if (!given) return exit_verified;
  if (given->operands.empty()) throw InputError("greet whom?");
  console::inform("about to greet");
  print("hello, " + given->operands[0] + "\n");
  return exit_verified;
}

class Greeter final : public Module {
 public:
  std::vector<Command> commands() const override { return {{"greet", "NAME", "say hello", greet}}; }
};

}  // namespace
}  // namespace gpuhost

GPUHOST_MODULE(gpuhost::Greeter)
