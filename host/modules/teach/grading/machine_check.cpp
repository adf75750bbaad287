#include "host/modules/teach/grading/machine_check.hpp"

#include "host/model/module_interfaces.hpp"
#include "host/modules/teach/starters/scaffold.hpp"
#include "host/system/console.hpp"

#include <gpuhost/support/temporary_folder.hpp>

namespace gpuhost {

void require_working_compiler(Target target) {
  console::progress("trying the compiler");
  // Its path is new each time, so the cache cannot answer in the compiler's place.
  const TemporaryFolder folder;
  const std::string file = folder.write("probe.cu", new_plugin_files("probe").at("probe.cu"));
  const auto& compiler = load_module<Compiler>();
  try {
    compiler.compile(compiler.read_recipe(file), target, {});
  } catch (const BuildError& error) {
    console::relay(error.log);
    throw MachineError(
        std::string("nobody is graded, since this machine cannot build even a correct exercise: ") +
        error.what());
  }
}

}  // namespace gpuhost
