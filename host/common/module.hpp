// A module is a part of the host that is loaded only when needed. It exports one constant struct of
// function pointers, and lets no exception out whose type matters.
#pragma once

#include <string>

namespace gpuhost {

// The address of `symbol` in a library that stays loaded for good. Throws MachineError.
const void* load_symbol(const std::string& library, const std::string& symbol);

bool has_module(const std::string& name);
const void* load_module_entry(const std::string& name);

template <class Entry>
const Entry& load_module(const std::string& name) {
  return *static_cast<const Entry*>(load_module_entry(name));
}

}  // namespace gpuhost

// GPUHOST_MODULE(gpuhost::BackendModule){devices, open};
#define GPUHOST_MODULE(Entry) \
  extern "C" __attribute__((visibility("default"))) const Entry gpuhost_module
