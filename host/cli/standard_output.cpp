#include "host/cli/standard_output.hpp"

#include <gpuhost/error.hpp>

#include <cerrno>
#include <cstdio>
#include <cstring>

namespace gpuhost {
namespace {
int output_error = 0;  // the errno of the first write that failed
}

// Replacing the file behind /dev/stdout would cut off a log that is being appended to.
std::string output_path(const std::string& typed) { return typed == "/dev/stdout" ? "-" : typed; }

// It does not throw, since files that are still to be written must not be lost as well.
void print(std::string_view text) {
  if (output_error != 0) return;
  if (std::fwrite(text.data(), 1, text.size(), stdout) < text.size() || std::fflush(stdout) != 0) {
    output_error = errno;
  }
}

void finish_standard_output() {
  print("");
  if (output_error == 0 || output_error == EPIPE) return;
  throw MachineError(std::string("cannot write to standard output: ") +
                     std::strerror(output_error));
}

}  // namespace gpuhost
