#include "host/modules/tune/definitions.hpp"

#include "host/cli/sweeps.hpp"
#include "host/system/strings.hpp"

#include <gpuhost/error.hpp>
#include <gpuhost/text.hpp>

#include <fmt/core.h>
#include <algorithm>
#include <map>
#include <set>

namespace gpuhost::tune {
namespace {

using Type = OptionFacts::Type;

// A comma between brackets belongs to its item, as in pair<int,float>.
Arguments items_of(std::string_view text) {
  Arguments items{""};
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const bool is_shift = c == '<' && (text.substr(i, 2) == "<<" || items.back().ends_with('<'));
    depth += static_cast<int>(contains("([{<", {&c, 1}) && !is_shift);
    depth -= static_cast<int>(depth > 0 && contains(")]}>", {&c, 1}));
    if (c == ',' && depth == 0) {
      items.emplace_back();
    } else {
      items.back() += c;
    }
  }
  for (std::string& item : items) item = std::string(trim(item));
  return items;
}

// As against a word, which goes to the compiler as it is: float4, 0.5f, 0x10 or std::size_t.
bool is_numeric(const std::string& item) {
  const std::size_t start = item.find_first_not_of("+-.");
  if (start == std::string::npos || !is_digit(item[start])) return false;
  try {
    read_number({}, item.substr(0, item.find(':')));
    return true;
  } catch (const InputError&) {
    return false;
  }
}

Type type_of(const Arguments& items) {
  if (!std::ranges::all_of(items, is_numeric)) return Type::text;
  const auto is_real = [](const std::string& item) {
    return contains(item, ".") || contains(lower_case(item), "e-") || contains(item, "^-");
  };
  return std::ranges::any_of(items, is_real) ? Type::real : Type::integer;
}

std::vector<Value> values_of(OptionFacts macro, const Arguments& items) {
  macro.name = "define " + macro.name;  // which is how messages name it
  std::vector<Value> values;
  std::set<std::string> seen;
  for (const std::string& item : items) {
    if (item.empty()) refuse(macro, "has", "an empty value");
    if (const std::size_t equals = item.find('='); equals != std::string::npos &&
                                                   detail::is_macro_name(item.substr(0, equals)) &&
                                                   item.substr(equals, 2) != "==") {
      refuse(macro, item, "looks like another macro; give each its own --define");
    }
    if (is_numeric(item) && item.size() > 1 && item[0] == '0' && is_digit(item[1])) {
      refuse(macro, item, "starts with 0, which C++ reads as octal; write 1024, and not 1,024");
    }
    if (item.find_first_of("\n\r") != std::string::npos || item.ends_with('\\') ||
        contains(item, "/*")) {
      refuse(macro, "has", "a value that does not fit on one line of a #define");
    }
    const bool is_word = macro.type == Type::text && !(is_numeric(item) && contains(item, ":"));
    OptionFacts numeric = macro;
    if (macro.type == Type::text) numeric.type = type_of({item});
    for (const Value& value : is_word ? std::vector<Value>{item} : parse_sweep(numeric, item)) {
      if (!seen.insert(value.text()).second) continue;
      values.push_back(macro.type == Type::text ? macro_text(value) : value);
    }
    if (values.size() > most_cases) {
      refuse(macro, "has", "more than " + format_count(most_cases) + " values");
    }
  }
  return values;
}

Definition definition_of(const std::string& name, const Arguments& items,
                         const PluginFacts& facts) {
  const OptionFacts* const declared = facts.find_option(name);
  if (declared != nullptr && !declared->is_macro) {
    throw InputError(
        fmt::format("--define {0}: that is an option, not a macro; write --{0}", name));
  }
  if (declared != nullptr) {
    return {*declared, true, items.empty() ? declared->tuning_values : values_of(*declared, items)};
  }
  if (items.empty()) {
    throw InputError(fmt::format("--define {0} has no value; write {0}=1, or {0}=16,32,64", name));
  }
  const OptionFacts macro{
      .name = name, .type = type_of(items), .scope = OptionFacts::Scope::launch, .is_macro = true};
  return {macro, false, values_of(macro, items)};
}

}  // namespace

std::vector<Definition> read_definitions(const Arguments& texts, const PluginFacts& facts) {
  Arguments names;
  std::map<std::string, Arguments> items;
  for (const std::string_view text : texts) {
    const std::size_t equals = text.find('=');
    const std::string name(trim(text.substr(0, equals)));
    if (!detail::is_macro_name(name) && facts.find_option(name) == nullptr) {
      throw InputError(fmt::format(
          "--define '{}' does not start with a macro's name; write it like TILE=16,32", text));
    }
    if (!items.contains(name)) names.push_back(name);
    Arguments& own = items[name];
    if (equals == std::string_view::npos) continue;
    for (std::string& item : items_of(text.substr(equals + 1))) own.push_back(std::move(item));
  }
  std::vector<Definition> definitions;
  definitions.reserve(names.size());
  for (const std::string& name : names) {
    definitions.push_back(definition_of(name, items[name], facts));
  }
  return definitions;
}

// Without its point, 2.0 would make an integer of the macro.
std::string macro_text(const Value& value) {
  const std::string text = value.text();
  const bool looks_whole = text.find_first_of(".e") == std::string::npos;
  return value.type() == Value::Type::real && looks_whole ? text + ".0" : text;
}

}  // namespace gpuhost::tune
