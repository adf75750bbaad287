#pragma once

#include <stdexcept>

namespace gpuhost {

// The user's options or files are at fault. It ends the run with exit status 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// This machine cannot do what was asked. It ends the run with exit status 3.
class MachineError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace gpuhost
