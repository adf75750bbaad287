#include "host/system/shared_library.hpp"

#include <gpuhost/error.hpp>

#include <dlfcn.h>
#include <boost/dll/shared_library.hpp>
#include <filesystem>

namespace gpuhost {

const void* load_symbol(const std::string& library, const std::string& symbol) {
  // Binding at once turns a missing function into a message now instead of a crash later. Unloading
  // would pull the code from under threads, exit handlers and CUDA's registered kernels.
  const auto mode = static_cast<boost::dll::load_mode::type>(RTLD_NOW | RTLD_NODELETE);
  try {
    return &boost::dll::shared_library(std::filesystem::absolute(library), mode).get<char>(symbol);
  } catch (const std::exception& error) {
    std::string cause = error.what();
    // Boost wraps the cause, as in "... (dlerror system message: CAUSE): ...".
    if (const std::size_t start = cause.find(": ", cause.find("(dlerror")); start < cause.size()) {
      cause = cause.substr(start + 2, cause.rfind("): ") - start - 2);
    }
    throw MachineError("cannot load " + library + ": " + cause);
  }
}

}  // namespace gpuhost
