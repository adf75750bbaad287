#include "host/cli/command.hpp"

#include <algorithm>
#include <string_view>

namespace gpuhost {
namespace {

std::vector<const Command*>& command_list() {
  static std::vector<const Command*> commands;
  return commands;
}

}  // namespace

Command::Command(const char* name_, const char* operands_, const char* summary_, Function run_)
    : name(name_), operands(operands_), summary(summary_), run(run_) {
  command_list().push_back(this);
  std::ranges::sort(command_list(), {}, [](const Command* c) { return std::string_view(c->name); });
}

const std::vector<const Command*>& all_commands() { return command_list(); }

}  // namespace gpuhost
