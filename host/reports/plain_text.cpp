#include "host/reports/plain_text.hpp"

#include <gpuhost/text.hpp>

#include <algorithm>
#include <array>
#include <clocale>
#include <cmath>
#include <cwchar>

namespace gpuhost {
namespace {

constexpr char32_t replacement_character = 0xfffd;

// Takes the first character off `text`, or one byte where that starts none.
char32_t take_character(std::string_view& text) {
  const auto byte = [text](std::size_t i) { return static_cast<unsigned char>(text[i]); };
  const std::size_t available = text.size();
  text.remove_prefix(1);
  if (byte(0) < 0x80) return byte(0);

  const std::size_t length = byte(0) >= 0xf0 ? 4 : byte(0) >= 0xe0 ? 3 : 2;
  if (byte(0) < 0xc2 || byte(0) > 0xf4 || length > available) return replacement_character;
  char32_t code = byte(0) & (0x7fU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    if ((byte(i) & 0xc0) != 0x80) return replacement_character;
    code = code << 6 | (byte(i) & 0x3f);
  }
  constexpr std::array<char32_t, 5> least{0, 0, 0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
  if (code < least[length] || code > 0x10ffff || is_surrogate) return replacement_character;
  text.remove_prefix(length - 1);
  return code;
}

bool is_printable(char32_t code) {
  const bool is_control = code < 0x20 || (code >= 0x7f && code < 0xa0);
  const bool is_no_character = code >= replacement_character && code <= 0xffff;
  return code == '\n' || code == '\t' || !(is_control || is_no_character);
}

std::size_t character_width(char32_t code) {
  if (code < 0x300) return 1;
  // wcwidth() follows the locale, and the process keeps "C" so that numbers parse alike everywhere.
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t before = uselocale(utf8);
  const int width = wcwidth(static_cast<wchar_t>(code));
  uselocale(before);
  return width < 0 ? 1 : static_cast<std::size_t>(width);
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

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) width += character_width(take_character(text));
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

}  // namespace gpuhost
