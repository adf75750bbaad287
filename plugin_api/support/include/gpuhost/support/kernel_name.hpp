#pragma once

#include <string>

namespace gpuhost {

// A kernel's name as KernelRecord has it: demangled, with its template arguments, and without
// return type, namespaces or parameters. A symbol that is not mangled stays as it is.
std::string kernel_name(const std::string& symbol);

}  // namespace gpuhost
