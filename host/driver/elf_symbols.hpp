#pragma once

#include <set>
#include <string>

namespace gpuhost {

struct Symbols {
  std::set<std::string> exported, imported;
  std::string why_unreadable;
};
Symbols read_symbols(const std::string& library);  // or of an object file

// Why this file is no plugin; empty if it exports the plugin symbol. The file is read, not loaded,
// so no code of a stranger's runs.
std::string why_not_a_plugin(const std::string& library);

// Whether the plugin's own code allocates managed memory, or has a __managed__ variable.
bool has_managed_memory(const std::string& library);

}  // namespace gpuhost
