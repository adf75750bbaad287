// What a plugin is built from, and what building it gives.
#pragma once

#include "host/model/flavor.hpp"

#include <gpuhost/error.hpp>

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace gpuhost {

struct Recipe {
  std::string name;
  std::string origin;  // the file or folder that the user named, absolute
  std::string folder;  // absolute; files are named from here

  // As for gpuhost_add_plugin().
  std::vector<std::string> sources;
  std::vector<std::string> learner_sources;
  std::vector<std::string> cuda_sources;
  std::vector<std::string> hopper_sources;  // these are among the cuda_sources too
  std::vector<std::string> libraries;       // as the linker takes them
  std::vector<std::string> cuda_libraries;
  std::vector<std::string> definitions;
  std::vector<Flavor> flavors{Flavor::cpu, Flavor::check, Flavor::cuda};
  bool is_sealed = false;

  // In a kit these stand in for `sources` and `cuda_sources`.
  std::map<Flavor, std::vector<std::string>> objects;

  // What its CMakeLists.txt does to the program, and compiling on demand does not.
  std::vector<std::string> left_out;

  std::string path_of(const std::string& file) const;
};

// Whether a file of this name is compiled, as against included.
bool is_translation_unit(std::string_view path);

// On a program that may hang or eat memory. 0 stands for no limit.
struct Limits {
  double seconds = 0;
  std::size_t memory = 0;  // resident bytes of the program and all that it starts
};

struct BuildOptions {
  // One to stand in for each of Recipe::learner_sources, or none.
  std::vector<std::string> learner_files;
  Limits limits;  // for each run of a compiler
  int jobs = 1;
  bool announce = false;                      // says what is compiled, and passes warnings on
  std::map<std::string, std::string> macros;  // from --define, for the files that use them
};

// A file that may be in the cache. No run evicts it while a copy of this lives.
struct HeldFile {
  std::string path;
  std::shared_ptr<const int> pin;  // a descriptor that holds a lock on it
};

// A fault in the source.
class BuildError : public MachineError {
 public:
  explicit BuildError(const std::string& reason, std::string log_ = "")
      : MachineError(reason), log(std::move(log_)) {}

  std::string log;  // the tool's own words, where they add something
};

}  // namespace gpuhost
