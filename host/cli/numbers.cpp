#include "host/cli/numbers.hpp"

#include "host/common/strings.hpp"
#include "host/common/suggest.hpp"

#include <gpuhost/error.hpp>
#include <gpuhost/text.hpp>

#include <fmt/core.h>
#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

namespace gpuhost {
namespace {

// It holds every 64-bit integer exactly.
using Wide = long double;

[[noreturn]] void refuse(const OptionFacts& option, std::string_view text, const std::string& why) {
  throw InputError(fmt::format("--{} {} {}", option.name, text.empty() ? "''" : text, why));
}

std::optional<Wide> read_decimal(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool is_between_digits =
        i > 0 && i + 1 < text.size() && is_digit(text[i - 1]) && is_digit(text[i + 1]);
    if (text[i] != '_' || !is_between_digits) plain += text[i];
  }
  if (plain.empty() || plain.find_first_not_of("0123456789+-.eE") != std::string::npos) return {};
  char* end = nullptr;
  const Wide value = std::strtold(plain.c_str(), &end);
  if (*end != 0) return {};
  return value;
}

std::optional<Wide> read_wide(std::string_view text) {
  Wide unit = 1;
  for (const std::string_view suffix : {"Ki", "Mi", "Gi", "Ti"}) {
    unit *= 1024;
    if (!text.ends_with(suffix)) continue;
    const auto count = read_decimal(text.substr(0, text.size() - 2));
    return count ? std::optional(*count * unit) : count;
  }
  const std::size_t caret = text.find('^');
  if (caret == std::string_view::npos) return read_decimal(text);
  const auto base = read_decimal(text.substr(0, caret));
  const auto exponent = read_decimal(text.substr(caret + 1));
  if (!base || !exponent) return {};
  return std::copysign(std::pow(std::abs(*base), *exponent), *base);
}

Wide require_wide(const OptionFacts& option, std::string_view text) {
  const auto value = read_wide(trim(text));
  if (!value) refuse(option, text, "is not a number; write it like 1000, 2^25, 32Mi or 1e6");
  return *value;
}

void require_within_limits(const OptionFacts& option, const Value& value) {
  if (value.number() < option.minimum) {
    refuse(option, value.text(),
           fmt::format("is less than the least allowed ({})", option.minimum));
  }
  if (value.number() > option.maximum) {
    refuse(option, value.text(), fmt::format("is more than the most allowed ({})", option.maximum));
  }
  if (option.type == OptionFacts::Type::integer && value.integer() % option.multiple != 0) {
    refuse(option, value.text(), fmt::format("is not a multiple of {}", option.multiple));
  }
}

Value to_value(const OptionFacts& option, std::string_view text, Wide number) {
  Value value = static_cast<double>(number);
  if (!std::isfinite(value.number())) refuse(option, text, "is too large a number");
  if (option.type == OptionFacts::Type::integer) {
    if (std::abs(number) >= 0x1p63L) refuse(option, text, "is more than 64 bits can count");
    // 1.1e3 need not come out whole in binary.
    const Wide whole = std::round(number);
    if (std::abs(number - whole) > std::abs(whole) * 0x1p-62L) {
      refuse(option, text, "is not a whole number");
    }
    value = static_cast<std::int64_t>(whole);
  }
  require_within_limits(option, value);
  return value;
}

// Whether the commas could be those of 33,554,432, in a number that the option would take.
bool reads_as_one_number(const OptionFacts& option, const std::vector<std::string_view>& items) {
  const auto is_group = [&](std::string_view item) {
    const bool is_first = item.data() == items[0].data();
    return std::ranges::all_of(item, is_digit) &&
           (is_first ? !item.empty() && item.size() <= 3 && item[0] != '0' : item.size() == 3);
  };
  if (items.size() < 2 || !std::ranges::all_of(items, is_group)) return false;
  Wide number = 0;
  for (const std::string_view item : items) number = 1000 * number + require_wide(option, item);
  return number <= option.maximum || std::ranges::any_of(items, [](std::string_view item) {
           return item.starts_with('0');  // nobody writes a sweep as 2,048
         });
}

[[noreturn]] void refuse_ambiguous(const OptionFacts& option, std::string_view text) {
  std::string one(text);
  std::ranges::replace(one, ',', '_');
  std::string several;
  for (const std::string_view item : split(text, ',')) {
    several += fmt::format(" --{} {}", option.name, item);
  }
  refuse(option, fmt::format("'{}'", text),
         fmt::format("is ambiguous: write --{} {} for one number, or{} for a sweep", option.name,
                     one, several));
}

void append_range(const OptionFacts& option, std::string_view text, std::vector<Value>& values) {
  const std::vector<std::string_view> parts = split(text, ':');
  if (parts.size() > 3) refuse(option, text, "is no range; write FIRST:LAST:STEP or FIRST:LAST:x2");
  const std::string_view stride = parts.size() == 3 ? trim(parts[2]) : "1";
  const bool multiplies = stride.starts_with('x');
  const Wide first = require_wide(option, parts[0]);
  const Wide last = require_wide(option, parts[1]);
  const Wide step = require_wide(option, stride.substr(multiplies ? 1 : 0));
  if (last < first) refuse(option, text, "is empty: a range goes upward");
  if (multiplies && (step <= 1 || first <= 0)) {
    refuse(option, text, "never ends: it needs a start above 0 and a factor above 1");
  }
  if (step <= 0) refuse(option, text, "never ends: it needs a step above 0");

  const Wide steps = multiplies ? std::log(last / first) / std::log(step) : (last - first) / step;
  if (!(steps + static_cast<Wide>(values.size()) < most_cases)) {
    refuse(option, text, "has more than " + format_count(most_cases) + " values");
  }
  // Sums of 0.1 drift, and must not lose the last value by that.
  const Wide slack = option.type == OptionFacts::Type::real ? 1e-12L * (last - first) : 0;
  for (int i = 0; i <= steps + 1; ++i) {
    const Wide number = multiplies ? first * std::pow(step, i) : first + step * i;
    if (number <= last + slack) values.push_back(to_value(option, text, number));
  }
}

}  // namespace

