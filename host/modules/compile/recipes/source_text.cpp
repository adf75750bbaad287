#include "host/modules/compile/recipes/source_text.hpp"

#include "host/system/strings.hpp"

#include <gpuhost/files.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>

namespace gpuhost {
namespace {

constexpr std::size_t largest_source = std::size_t{16} << 20;

}  // namespace

std::string read_source(const std::string& path) {
  const std::string text = read_text_file(path, largest_source);
  // Code that is pasted from a web page has no-break spaces, which compilers refuse.
  std::string source;
  bool is_in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool is_quote = text[at] == '"' && !source.ends_with('\\') && !source.ends_with('\'');
    is_in_string = text[at] != '\n' && is_in_string != is_quote;
    const bool is_space = !is_in_string && text.compare(at, 2, "\xC2\xA0") == 0;
    source += is_space ? ' ' : text[at];
    if (is_space) ++at;
  }
  return source;
}

std::vector<std::string> includes_in(std::string_view source, char open, char close) {
  std::vector<std::string> names;
  for (std::string_view line : split(source, '\n')) {
    line = trim(line);
    const std::size_t start = line.find(open);
    if (!line.starts_with('#') || start == std::string_view::npos) continue;
    const std::size_t end = line.find(close, start + 1);
    if (end == std::string_view::npos || trim(line.substr(1, start - 1)) != "include") continue;
    names.emplace_back(line.substr(start + 1, end - start - 1));
  }
  return names;
}

int line_of_call(std::string_view source, std::string_view name) {
  int number = 0;
  for (std::string_view line : split(source, '\n')) {
    ++number;
    line = line.substr(0, line.find("//"));
    const std::size_t start = line.find(name);
    if (start == std::string::npos || (start > 0 && is_name_letter(line[start - 1]))) continue;
    if (trim(line.substr(start + name.size())).starts_with('(')) return number;
  }
  return 0;
}

}  // namespace gpuhost
