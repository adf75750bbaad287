#include "host/driver/commands.hpp"

#include "host/model/module.hpp"
#include "host/system/suggest.hpp"
#include "host/worker/serve.hpp"

#include <gpuhost/error.hpp>

#include <algorithm>
#include <optional>

namespace gpuhost {
namespace {

std::vector<Command> core_commands() {
  return {{"list", "", "show the available exercises", list_plugins}, {"worker", "", "", serve}};
}

// The core's come first, so that they start without loading any module.
std::optional<Command> find_command(const std::string& name) {
  for (const auto source : {core_commands, commands_of_modules}) {
    for (const Command& command : source()) {
      if (command.name == name) return command;
    }
  }
  return std::nullopt;
}

[[noreturn]] void refuse_command(const std::string& name) {
  Arguments names;
  for (const Command& command : listed_commands()) names.push_back(command.name);
  std::string way_out = suggestion(name, names);
  if (way_out.empty()) {
    way_out =
        "; to run an exercise, write `gpuhost --plugin " + name + "`, or see `gpuhost --help`";
  }
  throw InputError("no command '" + name + "'" + way_out);
}

}  // namespace

int dispatch(const Arguments& arguments) {
  if (arguments.empty() || arguments[0].starts_with('-')) return run_exercise(arguments);
  if (arguments[0] == "help") {
    const auto about = arguments.size() > 1 ? find_command(arguments[1]) : std::nullopt;
    return (about ? about->run : run_exercise)({"--help"});
  }
  const std::optional<Command> command = find_command(arguments[0]);
  if (!command) refuse_command(arguments[0]);
  return command->run({arguments.begin() + 1, arguments.end()});
}

std::vector<Command> listed_commands() {
  std::vector<Command> commands = commands_of_modules();
  for (const Command& command : core_commands()) commands.push_back(command);
  std::erase_if(commands, [](const Command& command) { return command.summary.empty(); });
  std::ranges::sort(commands, {}, &Command::name);
  return commands;
}

}  // namespace gpuhost
