// Both processes start here: the driver that the user runs, and each `gpuhost worker` it starts.
#include "host/cli/standard_output.hpp"
#include "host/driver/commands.hpp"
#include "host/model/recipe.hpp"
#include "host/system/console.hpp"

#include <gpuhost/error.hpp>

#include <fcntl.h>
#include <cerrno>
#include <csignal>

namespace gpuhost {
namespace {

// A service may start us with a standard stream closed, and the next file would take its number.
void fill_standard_descriptors() {
  for (int descriptor = 0; descriptor <= 2; ++descriptor) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
}

}  // namespace
}  // namespace gpuhost

int main(int argc, char** argv) {
  using namespace gpuhost;
  fill_standard_descriptors();
  // A closed pipe or a file size limit must not end the run before the results are saved.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const int status = dispatch({argv + 1, argv + argc});
    finish_standard_output();
    return status;
  } catch (const InputError& error) {
    console::warn(error.what());
    return exit_bad_input;
  } catch (const BuildError& error) {
    console::relay(error.log);
    console::warn(error.what());
  } catch (const std::bad_alloc&) {
    console::warn("out of memory");
  } catch (const std::exception& error) {
    console::warn(error.what());
  }
  return exit_machine;
}
