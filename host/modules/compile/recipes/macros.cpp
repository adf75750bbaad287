#include "host/modules/compile/recipes/macros.hpp"

#include "host/modules/compile/recipes/read_recipe.hpp"
#include "host/modules/compile/recipes/source_text.hpp"
#include "host/system/strings.hpp"

#include <fmt/core.h>
#include <gpuhost/error.hpp>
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

// Names, numbers and single signs, with "\n" at the end of each line.
std::vector<std::string_view> tokens_of(std::string_view code) {
  std::vector<std::string_view> tokens;
  for (std::size_t at = 0, end = 1; at < code.size(); at = end++) {
    while (is_name_letter(code[at]) && end < code.size() && is_name_letter(code[end])) ++end;
    if (!contains(" \t\r", code.substr(at, 1))) tokens.push_back(code.substr(at, end - at));
  }
  return tokens;
}

// Giving the macro its default is no use of it. Throws where the file would not take a value.
bool uses_name(std::string_view source, const std::string& name, const std::string& file) {
  if (!contains(source, name)) return false;
  const std::string code = "\n\n" + bare_code(source) + "\n\n";
  const std::vector<std::string_view> tokens = tokens_of(code);
  int uses = 0;
  bool was_tested = false;
  bool was_undefined = false;
  for (std::size_t i = 2; i + 2 < tokens.size(); ++i) {
    if (tokens[i] != name) continue;
    const std::string_view directive = tokens[i - 2] == "#" ? tokens[i - 1] : "";
    if (directive == "define" && was_undefined) {
      throw InputError(file + " has `#undef " + name + "` and then sets it whatever --define says");
    }
    if (!was_tested && is_name_letter(tokens[i - 1].front()) && tokens[i + 1] == "=" &&
        tokens[i + 2] != "=" && directive.empty()) {
      throw InputError(fmt::format(
          "{0} declares {1} as a constant, and --define sets only macros; put `#ifndef {1}`, "
          "`#define {1} VALUE` and `#endif` in its place",
          file, name));
    }
    was_undefined = was_undefined || directive == "undef";
    if (directive == "define" && was_tested) --uses;
    if (directive != "define" && directive != "undef") ++uses;
    was_tested = was_tested || directive == "ifndef";
  }
  return uses > 0;
}

}  // namespace

std::set<std::string> names_in(std::string_view source) {
  const std::string code = bare_code(source);
  std::set<std::string> names;
  for (const std::string_view token : tokens_of(code)) {
    if (is_name_letter(token[0])) names.emplace(token);
  }
  return names;
}

bool uses_macro(const std::string& macro, const Recipe& recipe, const std::string& file,
                const std::string& text) {
  const auto has_it = [&](const std::string& header) {
    return uses_name(read_source(recipe.path_of(header)), macro, header);
  };
  if (uses_name(text, macro, file)) return true;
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
  lines += "#line 1 \"--define\"\n";  // for the compiler's messages about a value
  for (const auto& [name, value] : macros) lines += "#define " + name + " " + value + "\n";
  return lines;
}

}  // namespace gpuhost
