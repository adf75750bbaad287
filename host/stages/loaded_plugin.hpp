#pragma once

#include <gpuhost/exercise.hpp>

#include <functional>

namespace gpuhost {

// An exception from a plugin that blames neither the input nor the machine.
class PluginThrew : public std::runtime_error {
 public:
  explicit PluginThrew(const detail::Thrown& thrown)
      : std::runtime_error(thrown.message),
        out_of_memory(thrown.kind == detail::Thrown::Kind::out_of_memory) {}

  bool out_of_memory;
};

// A plugin in this process, which should be a worker.
class LoadedPlugin {
 public:
  explicit LoadedPlugin(const std::string& library);  // throws MachineError

  std::string name() const { return entry_.name; }
  const Description::Facts& description() const { return description_.facts(); }
  std::unique_ptr<Exercise> create() const;

  // Runs the plugin's code. What that throws becomes an InputError, MachineError or PluginThrew.
  void call(const std::function<void()>& code) const;

 private:
  const detail::PluginEntry& entry_;
  Description description_;
};

const Variant::Facts& find_variant(const Description::Facts& description, const std::string& name);

}  // namespace gpuhost
