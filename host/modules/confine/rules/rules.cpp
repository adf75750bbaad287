#include "host/modules/confine/rules/rules.hpp"

#include "host/model/module_interfaces.hpp"
#include "host/modules/confine/rules/landlock.hpp"
#include "host/system/installation.hpp"

#include <gpuhost/files.hpp>
#include <gpuhost/support/process.hpp>
#include <gpuhost/text.hpp>

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace gpuhost {
namespace {

// In the file, each path follows the letter of its list and ends in a zero, which no path holds.
constexpr std::array<std::pair<char, Arguments ConfinementRules::*>, 3> lists{
    {{'r', &ConfinementRules::readable},
     {'h', &ConfinementRules::hidden},
     {'i', &ConfinementRules::inputs}}};

}  // namespace

std::string to_bytes(const ConfinementRules& rules) {
  std::string bytes;
  for (const auto& [letter, list] : lists) {
    for (const std::string& path : rules.*list) bytes += letter + path + '\0';
  }
  return bytes;
}

bool has_confinement_rules() { return std::getenv(Confiner::variable) != nullptr; }

ConfinementRules read_confinement_rules() {
  const std::string bytes = read_file(environment_variable(Confiner::variable), 16 << 20);
  ConfinementRules rules;
  for (const std::string_view entry : split(bytes, '\0')) {
    for (const auto& [letter, list] : lists) {
      if (entry.starts_with(letter)) (rules.*list).emplace_back(entry.substr(1));
    }
  }
  return rules;
}

Arguments confined_command(const Arguments& command, const Arguments& more_readable) {
  if (!has_confinement_rules()) return command;
  Arguments words{executable_path(), "confine"};
  words.insert(words.end(), more_readable.begin(), more_readable.end());
  words.emplace_back("--");
  words.insert(words.end(), command.begin(), command.end());
  return words;
}

int landlock_version() {
  const long version =
      syscall(landlock::create_ruleset, nullptr, 0, landlock::only_tell_the_version);
  return static_cast<int>(std::max(version, 0L));
}

}  // namespace gpuhost
