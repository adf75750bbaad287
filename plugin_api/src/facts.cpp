#include "facts.hpp"

#include <gpuhost/error.hpp>

#include <algorithm>
#include <cctype>

namespace gpuhost::detail {

bool VariantFacts::takes(const std::string& launch_parameter) const {
  return takes_all || std::ranges::count(taken, launch_parameter) > 0;
}

const OptionFacts* PluginFacts::find_option(const std::string& wanted) const {
  const auto found = std::ranges::find(options, wanted, &OptionFacts::name);
  return found != options.end() ? &*found : nullptr;
}

bool PluginFacts::is_launch_parameter(const std::string& wanted) const {
  const OptionFacts* const option = find_option(wanted);
  return option != nullptr && option->scope == OptionFacts::Scope::launch;
}

const VariantFacts& PluginFacts::variant(const std::string& wanted) const {
  const auto found = std::ranges::find(variants, wanted, &VariantFacts::name);
  if (found != variants.end()) return *found;
  throw MachineError("this build of the plugin has no variant '" + wanted + "'; rebuild it");
}

bool is_macro_name(const std::string& name) {
  const auto is_letter = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
         std::ranges::all_of(name, is_letter);
}

}  // namespace gpuhost::detail