Value conform(const OptionFacts& option, const Value& value) {
  using Type = OptionFacts::Type;
  if (option.type == Type::real && value.type() == Value::Type::real) {
    return to_value(option, value.text(), value.number());
  }
  if (option.type == Type::integer || option.type == Type::real) {
    return parse_number(option, value.text());
  }
  if (option.type == Type::choice) require_choice(option.name, value.text(), option.choices);
  if (option.type != Type::flag) return value.text();
  if (value != 0 && value != 1) refuse(option, value.text(), "is a flag, so give it true or false");
  return value.number() != 0;
}

Value parse_number(const OptionFacts& option, std::string_view text) {
  return to_value(option, text, require_wide(option, text));
}

std::vector<Value> parse_sweep(const OptionFacts& option, std::string_view text) {
  const std::vector<std::string_view> items = split(text, ',');
  if (option.scope != OptionFacts::Scope::launch && reads_as_one_number(option, items)) {
    refuse_ambiguous(option, text);
  }
  if (option.type == OptionFacts::Type::real && option.minimum > 0 && text.starts_with("0,")) {
    refuse(option, text, "is a list that starts with 0; write a fraction with a point");
  }
  std::vector<Value> values;
  for (const std::string_view item : items) {
    if (items.size() > 1 && trim(item).empty()) refuse(option, text, "has an empty item");
    if (item.find(':') == std::string_view::npos) {
      values.push_back(parse_number(option, item));
    } else {
      append_range(option, item, values);
    }
  }
  return values;
}

void require_choice(const std::string& option, const std::string& text,
                    const std::vector<std::string>& choices) {
  if (std::ranges::count(choices, text) > 0) return;
  // "gpu" is one letter from "cpu", and means the opposite.
  const std::string meant = option == "backend" && text == "gpu" ? "cuda" : text;
  throw InputError(fmt::format("--{} '{}' is not one of {}{}", option, text, list_of(choices, "or"),
                               suggestion(meant, choices)));
}

}  // namespace gpuhost
