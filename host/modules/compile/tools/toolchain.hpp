// The commands that build a plugin or a program for one target, from lib/gpuhost/toolchain.json.
#pragma once

#include "host/model/flavor.hpp"
#include "host/modules/compile/tools/cache.hpp"

namespace gpuhost {

class Toolchain {
 public:
  using Words = std::vector<std::string>;

  // What this machine lacks for the target, with the way out; empty if nothing.
  static std::string why_not(Target target);

  explicit Toolchain(Target target);  // throws MachineError

  Flavor flavor() const { return target_.flavor; }
  std::vector<std::string> optimiser_flags() const;  // for nvcc, after any other -O
  bool is_simulated() const { return target_.simulated; }
  const std::string& cxx() const { return cxx_; }
  const std::string& nvcc() const { return nvcc_; }  // empty for the other flavours
  bool uses_nvcc(const std::string& source) const;

  // The program and its flags. The caller adds the plugin's own, and the files. `for_hopper` is for
  // one of the HOPPER_SOURCES.
  Words compile_command(const std::string& source, bool for_hopper = false) const;

  // Searched after the plugin's folders.
  Words include_folders() const;

  // Without the output. `inputs` are objects, then libraries.
  Words link_command(const Words& inputs) const;

  // The parts of those commands, for a whole program.
  Words nvcc_command() const;  // with its host compiler
  Words architecture_flags() const { return architecture_flags_; }
  Words emulator_flags() const;      // for any C++ file that includes the headers of `cpu`
  Words runtime_link_words() const;  // CUDA's runtime or the emulator, and where it is at run time

  // "-lcublas", or for the simulator the path of its stand-in: the real one may not be installed.
  std::string library_word(const std::string& option) const;

  // All that bears on a command's result, but does not show in its words.
  Fingerprint compiler_identity(bool is_nvcc) const;
  Fingerprint linker_identity() const;

 private:
  Target target_;
  std::string cxx_;
  std::string nvcc_;
  int cuda_major_ = 0;
  Words architecture_flags_;
};

inline void append(Toolchain::Words& words, const Toolchain::Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

// The parts of a text between its spaces.
Toolchain::Words words_of(const std::string& text);

// Has the linker, and later the loader, look for libraries in this folder.
Toolchain::Words library_folder_words(const std::string& folder);

}  // namespace gpuhost
