#pragma once

#include <string>
#include <vector>

namespace gpuhost {

using Arguments = std::vector<std::string>;

// An InputError or a MachineError that leaves a command becomes the last two.
enum ExitStatus { exit_verified = 0, exit_failed = 1, exit_bad_input = 2, exit_machine = 3 };

// `gpuhost NAME ...`. Each file in commands/ defines a static one, which enters it in the list.
struct Command {
  using Function = int (*)(const Arguments& after_name);

  // An empty summary keeps it out of the help.
  Command(const char* name, const char* operands, const char* summary, Function run);

  const char* name;
  const char* operands;  // "OLD NEW"
  const char* summary;
  Function run;
};

const std::vector<const Command*>& all_commands();

}  // namespace gpuhost
