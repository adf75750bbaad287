#include "host/stages/loaded_plugin.hpp"

#include "host/common/module.hpp"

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

void require_launch_parameters(const Description::Facts& description) {
  for (const Variant& variant : description.variants) {
    for (const std::string& name : variant.facts().takes) {
      const bool is_known = std::ranges::any_of(description.options, [&](const Option& option) {
        return option.facts().name == name && option.facts().scope == Option::Scope::launch;
      });
      if (is_known) continue;
      throw MachineError("the variant '" + variant.facts().name + "' takes '" + name +
                         "', which is no launch parameter; declare it with .for_launch()");
    }
  }
}

}  // namespace

LoadedPlugin::LoadedPlugin(const std::string& library) : entry_(load_entry(library)) {
  try {
    call([&] { entry_.describe(description_); });
    require_launch_parameters(description());
  } catch (const std::exception& error) {
    throw MachineError("cannot load the plugin '" + name() + "': " + error.what());
  }
  if (description().variants.empty()) description_.variant("kernel", "");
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

const Variant::Facts& find_variant(const Description::Facts& description, const std::string& name) {
  for (const Variant& variant : description.variants) {
    if (variant.facts().name == name) return variant.facts();
  }
  throw MachineError("this build of the plugin has no variant '" + name + "'; rebuild it");
}

}  // namespace gpuhost
