#include <gpuhost/parameters.hpp>

#include <gpuhost/text.hpp>

#include <fmt/core.h>
#include <algorithm>
#include <stdexcept>

namespace gpuhost {

std::int64_t Value::integer() const {
  if (type_ != Type::integer) throw std::logic_error("'" + text() + "' is not a whole number");
  return integer_;
}

double Value::number() const {
  if (type_ == Type::text) throw std::logic_error("'" + text_ + "' is text, not a number");
  return type_ == Type::real ? real_ : static_cast<double>(integer_);
}

std::string Value::text() const {
  if (type_ == Type::text) return text_;
  return type_ == Type::real ? fmt::format("{}", real_) : std::to_string(integer_);
}

bool Value::operator==(const Value& other) const {
  if (type_ == Type::text || other.type_ == Type::text) {
    return type_ == other.type_ && text_ == other.text_;
  }
  if (type_ == Type::integer && other.type_ == Type::integer) return integer_ == other.integer_;
  return number() == other.number();
}

bool Parameters::has(std::string_view name) const {
  return std::ranges::find(entries_, name, &Entry::first) != entries_.end();
}

const Value& Parameters::value(std::string_view name) const {
  const auto found = std::ranges::find(entries_, name, &Entry::first);
  if (found != entries_.end()) return found->second;
  std::vector<std::string> names;
  names.reserve(entries_.size());
  for (const Entry& entry : entries_) names.push_back("'" + entry.first + "'");
  throw std::logic_error(
      fmt::format("no parameter '{}' here, {}; declare it in `describe`, or ask `has` first", name,
                  names.empty() ? "nor any other" : "only " + list_of(names)));
}

void Parameters::set(std::string_view name, Value value) {
  const auto found = std::ranges::find(entries_, name, &Entry::first);
  if (found != entries_.end()) {
    found->second = std::move(value);
  } else {
    entries_.emplace_back(name, std::move(value));
  }
}

std::string Parameters::to_string() const {
  std::vector<std::string> parts;
  parts.reserve(entries_.size());
  for (const auto& [name, held] : entries_) parts.push_back(name + "=" + held.text());
  return join(parts, " ");
}

bool Parameters::operator==(const Parameters& other) const {
  return std::ranges::is_permutation(entries_, other.entries_);
}

}  // namespace gpuhost
