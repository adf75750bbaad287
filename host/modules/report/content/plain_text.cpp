#include "host/modules/report/content/plain_text.hpp"

#include <gpuhost/text.hpp>

#include <utf8proc.h>
#include <algorithm>
#include <array>
#include <cmath>

namespace gpuhost {
namespace {

constexpr char32_t replacement_character = 0xfffd;

// Takes the first character off `text`, or one byte where that starts none.
char32_t take_character(std::string_view& text) {
  utf8proc_int32_t code = 0;
  const utf8proc_ssize_t length = utf8proc_iterate(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
  text.remove_prefix(length > 0 ? length : 1);
  return length > 0 ? code : replacement_character;
}

bool is_printable(char32_t code) {
  const bool is_control = code < 0x20 || (code >= 0x7f && code < 0xa0);
  const bool is_no_character = code >= replacement_character && code <= 0xffff;
  return code == '\n' || code == '\t' || !(is_control || is_no_character);
}

}  // namespace

std::string printable(std::string_view text) {
  std::string clean;
  while (!text.empty()) {
    const char* start = text.data();
    const char32_t code = take_character(text);
    if (is_printable(code)) {
      clean.append(start, text.data());
    } else if (code != '\r') {
      clean += "\ufffd";
    }
  }
  return clean;
}

std::string one_line(std::string_view text) {
  std::string line = printable(text);
  std::ranges::replace(line, '\n', ' ');
  std::ranges::replace(line, '\t', ' ');
  return line;
}

std::string xml_escaped(std::string_view text) {
  constexpr std::string_view special = "&<>\"";
  constexpr std::array entities{"&amp;", "&lt;", "&gt;", "&quot;"};
  std::string escaped;
  for (const char c : printable(text)) {
    if (const std::size_t i = special.find(c); i != std::string_view::npos) {
      escaped += entities[i];
    } else {
      escaped += c;
    }
  }
  return escaped;
}

std::string first_line(std::string_view text) { return one_line(text.substr(0, text.find('\n'))); }

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) width += utf8proc_charwidth(take_character(text));
  return width;
}

std::string wrapped(std::string_view text, std::size_t width, const std::string& lead) {
  const std::string clean = printable(text);
  const std::string indent(display_width(lead), ' ');
  std::string lines;
  for (const std::string_view line : split(clean, '\n')) {
    lines += lines.empty() ? lead : indent;
    std::size_t column = indent.size();
    bool starts_line = true;
    for (const std::string_view word : split(line, ' ')) {
      const std::size_t length = display_width(word);
      if (!starts_line && column + 1 + length > width) {
        lines += "\n" + indent;
        column = indent.size();
      } else if (!starts_line) {
        lines += ' ';
        ++column;
      }
      lines += word;
      column += length;
      starts_line = false;
    }
    lines += '\n';
  }
  return lines;
}

std::string text_bar(double fraction, std::size_t width, bool unicode) {
  if (!(fraction > 0)) return "";
  const double columns = std::min(fraction, 1.0) * static_cast<double>(width);
  if (!unicode) return columns < 0.5 ? "." : std::string(std::lround(columns), '#');

  constexpr std::array partial{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const long eighths = std::max(1L, std::lround(columns * 8));
  std::string bar;
  for (long i = 0; i < eighths / 8; ++i) bar += "█";
  return bar + partial[eighths % 8];
}

std::string indented_lines(std::string_view text) {
  std::string lines;
  const std::string safe = printable(text);
  for (const std::string_view line : split(safe, '\n')) lines += "    " + std::string(line) + "\n";
  return lines;
}

}  // namespace gpuhost
