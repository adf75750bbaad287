#include <gpuhost/support/kernel_name.hpp>

#include <boost/core/demangle.hpp>

namespace gpuhost {

std::string kernel_name(const std::string& symbol) {
  // The demangler would read a kernel called `f` as the type float.
  const std::string full =
      symbol.starts_with("_Z") ? boost::core::demangle(symbol.c_str()) : symbol;

  // Read from the end: first past the parameters, then up to what qualifies the name.
  std::size_t end = full.size();
  std::size_t begin = full.size();
  for (int depth = 0; begin > 0; --begin) {
    const char c = full[begin - 1];
    if (depth == 0 && (c == ' ' || c == ':')) break;
    if (c == ')' || c == '>') ++depth;
    if (c == '(' || c == '<') --depth;
    if (depth == 0 && c == '(' && end == full.size()) end = begin - 1;
  }
  return begin < end ? full.substr(begin, end - begin) : full;
}

}  // namespace gpuhost
