#include "host/modules/teach/marks/rubric.hpp"

#include "host/cli/options.hpp"
#include "host/modules/report/content/plain_text.hpp"
#include "host/system/strings.hpp"
#include "host/system/suggest.hpp"

#include <fmt/core.h>
#include <boost/property_tree/ini_parser.hpp>
#include <gpuhost/error.hpp>
#include <gpuhost/files.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <charconv>
#include <sstream>

namespace gpuhost {
namespace {

using Tree = boost::property_tree::ptree;

constexpr std::size_t largest_rubric = 64 << 10;
constexpr double most_points = 1e6;

const std::map<std::string, double Points::*> keys{
    {"result", &Points::result},         {"check", &Points::check},
    {"techniques", &Points::techniques}, {"speed", &Points::speed},
    {"full-speed", &Points::full_speed}, {"zero-speed", &Points::zero_speed}};

Tree read_tree(const std::string& path) {
  // Text that is pasted from a web page has no-break spaces.
  std::istringstream text(replace_all(read_text_file(path, largest_rubric), "\u00a0", " "));
  Tree tree;
  try {
    boost::property_tree::read_ini(text, tree);
  } catch (const boost::property_tree::ini_parser_error& error) {
    throw InputError(
        fmt::format("{}:{}: {}; a rubric has lines such as `speed = 5` and `[VARIANT]`", path,
                    error.line(), error.message()));
  }
  if (tree.empty()) throw InputError(path + " sets nothing; write lines such as `speed = 5`");
  return tree;
}

double number_in(const std::string& text, const std::string& place) {
  const std::string_view digits = trim(std::string_view(text).substr(0, text.find_first_of("#;")));
  double value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
  if (error != std::errc() || end != digits.end() || !(value >= 0 && value <= most_points)) {
    throw InputError(fmt::format("{} is '{}'; write a number from 0 to {}, such as 2.5", place,
                                 one_line(digits), format_count(most_points)));
  }
  return value;
}

[[noreturn]] void refuse_name(const std::string& place, const std::string& what,
                              const std::string& name, const Arguments& known) {
  const std::string guess = suggestion(name, known);
  throw InputError(place + ": there is no " + what + " '" + one_line(name) + "'" +
                   (guess.empty() ? "; use " + list_of(known, "or") : guess));
}

Arguments teaching_variants_of(const PluginFacts& plugin) {
  Arguments names;
  for (const VariantFacts& variant : plugin.variants) {
    if (variant.kind == VariantKind::teaching) names.push_back(variant.name);
  }
  return names;
}

// A number may be written as on the command line: 2^20 or 1048576.
bool is_written_as(const Value& value, const std::string& text) {
  if (value.type() == Value::Type::text) return value.text() == text;
  try {
    return GivenOptions{{{"value", {text}}}}.number("value", -1e300, 1e300) == value.number();
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

void Rubric::read(const std::string& path, const PluginFacts& plugin) {
  first_weight_of_last_file_ = weights_.size();
  const Arguments variants = teaching_variants_of(plugin);
  for (const auto& [name, entry] : read_tree(path)) {
    const std::string place = path + ": [" + one_line(name) + "]";
    const bool is_case = lower_case(name).starts_with("case ");
    if (entry.empty()) {
      add_setting("", name, entry.data(), path);
    } else if (!is_case && std::ranges::count(variants, name) == 0) {
      refuse_name(path, "teaching variant", name, variants);
    }
    for (const auto& [key, value] : entry) {
      if (!is_case) {
        add_setting(name, key, value.data(), place);
      } else if (lower_case(key) == "weight") {
        add_weight(name, number_in(value.data(), place + ": weight"), place, plugin);
      } else {
        refuse_name(place, "setting", key, {"weight"});
      }
    }
  }
  for (const std::string& variant : variants) {
    const Points points = points_of(variant);
    if (points.full_speed < points.zero_speed) continue;
    throw InputError(fmt::format("{}: for {}, full-speed ({}) must be less than zero-speed ({})",
                                 path, variant, points.full_speed, points.zero_speed));
  }
}

void Rubric::add_setting(const std::string& variant, const std::string& key,
                         const std::string& text, const std::string& place) {
  const auto found = keys.find(lower_case(key));
  if (found == keys.end()) {
    Arguments known;
    for (const auto& one : keys) known.push_back(one.first);
    refuse_name(place, "setting", key, known);
  }
  settings_.push_back({variant, found->second, number_in(text, place + ": " + key)});
}

void Rubric::add_weight(const std::string& heading, double value, const std::string& place,
                        const PluginFacts& plugin) {
  Arguments known{"variant"};
  for (const OptionFacts& option : plugin.options) known.push_back(option.name);
  Weight weight{.place = place, .value = value};
  std::istringstream words(heading.substr(heading.find(' ')));
  for (std::string word; words >> word;) {
    const std::vector<std::string_view> sides = split(word, '=');
    if (sides.size() != 2 || sides[0].empty() || sides[1].empty()) {
      throw InputError(place +
                       ": name a case as in [case n=1 cuda-block=32], with no spaces at '='");
    }
    const std::string name(sides[0]);
    if (std::ranges::count(known, name) == 0) refuse_name(place, "parameter", name, known);
    weight.parameters[name] = sides[1];
  }
  weights_.push_back(weight);
}

bool Rubric::Weight::fits(const CaseResult& result) const {
  Parameters all = result.parameters();
  if (!all.has("variant")) all.set("variant", result.variant);
  return std::ranges::all_of(parameters, [&](const auto& wanted) {
    return std::ranges::any_of(all.entries(), [&](const auto& own) {
      return own.first == wanted.first && is_written_as(own.second, wanted.second);
    });
  });
}

void Rubric::require_cases_among(const std::vector<CaseResult>& cases) const {
  for (std::size_t i = first_weight_of_last_file_; i < weights_.size(); ++i) {
    Arguments known;
    bool is_among = false;
    for (const CaseResult& result : cases) {
      is_among = is_among || weights_[i].fits(result);
      const std::string name = "'" + result.parameters().to_string() + "'";
      if (std::ranges::count(known, name) == 0) known.push_back(name);
    }
    if (is_among) continue;
    throw InputError(weights_[i].place + " fits no grading case; they are " + some_of(known, 12));
  }
}

Points Rubric::points_of(const std::string& variant) const {
  Points points;
  for (const Setting& setting : settings_) {
    if (setting.variant.empty() || setting.variant == variant) {
      points.*setting.member = setting.value;
    }
  }
  return points;
}

double Rubric::weight_of(const CaseResult& result) const {
  double value = 1;
  for (const Weight& weight : weights_) {
    if (weight.fits(result)) value = weight.value;
  }
  return value;
}

}  // namespace gpuhost
