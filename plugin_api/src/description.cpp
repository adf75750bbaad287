#include <gpuhost/description.hpp>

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

template <class Declarations>
bool is_declared(const Declarations& declarations, const std::string& name) {
  return std::ranges::any_of(declarations, [&](const auto& d) { return d.facts().name == name; });
}

}  // namespace

Description::Description() { size("cuda-block", 256, "threads in a block").for_launch(); }

void Description::summary(std::string text) { facts_.summary = std::move(text); }

Option& Description::add(Option::Facts facts) {
  require_plain_name("an option", facts.name);
  if (is_declared(facts_.options, facts.name)) {
    throw MachineError(
        "the option '" + facts.name + "' is declared twice; " +
        (facts.name == "cuda-block"
             ? "every exercise has it already, so write `d.cuda_block(256)` to set its default"
             : "keep one declaration in `describe`, or give the other a name of its own"));
  }
  return facts_.options.emplace_back(std::move(facts));
}

Option& Description::size(std::string name, std::int64_t by_default, std::string help) {
  return integer(std::move(name), by_default, std::move(help)).at_least(1);
}

Option& Description::integer(std::string name, std::int64_t by_default, std::string help) {
  return add({.name = std::move(name), .help = std::move(help), .defaults = {by_default}});
}

Option& Description::number(std::string name, double by_default, std::string help) {
  return add({.name = std::move(name),
              .help = std::move(help),
              .type = Option::Type::real,
              .defaults = {by_default}});
}

Option& Description::choice(std::string name, std::vector<std::string> choices, std::string help) {
  if (choices.empty()) throw MachineError("the option '" + name + "' needs at least one choice");
  const Value first = choices.front();
  return add({.name = std::move(name),
              .help = std::move(help),
              .type = Option::Type::choice,
              .defaults = {first},
              .choices = std::move(choices)});
}

Option& Description::text(std::string name, std::string by_default, std::string help) {
  return add({.name = std::move(name),
              .help = std::move(help),
              .type = Option::Type::text,
              .defaults = {std::move(by_default)}});
}

Option& Description::file(std::string name, std::string help) {
  return add({.name = std::move(name), .help = std::move(help), .type = Option::Type::file});
}

Option& Description::flag(std::string name, std::string help) {
  return add({.name = std::move(name),
              .help = std::move(help),
              .type = Option::Type::flag,
              .defaults = {0}});
}

Option& Description::cuda_block(std::int64_t by_default) {
  Option& option = facts_.options.front();
  Option::Facts changed = option.facts();
  changed.defaults = {by_default};
  return option = Option(std::move(changed));
}

Variant& Description::variant(std::string name, std::string help) {
  require_plain_name("a variant", name);
  if (is_declared(facts_.variants, name)) {
    throw MachineError("the variant '" + name + "' is declared twice; give each a name of its own");
  }
  return facts_.variants.emplace_back(Variant::Facts{std::move(name), std::move(help)});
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

}  // namespace gpuhost
