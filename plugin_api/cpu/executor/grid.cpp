#include "plugin_api/cpu/executor/grid.hpp"

#include <cxxabi.h>
#include <fmt/core.h>

#include <bit>
#include <cstdlib>

namespace gpuhost::cpu {

std::string describe(uint3 index, dim3 size) {
  if (size.z > 1) return fmt::format("({}, {}, {})", index.x, index.y, index.z);
  if (size.y > 1) return fmt::format("({}, {})", index.x, index.y);
  return fmt::format("{}", index.x);
}

std::string describe(Site site) {
  const std::string_view path = site.file;
  return fmt::format("{}:{}", path.substr(path.rfind('/') + 1), site.line);
}

std::string describe_lanes(unsigned mask) {
  std::string text = std::has_single_bit(mask) ? "lane" : "lanes";
  for (const char* separator = " "; mask != 0; separator = ", ") {
    const int first = std::countr_zero(mask);
    const int last = first + std::countr_one(mask >> first) - 1;
    text += fmt::format("{}{}", separator, first);
    if (last > first) text += fmt::format("-{}", last);
    mask &= ~1U << last;
  }
  return text;
}

std::string kernel_name(const char* body_type) {
  char* const demangled = abi::__cxa_demangle(body_type, nullptr, nullptr, nullptr);
  std::string name = demangled != nullptr ? demangled : body_type;
  std::free(demangled);
  name = name.substr(0, name.rfind("::{lambda"));

  // From the end: the parameters, and then the name back to its namespace.
  std::size_t end = name.size();
  int depth = 0;
  for (std::size_t at = end; at-- > 0;) {
    if (name[at] == ')' || name[at] == '>') ++depth;
    if (name[at] == '(' || name[at] == '<') --depth;
    if (depth > 0) continue;
    if (name[at] == '(') end = at;
    if (name[at] == ':' || name[at] == ' ') return name.substr(at + 1, end - at - 1);
  }
  return name.substr(0, end);
}

}  // namespace gpuhost::cpu
