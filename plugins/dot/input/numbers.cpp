#include "numbers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>

namespace dot {
namespace {

constexpr std::string_view typeset_minus = "\u2212";
constexpr std::array<std::string_view, 5> group_marks{" ", "'", "\u00A0", "\u202F", "\u2019"};
constexpr std::array marks_before_numbers{"[", "(", "{", "'",      "<",      ">",
                                          "=", "~", "$", "\u20AC", "\u00A3", "\u2248"};

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

// True for a minus.
bool take_sign(std::string_view& text) {
  return !take(text, "+") && (take(text, "-") || take(text, typeset_minus));
}

bool take_group_mark(std::string_view& text, char decimal_mark) {
  return take(text, decimal_mark == '.' ? "," : ".") ||
         std::ranges::any_of(group_marks, [&](std::string_view mark) { return take(text, mark); });
}

// Rewrites the number as C writes it, and reads that. "nan" and "inf" are read too.
std::optional<double> parse(std::string_view text, char decimal_mark) {
  std::string plain = take_sign(text) ? "-" : "";
  const std::string_view leading = take_digits(text);
  plain += leading;
  const bool may_group = !leading.empty() && leading.size() <= 3 && leading[0] != '0';
  while (may_group && take_group_mark(text, decimal_mark)) {
    const std::string_view group = take_digits(text);
    if (group.size() != 3) return std::nullopt;
    plain += group;
  }
  if (take(text, {&decimal_mark, 1})) plain += '.';
  if (text.find('.') != std::string_view::npos || text.starts_with('-')) return std::nullopt;
  plain += text;

  double value = 0;
  const auto [end, error] = std::from_chars(plain.data(), plain.data() + plain.size(), value);
  if (error == std::errc::invalid_argument || end != plain.data() + plain.size()) {
    return std::nullopt;
  }
  if (error == std::errc::result_out_of_range) {
    return text.find('-') != std::string_view::npos ? 0 : std::numeric_limits<double>::max();
  }
  return value;
}

struct DecimalMark {
  char mark = '.';
  const Cell* settled_by = nullptr;
};

DecimalMark decimal_mark_of(const Cells& cells, bool prefers_comma, const std::string& path) {
  const Cell* in_doubt = nullptr;
  for (const Cell& cell : cells) {
    const bool fits_point = parse(cell.text, '.').has_value();
    const bool fits_comma = fits_decimal_comma(cell.text);
    if (fits_point != fits_comma) return {fits_point ? '.' : ',', &cell};
    if (in_doubt == nullptr && fits_comma && cell.text.find(',') != std::string_view::npos) {
      in_doubt = &cell;
    }
  }
  if (in_doubt == nullptr) return {};
  if (prefers_comma) return {',', in_doubt};
  refuse(path, in_doubt->line,
         fmt::format("{} is ambiguous: does the comma mark decimals or thousands? Save the numbers "
                     "with a decimal point and no thousands separator",
                     quoted(in_doubt->text)));
}

}  // namespace

std::vector<float> parse_numbers(const Cells& cells, bool prefers_decimal_comma,
                                 const std::string& path) {
  const DecimalMark decimal = decimal_mark_of(cells, prefers_decimal_comma, path);
  std::vector<float> values;
  values.reserve(cells.size());
  for (const Cell& cell : cells) {
    const std::optional<double> value = parse(cell.text, decimal.mark);
    if (!value && is_numeral(cell.text) && decimal.settled_by != nullptr) {
      refuse(path, cell.line,
             fmt::format("{} has another decimal mark than {} on line {}", quoted(cell.text),
                         quoted(decimal.settled_by->text), decimal.settled_by->line));
    }
    if (const char* fault = value ? unfit_for_float(*value) : "is not a number") {
      refuse(path, cell.line, fmt::format("{} {}", quoted(cell.text), fault));
    }
    values.push_back(static_cast<float>(*value));
  }
  return values;
}

const char* unfit_for_float(double value) {
  if (std::isnan(value)) return "is NaN, which would make the whole sum NaN";
  if (std::isinf(value)) return "is infinite";
  if (std::abs(value) > std::numeric_limits<float>::max()) return "is too large for a float";
  return nullptr;
}

bool fits_decimal_comma(std::string_view text) { return parse(text, ',').has_value(); }

bool is_numeral(std::string_view text) { return parse(text, '.') || fits_decimal_comma(text); }

bool is_word(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  constexpr std::array missing{"na", "n/a", "#n/a", "null", "none", "?"};
  const bool is_spreadsheet_error =
      text.starts_with('#') && text.size() > 4 && (text.ends_with('!') || text.ends_with('?'));
  if (is_spreadsheet_error || std::ranges::count(missing, lower) > 0 || is_numeral(text)) {
    return false;
  }

  for (const std::string_view mark : marks_before_numbers) take(text, mark);
  take_sign(text);
  take(text, ".");
  const bool is_wide_digit = text >= "\uFF10" && text < "\uFF1A";
  return take_digits(text).empty() && !is_wide_digit;
}

}  // namespace dot
