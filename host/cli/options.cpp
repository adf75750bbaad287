#include "host/cli/options.hpp"

#include "host/cli/standard_output.hpp"
#include "host/model/option_rules.hpp"
#include "host/system/console.hpp"
#include "host/system/suggest.hpp"

#include <gpuhost/error.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <sstream>

namespace gpuhost {
namespace {

namespace po = boost::program_options;

// Values stay text, to be read where the option's type and limits are known.
class TextValue : public po::untyped_value {
 public:
  explicit TextValue(const std::string& name) : po::untyped_value(name.empty()), name_(name) {}
  std::string name() const override { return name_; }

 private:
  std::string name_;
};

void declare(po::options_description& description, const OptionSpec& option) {
  const std::string names = option.letter != 0 ? option.name + "," + option.letter : option.name;
  description.add_options()(names.c_str(), new TextValue(option.value), option.help.c_str());
}

[[noreturn]] void refuse_unknown(const std::string& token, const std::vector<OptionSpec>& known) {
  const std::string typed = token.substr(0, token.find('='));
  Arguments names;
  for (const OptionSpec& option : known) {
    if (!option.help.empty()) names.push_back(option.name);
  }
  const std::string name = typed.substr(std::min(typed.find_first_not_of('-'), typed.size()));
  const std::string near_miss = suggestion(name, names, "--");
  const bool is_macro = typed.find_first_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ") == 2 && name.size() > 1 &&
                        std::ranges::count(names, "define") > 0;
  throw InputError("no option '" + typed + "'" +
                   (is_macro ? " (to set a macro, write --define " + name + "=VALUE)" : "") +
                   (near_miss.empty() ? "; --help shows them all" : near_miss));
}

std::vector<po::option> tokenise(const std::vector<OptionSpec>& options,
                                 const Arguments& arguments) {
  po::options_description description;
  for (const OptionSpec& option : options) declare(description, option);
  // "-5" is a number, not an option.
  const auto negative_operand = [](Arguments& rest) {
    std::vector<po::option> found;
    if (rest[0].size() > 1 && rest[0][0] == '-' && rest[0].find_first_of("0123456789.") == 1) {
      found.emplace_back("", Arguments{rest[0]}).original_tokens = {rest[0]};
      rest.erase(rest.begin());
    }
    return found;
  };
  try {
    return po::command_line_parser(arguments)
        .options(description)
        .style(po::command_line_style::unix_style & ~po::command_line_style::allow_guessing)
        .extra_style_parser(negative_operand)
        .allow_unregistered()
        .run()
        .options;
  } catch (const po::error& error) {
    throw InputError(error.what());
  }
}

}  // namespace

std::string GivenOptions::text(const std::string& name, const std::string& otherwise) const {
  return has(name) && !named.at(name).empty() ? named.at(name).back() : otherwise;
}

Arguments GivenOptions::all(const std::string& name) const {
  return has(name) ? named.at(name) : Arguments{};
}

std::string GivenOptions::choice(const std::string& name, const Arguments& choices) const {
  std::string chosen = text(name, choices.front());
  require_choice(name, chosen, choices);
  return chosen;
}

std::optional<std::int64_t> GivenOptions::integer(const std::string& name, std::int64_t minimum,
                                                  std::int64_t maximum) const {
  if (!has(name)) return std::nullopt;
  const OptionFacts option{.name = name,
                           .minimum = static_cast<double>(minimum),
                           .maximum = static_cast<double>(maximum)};
  return parse_number(option, text(name)).integer();
}

std::optional<double> GivenOptions::number(const std::string& name, double minimum,
                                           double maximum) const {
  if (!has(name)) return std::nullopt;
  const OptionFacts option{
      .name = name, .type = OptionFacts::Type::real, .minimum = minimum, .maximum = maximum};
  return parse_number(option, text(name)).number();
}

OptionSet& OptionSet::add(const std::string& title, const std::vector<OptionSpec>& options) {
  auto group = std::ranges::find(groups_, title, &decltype(groups_)::value_type::first);
  if (group == groups_.end()) group = groups_.insert(group, {title, {}});
  for (OptionSpec option : options) {
    const std::vector<OptionSpec> taken = all();
    if (std::ranges::count(taken, option.name, &OptionSpec::name) > 0) continue;
    if (std::ranges::count(taken, option.letter, &OptionSpec::letter) > 0) option.letter = 0;
    group->second.push_back(option);
  }
  return *this;
}

GivenOptions OptionSet::parse(const Arguments& arguments) const {
  const std::vector<OptionSpec> known = all();
  GivenOptions given;
  for (const po::option& token : tokenise(known, arguments)) {
    if (token.unregistered) refuse_unknown(token.original_tokens.front(), known);
    if (token.string_key.empty()) {
      given.operands.push_back(token.value.front());
      continue;
    }
    const OptionSpec& option = *std::ranges::find(known, token.string_key, &OptionSpec::name);
    Arguments& values = given.named[option.name];
    for (const std::string& value : token.value) {
      if (token.original_tokens.size() > 1 && value.starts_with("--")) {
        throw InputError("--" + option.name + " needs a value, and '" + value + "' is an option");
      }
      if (!option.repeats && !values.empty() && values.back() != value) {
        throw InputError("--" + option.name + " is given twice, as '" + values.back() + "' and '" +
                         value + "'; it takes one value");
      }
      values.push_back(value);
    }
  }
  return given;
}

GivenOptions OptionSet::parse_known(const Arguments& arguments) const {
  GivenOptions given;
  for (const po::option& token : tokenise(all(), arguments)) {
    if (token.unregistered || token.string_key.empty()) continue;
    Arguments& values = given.named[token.string_key];
    values.insert(values.end(), token.value.begin(), token.value.end());
  }
  return given;
}

std::string OptionSet::help() const {
  constexpr unsigned columns = 100;
  po::options_description whole(columns);
  for (const auto& [title, options] : groups_) {
    po::options_description group(title, columns);
    for (const OptionSpec& option : options) {
      if (!option.help.empty()) declare(group, option);
    }
    if (!group.options().empty()) whole.add(group);
  }
  std::ostringstream text;
  text << whole;
  return text.str();
}

std::vector<OptionSpec> OptionSet::all() const {
  std::vector<OptionSpec> options;
  for (const auto& [title, group] : groups_) {
    options.insert(options.end(), group.begin(), group.end());
  }
  return options;
}

void refuse_operands(const GivenOptions& given) {
  if (given.operands.empty()) return;
  throw InputError("unexpected argument '" + given.operands.front() + "'; see --help");
}

void add_general_options(OptionSet& options) {
  options.add("General", {{.name = "help", .help = "show this help", .letter = 'h'},
                          {"quiet", "", "leave out progress and remarks"},
                          {"verbose", "", "show every step and every detail"}});
}

void apply_general_options(const GivenOptions& given) {
  if (given.has("quiet") && given.has("verbose")) {
    throw InputError("--quiet and --verbose exclude each other");
  }
  if (given.has("quiet")) console::set_verbosity(console::Verbosity::quiet);
  if (given.has("verbose")) console::set_verbosity(console::Verbosity::verbose);
}

std::optional<GivenOptions> parse_command(OptionSet options, const Arguments& arguments,
                                          const std::string& usage) {
  add_general_options(options);
  GivenOptions given = options.parse(arguments);
  if (given.has("help")) {
    print(std::string(trim(usage)) + "\n" + options.help());
    return std::nullopt;
  }
  apply_general_options(given);
  return given;
}

}  // namespace gpuhost
