#include <gpuhost/description.hpp>

#include "facts.hpp"

#include <gpuhost/error.hpp>

#include <algorithm>
#include <cctype>

namespace gpuhost {
namespace {

// A name has to survive a command line, a comma-separated list and a table's heading.
void require_plain_name(const std::string& what, const std::string& name) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
  };
  if (name.empty() || name[0] == '-' || !std::ranges::all_of(name, is_plain)) {
    throw MachineError("`describe` names " + what + " '" + name +
                       "'; use letters, digits, '-', '_' and '.', and no leading dash");
  }
}

}  // namespace

Description::Description(PluginFacts& facts) : facts_(facts) {
  size("cuda-block", 256, "threads in a block").for_launch();
}

void Description::summary(std::string text) { facts_.summary = std::move(text); }

Option Description::add(OptionFacts option) {
  require_plain_name("an option", option.name);
  if (facts_.find_option(option.name) != nullptr) {
    throw MachineError(
        "the option '" + option.name + "' is declared twice; " +
        (option.name == "cuda-block"
             ? "every exercise has it already, so write `d.cuda_block(256)` to set its default"
             : "keep one declaration in `describe`, or give the other a name of its own"));
  }
  return Option(facts_.options.emplace_back(std::move(option)));
}

Option Description::size(std::string name, std::int64_t by_default, std::string help) {
  return integer(std::move(name), by_default, std::move(help)).at_least(1);
}

Option Description::integer(std::string name, std::int64_t by_default, std::string help) {
  return add({.name = std::move(name), .help = std::move(help), .defaults = {by_default}});
}

Option Description::number(std::string name, double by_default, std::string help) {
  return add({.name = std::move(name),
              .help = std::move(help),
              .type = OptionFacts::Type::real,
              .defaults = {by_default}});
}

Option Description::choice(std::string name, std::vector<std::string> choices, std::string help) {
  if (choices.empty()) throw MachineError("the option '" + name + "' needs at least one choice");
  const Value first = choices.front();
  return add({.name = std::move(name),
              .help = std::move(help),
              .type = OptionFacts::Type::choice,
              .defaults = {first},
              .choices = std::move(choices)});
}

Option Description::text(std::string name, std::string by_default, std::string help) {
  return add({.name = std::move(name),
              .help = std::move(help),
              .type = OptionFacts::Type::text,
              .defaults = {std::move(by_default)}});
}

Option Description::input_file(std::string name, std::string help) {
  return add(
      {.name = std::move(name), .help = std::move(help), .type = OptionFacts::Type::input_file});
}

Option Description::output_file(std::string name, std::string help) {
  return add({.name = std::move(name),
              .help = std::move(help),
              .type = OptionFacts::Type::output_file})
      .as_setting();
}

Option Description::flag(std::string name, std::string help) {
  return add({.name = std::move(name),
              .help = std::move(help),
              .type = OptionFacts::Type::flag,
              .defaults = {0}});
}

Option Description::cuda_block(std::int64_t by_default) {
  facts_.options.front().defaults = {by_default};
  return Option(facts_.options.front());
}

Option Description::define(std::string name, Value by_default, std::vector<Value> values,
                           std::string help) {
  if (!detail::is_macro_name(name)) {
    throw MachineError("`describe` names a macro '" + name + "'; use letters, digits and '_'");
  }
  if (std::ranges::count(values, by_default) == 0) values.insert(values.begin(), by_default);
  const auto any_is = [&](Value::Type type) {
    return std::ranges::count(values, type, &Value::type) > 0;
  };
  return add({.name = std::move(name),
              .help = std::move(help),
              .type = any_is(Value::Type::text)   ? OptionFacts::Type::text
                      : any_is(Value::Type::real) ? OptionFacts::Type::real
                                                  : OptionFacts::Type::integer,
              .scope = OptionFacts::Scope::launch,
              .defaults = {std::move(by_default)},
              .is_macro = true,
              .tuning_values = values});
}

Variant Description::variant(std::string name, std::string help) {
  require_plain_name("a variant", name);
  if (std::ranges::count(facts_.variants, name, &VariantFacts::name) > 0) {
    throw MachineError("the variant '" + name + "' is declared twice; give each a name of its own");
  }
  return Variant(facts_.variants.emplace_back(VariantFacts{std::move(name), std::move(help)}));
}

void Description::needs_memory(Variant::MemoryEstimate estimate) { facts_.memory = {estimate}; }

void Description::needs_memory(MemoryNeed each, std::vector<std::string> parameters) {
  facts_.memory = {.each = each, .parameters = std::move(parameters)};
}

void Description::variant_option(std::string name, char letter) {
  require_plain_name("an option", name);
  facts_.variant_option = std::move(name);
  facts_.variant_letter = letter;
}

void Description::check_case(Parameters values) { facts_.check_cases.push_back(std::move(values)); }

void Description::grading_case(Parameters values) {
  facts_.grading_cases.push_back(std::move(values));
}

void Description::require_kernels() { facts_.requires_kernels = true; }

}  // namespace gpuhost
