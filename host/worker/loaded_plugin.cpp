#include "host/worker/loaded_plugin.hpp"

#include "host/model/option_rules.hpp"
#include "host/system/shared_library.hpp"

#include <fmt/core.h>
#include <algorithm>

namespace gpuhost {
namespace {

const detail::PluginEntry& load_entry(const std::string& library) {
  const void* const entry = load_symbol(library, "gpuhost_plugin");
  const std::uint32_t version = *static_cast<const std::uint32_t*>(entry);
  if (version != detail::api_version) {
    throw MachineError(
        fmt::format("{} was built for version {} of the plugin API, and this gpuhost has version "
                    "{}; rebuild it",
                    library, version, detail::api_version));
  }
  return *static_cast<const detail::PluginEntry*>(entry);
}

void require_known_names(const PluginFacts& plugin) {
  for (const VariantFacts& variant : plugin.variants) {
    for (const std::string& name : variant.taken) {
      if (plugin.is_launch_parameter(name)) continue;
      throw MachineError("the variant '" + variant.name + "' takes '" + name +
                         "', which is no launch parameter; declare it with .for_launch()");
    }
  }
  for (const OptionFacts& option : plugin.options) {
    for (const std::string& name : option.partners) {
      if (plugin.find_option(name) != nullptr) continue;
      throw MachineError("the option '" + option.name + "' goes together with '" + name +
                         "', which `describe` does not declare");
    }
  }
}

void conform_values(PluginFacts& plugin) {
  for (OptionFacts& option : plugin.options) {
    for (std::vector<Value>* values :
         {&option.defaults, &option.cpu_defaults, &option.tuning_values}) {
      for (Value& value : *values) value = conform(option, value);
    }
  }
  for (const std::vector<Parameters>* cases : {&plugin.check_cases, &plugin.grading_cases}) {
    for (const Parameters& preset : *cases) {
      for (const auto& [name, value] : preset.entries()) {
        const OptionFacts* const option = plugin.find_option(name);
        if (option == nullptr) throw MachineError("a case sets '" + name + "', which is no option");
        conform(*option, value);
      }
    }
  }
}

}  // namespace

LoadedPlugin::LoadedPlugin(const std::string& library)
    : entry_(load_entry(library)), facts_{.name = entry_.name} {
  Description description(facts_);
  try {
    call([&] { entry_.describe(description); });
    call([&] { complete_variants(facts_, entry_); });
    require_known_names(facts_);
    conform_values(facts_);
  } catch (const std::exception& error) {
    throw MachineError("cannot load the plugin '" + facts_.name + "': " + error.what());
  }
}

std::unique_ptr<Exercise> LoadedPlugin::create() const {
  std::unique_ptr<Exercise> exercise;
  call([&] { exercise.reset(entry_.create()); });
  return exercise;
}

void LoadedPlugin::call(const std::function<void()>& code) const {
  using Kind = detail::Thrown::Kind;
  try {
    code();
  } catch (...) {
    // The host's own exceptions pass through a plugin too, so both sides are asked.
    detail::Thrown thrown = entry_.identify_exception();
    if (thrown.kind == Kind::other) {
      const detail::Thrown ours = detail::identify_exception();
      if (ours.kind != Kind::other) thrown = ours;
    }
    if (thrown.kind == Kind::input) throw InputError(thrown.message);
    if (thrown.kind == Kind::machine) throw MachineError(thrown.message);
    throw PluginThrew(thrown);
  }
}

}  // namespace gpuhost
