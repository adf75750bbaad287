#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace gpuhost {

// A parameter's value: a whole number, a real number or text.
class Value {
 public:
  enum class Type { integer, real, text };

  Value() = default;
  Value(std::integral auto integer) : integer_(static_cast<std::int64_t>(integer)) {}
  Value(double real) : type_(Type::real), real_(real) {}
  Value(std::string text) : type_(Type::text), text_(std::move(text)) {}
  Value(const char* text) : Value(std::string(text)) {}

  Type type() const { return type_; }
  std::int64_t integer() const;  // throws unless it is one
  double number() const;         // of an integer or a real
  std::string text() const;      // of any type, as the user could type it

  // Numbers compare by value, so 2 equals 2.0.
  bool operator==(const Value& other) const;

 private:
  Type type_ = Type::integer;
  std::int64_t integer_ = 0;
  double real_ = 0;
  std::string text_;
};

// Named values, in the order of their declaration. Asking for an absent name throws.
class Parameters {
 public:
  using Entry = std::pair<std::string, Value>;

  Parameters() = default;
  Parameters(std::initializer_list<Entry> entries) : entries_(entries) {}

  bool has(std::string_view name) const;
  const Value& value(std::string_view name) const;

  std::size_t size(std::string_view name) const { return static_cast<std::size_t>(integer(name)); }
  std::int64_t integer(std::string_view name) const { return value(name).integer(); }
  double number(std::string_view name) const { return value(name).number(); }
  std::string text(std::string_view name) const { return value(name).text(); }
  bool flag(std::string_view name) const { return integer(name) != 0; }

  void set(std::string_view name, Value value);
  const std::vector<Entry>& entries() const { return entries_; }

  // "n=1024 cuda-block=256"
  std::string to_string() const;

  // The order of the entries does not matter.
  bool operator==(const Parameters& other) const;

 private:
  std::vector<Entry> entries_;
};

}  // namespace gpuhost
