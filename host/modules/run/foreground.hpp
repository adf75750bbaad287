// Runs the user's program as a shell would: with our terminal, folder and process group.
#pragma once

#include <gpuhost/support/process.hpp>

#include <map>

namespace gpuhost {

struct ProgramStart {
  std::string path;
  std::vector<std::string> arguments;              // from argv[0] on
  std::map<std::string, std::string> environment;  // on top of this process's
  bool is_silent = false;            // its output is dropped, and it reads no terminal or pipe
  std::string output = "/dev/null";  // the file that receives a silent run's output
};

// Whether a silent run gets the standard input that the first one got.
bool can_replay_input();

// Signals that are sent to gpuhost meanwhile go to the program. Throws a MachineError if it cannot
// be started.
Ending run_in_foreground(const ProgramStart& start);

}  // namespace gpuhost
