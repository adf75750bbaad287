#include "host/modules/compile/recipes/macros.hpp"

#include "host/modules/compile/recipes/read_recipe.hpp"
#include "host/modules/compile/recipes/source_text.hpp"
#include "host/system/strings.hpp"

#include <gpuhost/text.hpp>

#include <algorithm>
#include <filesystem>

namespace gpuhost {
namespace {

// Where the comment or literal that starts at `at` ends; `at` itself if none starts there.
std::size_t end_of_text(std::string_view source, std::size_t at) {
  const auto past = [&](std::string_view end) {
    const std::size_t found = source.find(end, at + 2);
    return found == std::string_view::npos ? source.size() : found + end.size();
  };
  if (source.substr(at, 2) == "//") return std::min(source.find('\n', at), source.size());
  if (source.substr(at, 2) == "/*") return past("*/");
  const char quote = source[at];
  // An apostrophe after a digit separates thousands.
  if (quote != '"' && (quote != '\'' || (at > 0 && is_name_letter(source[at - 1])))) return at;
  std::size_t end = at + 1;
  while (end < source.size() && source[end] != quote && source[end] != '\n') {
    end += source[end] == '\\' ? 2 : 1;
  }
  return std::min(end + 1, source.size());
}

// With a space in place of each comment and literal.
std::string bare_code(std::string_view source) {
  std::string code;
  for (std::size_t at = 0; at < source.size();) {
    const std::size_t end = end_of_text(source, at);
    code += end == at ? source[at] : ' ';
    at = std::max(end, at + 1);
  }
  return code;
}

bool has_name(std::string_view source, const std::string& name) {
  if (!contains(source, name)) return false;
  const std::string code = " " + bare_code(source) + " ";
  for (auto at = code.find(name); at != std::string::npos; at = code.find(name, at + 1)) {
    if (!is_name_letter(code[at - 1]) && !is_name_letter(code[at + name.size()])) return true;
  }
  return false;
}

}  // namespace

bool uses_macro(const std::string& macro, const Recipe& recipe, const std::string& file,
                const std::string& text) {
  const auto has_it = [&](const std::string& header) {
    return has_name(read_source(recipe.path_of(header)), macro);
  };
  if (has_name(text, macro)) return true;
  const std::vector<std::string> included = headers_named_in(recipe, file, text);
  return std::ranges::any_of(included, has_it) ||
         std::ranges::any_of(headers_of(recipe, included), has_it);
}

std::string macro_prologue(const std::map<std::string, std::string>& macros, const Recipe& recipe,
                           const std::string& text) {
  if (macros.empty()) return "";
  std::string lines;
  const std::string code = bare_code(text);
  for (const std::string_view line : split(code, '\n')) {
    if (trim(line).empty()) continue;
    const std::vector<std::string> header = includes_in(line, '<', '>');
    if (header.empty() || std::filesystem::exists(recipe.path_of(header[0]))) break;
    lines += std::string(line) + "\n";
  }
  for (const auto& [name, value] : macros) lines += "#define " + name + " " + value + "\n";
  return lines;
}

}  // namespace gpuhost
