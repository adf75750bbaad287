#pragma once

#include "host/discovery/discovery.hpp"

namespace gpuhost {

// What --plugin and --with name, whether it is built already or has to be.
class Plugin {
 public:
  Plugin(const std::string& name_or_path, const std::string& with,
         const std::vector<std::string>& folders);

  // Why this flavour cannot be had, with the way out; empty if it can.
  std::string why_not(Flavor flavor) const;

  // Builds it if need be. Throws MachineError.
  std::string library(Flavor flavor) const;

  // For questions that any flavour answers.
  std::string portable_library() const;

  // Under --with, the files that stand in for the exercise's own.
  std::vector<std::string> learner_files() const;

  // Under --with, where a learner whose work fails should go on; empty if nothing is left to write.
  std::string advice() const;

 private:
  BuiltPlugin built_;
};

}  // namespace gpuhost
