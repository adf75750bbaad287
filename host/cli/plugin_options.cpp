#include "host/cli/plugin_options.hpp"

#include "host/cli/run_options.hpp"
#include "host/cli/standard_output.hpp"
#include "host/cli/sweeps.hpp"

#include <gpuhost/error.hpp>
#include <gpuhost/text.hpp>

#include <fmt/core.h>
#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

namespace gpuhost {
namespace {

using Type = OptionFacts::Type;

bool sweeps(const OptionFacts& option) {
  return option.scope != OptionFacts::Scope::setting &&
         (option.type == Type::integer || option.type == Type::real || option.type == Type::choice);
}

std::string value_name(const OptionFacts& option) {
  constexpr std::array names{"N", "X", "NAME", "TEXT", "FILE", "FILE", ""};
  return names.at(static_cast<std::size_t>(option.type));
}

std::string help_of(const OptionFacts& option) {
  std::string help = option.help.empty() ? option.name : option.help;
  if (option.type == Type::choice) help += ": " + list_of(option.choices, "or");
  if (option.is_macro) {
    Arguments values;
    for (const Value& value : option.tuning_values) values.push_back(value.text());
    help += ": " + list_of(values, "or");
  }
  if (!option.default_text.empty()) return help + " (default: " + option.default_text + ")";
  if (option.defaults.empty() || option.type == Type::flag) return help;
  const std::string standard = option.defaults.front().text();
  if (standard.empty()) return help;
  return fmt::format(
      "{} (default: {}{})", help, standard,
      option.cpu_defaults.empty() ? "" : "; on the CPU " + option.cpu_defaults.front().text());
}

// An input is read to plan, and again by each worker; a pipe would be empty the second time.
void refuse_pipe(const OptionFacts& option, const std::string& path) {
  std::error_code ignored;
  if (path != "-" && path != "/dev/stdin" && !std::filesystem::is_fifo(path, ignored)) return;
  refuse(option, path,
         "can be read only once, and an input is read again; save it to a file first");
}

std::vector<Value> read_values(const OptionFacts& option, const Arguments& texts) {
  if (option.type == Type::flag) return {1};
  std::vector<Value> values;
  for (const std::string& text : texts) {
    if (option.type == Type::choice) {
      for (const std::string_view item : split(text, ',')) {
        values.emplace_back(std::string(trim(item)));
        require_choice(option.name, values.back().text(), option.choices);
      }
    } else if (option.type == Type::output_file) {
      values.emplace_back(output_path(text));
    } else if (option.type == Type::text || option.type == Type::input_file) {
      if (option.type == Type::input_file) refuse_pipe(option, text);
      values.emplace_back(text);
    } else {
      for (Value& value : parse_sweep(option, text)) values.push_back(std::move(value));
    }
  }
  if (sweeps(option)) return values;
  if (std::ranges::count(values, values.front()) < std::ssize(values)) {
    throw InputError("--" + option.name + " takes one value, not a sweep");
  }
  return {values.front()};
}

}  // namespace

PluginOptions::PluginOptions(PluginFacts plugin) : plugin_(std::move(plugin)) {
  OptionSet reserved;
  add_selection_options(reserved);
  add_general_options(reserved);
  std::set<std::string> names;
  for (const OptionSpec& option : reserved.all()) names.insert(option.name);
  std::set<char> letters{'h'};
  const auto claim = [&](const std::string& name, char letter) {
    const bool is_name_free = names.insert(name).second;
    if (is_name_free && (letter == 0 || letters.insert(letter).second)) return;
    throw MachineError(fmt::format(
        "cannot load the plugin '{}': the option {} is taken; give it another name in `describe`",
        plugin_.name, is_name_free ? std::string{'-', letter} : "--" + name));
  };
  for (const OptionFacts& option : plugin_.options) claim(option.name, option.letter);
  if (!plugin_.variant_option.empty()) {
    claim(plugin_.variant_option, plugin_.variant_letter);
  }
}

OptionSet PluginOptions::option_set() const {
  std::vector<OptionSpec> specs;
  specs.reserve(plugin_.options.size());
  for (const OptionFacts& facts : plugin_.options) {
    if (facts.is_macro) continue;
    specs.push_back({facts.name, value_name(facts), help_of(facts), sweeps(facts), facts.letter});
  }
  // It is declared first, but is the least telling; and some exercises have no use for it.
  const bool takes_block = std::ranges::any_of(
      plugin_.variants, [](const VariantFacts& variant) { return variant.takes("cuda-block"); });
  if (!takes_block) specs.front().help.clear();
  std::rotate(specs.begin(), specs.begin() + 1, specs.end());
  if (!plugin_.variant_option.empty()) {
    specs.push_back(
        {plugin_.variant_option, "A,B", "the same as --variant", true, plugin_.variant_letter});
  }
  return OptionSet().add("Options of " + plugin_.name, specs);
}

std::string PluginOptions::introduction() const {
  std::string text = "Usage: gpuhost --plugin " + plugin_.name;
  for (const OptionFacts& option : plugin_.options) {
    if (option.positional) text += " [" + option.name + "]";
  }
  text += " [options]\n\n";
  if (!plugin_.summary.empty()) text += plugin_.summary + "\n\n";
  text += "Variants:\n";
  for (const VariantFacts& variant : plugin_.variants) {
    const std::string line = fmt::format("{:<17} {}", variant.name, variant.help);
    text += fmt::format("  {}\n", trim(line));
  }
  const char* heading = "\nMacros, which --define sets and --search tries with these values:\n";
  for (const OptionFacts& option : plugin_.options) {
    if (!option.is_macro) continue;
    text +=
        fmt::format("{}  {:<17} {}\n", std::exchange(heading, ""), option.name, help_of(option));
  }
  return text;
}

void PluginOptions::name_operands(GivenOptions& given) const {
  for (const OptionFacts& facts : plugin_.options) {
    if (!facts.positional || given.has(facts.name) || given.operands.empty()) continue;
    given.named[facts.name] = {given.operands.front()};
    given.operands.erase(given.operands.begin());
  }
  refuse_operands(given);
}

void PluginOptions::require_partners(const GivenOptions& given) const {
  for (const OptionFacts& option : plugin_.options) {
    for (const std::string& partner : option.partners) {
      if (given.has(option.name) == given.has(partner)) continue;
      throw InputError(fmt::format("--{} is missing; give both --{} and --{}, or neither",
                                   given.has(partner) ? option.name : partner, option.name,
                                   partner));
    }
  }
}

std::vector<std::string> PluginOptions::take_variants(GivenOptions& given) const {
  std::vector<std::string> known;
  known.reserve(plugin_.variants.size());
  for (const VariantFacts& variant : plugin_.variants) known.push_back(variant.name);
  std::vector<std::string> chosen;
  for (const std::string& option : {std::string("variant"), plugin_.variant_option}) {
    if (!given.has(option)) continue;
    const OptionFacts facts{.name = option, .type = Type::choice, .choices = known};
    for (const Value& name : read_values(facts, given.all(option))) chosen.push_back(name.text());
    given.named.erase(option);
  }
  return chosen;
}

PlanRequest PluginOptions::take_request(GivenOptions& given) const {
  name_operands(given);
  require_partners(given);
  PlanRequest request;
  for (const OptionFacts& facts : plugin_.options) {
    if (facts.is_macro || !given.has(facts.name)) continue;
    request.given[facts.name] = read_values(facts, given.all(facts.name));
    given.named.erase(facts.name);
  }
  take_host_spellings(given);
  request.variants = take_variants(given);
  return request;
}

}  // namespace gpuhost
