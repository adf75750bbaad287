// Runs a variant's stages, and refuses a plugin whose variants lack their code.
#include "facts.hpp"

#include <gpuhost/exercise.hpp>

#include <algorithm>
#include <memory>

namespace gpuhost::detail {
namespace {

[[noreturn]] void throw_unwritten(const std::string& variant) {
  throw MachineError("the variant '" + variant +
                     "' has no code, though others have; add `.runs(&Class::member)` to its "
                     "declaration, or `.skip(\"not written yet\")`");
}

void require_own_class(const VariantFacts& variant, Exercise& exercise) {
  const auto require = [&](const auto& code, const std::string& method) {
    if (code.fits == nullptr || code.fits(exercise)) return;
    throw MachineError("the variant '" + variant.name + "' gives `." + method +
                       "` code of another class; use a member of the class in GPUHOST_PLUGIN, or "
                       "a lambda that takes that class first");
  };
  for (const StageCode<Device>& code : variant.code.allocate) require(code, "allocates");
  require(variant.code.launch, "runs");
  require(variant.code.verify, "verifies");
  require(variant.code.cross_check, "cross_checks");
}

void require_numbers(const MemoryRule& memory, const PluginFacts& plugin) {
  for (const std::string& name : memory.parameters) {
    const OptionFacts* const option = plugin.find_option(name);
    using Type = OptionFacts::Type;
    const Type type = option != nullptr ? option->type : Type::text;
    if (type == Type::integer || type == Type::real) continue;
    throw MachineError("`needs_memory` names '" + name + "', which is no numeric option");
  }
}

bool has_launch(const VariantFacts& variant) { return variant.code.launch.call != nullptr; }

bool has_any_code(const VariantFacts& variant) {
  const VariantCode& code = variant.code;
  return has_launch(variant) || !code.allocate.empty() || code.verify.call || code.cross_check.call;
}

}  // namespace

MemoryNeed MemoryRule::operator()(const Parameters& values) const {
  if (estimate != nullptr) return estimate(values);
  double units = 1;
  for (const std::string& name : parameters) {
    if (values.has(name)) units *= values.number(name);  // a variant may not take them all
  }
  return {each.setup * units, each.buffers * units};
}

std::string VariantFacts::why_skipped(const DeviceInfo& device) const {
  if (needs_gpu && device.emulated) return "needs a GPU";
  if (needs_nvcc && device.backend == "cpu") return "needs a GPU or --backend sim";
  return skip_reason.empty() && code.skip_reason ? code.skip_reason() : skip_reason;
}

void VariantFacts::allocate(Exercise& exercise, Device& device) const {
  exercise.allocate(device);
  for (const StageCode<Device>& part : code.allocate) part.call(exercise, device);
}

void VariantFacts::launch(Exercise& exercise, const Launch& launch) const {
  code.launch.call ? code.launch.call(exercise, launch) : exercise.launch(launch);
}

void VariantFacts::verify(Exercise& exercise, Verdict& verdict) const {
  code.verify.call ? code.verify.call(exercise, verdict) : exercise.verify(verdict);
}

void VariantFacts::cross_check(Exercise& exercise, Trial& trial) const {
  code.cross_check.call ? code.cross_check.call(exercise, trial) : exercise.cross_check(trial);
}

void complete_variants(PluginFacts& plugin, const PluginEntry& entry) {
  if (plugin.variants.empty()) plugin.variants.push_back({.name = "kernel"});
  const bool variants_run = std::ranges::any_of(plugin.variants, has_launch);
  if (!variants_run && !entry.has_launch) throw_no_launch();

  std::unique_ptr<Exercise> exercise;
  if (std::ranges::any_of(plugin.variants, has_any_code)) exercise.reset(entry.create());
  for (VariantFacts& variant : plugin.variants) {
    if (!variant.memory) variant.memory = plugin.memory;
    variant.requires_kernels = plugin.requires_kernels && variant.kind == VariantKind::teaching;
    require_numbers(variant.memory, plugin);
    if (exercise) require_own_class(variant, *exercise);
    if (!variants_run || has_launch(variant) || !variant.skip_reason.empty()) continue;
    // Its code may be in the flavour for the GPU alone, or it may yet be skipped. Then its lack is
    // an error only in a run.
    const bool may_be_skipped = variant.needs_nvcc || variant.needs_gpu || variant.code.skip_reason;
    if (!may_be_skipped) throw_unwritten(variant.name);
    variant.code.launch.call = [name = variant.name](Exercise&, const Launch&) {
      throw_unwritten(name);
    };
  }
}

}  // namespace gpuhost::detail
