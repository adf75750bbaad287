#pragma once

#include "host/cli/options.hpp"

#include <functional>

namespace gpuhost {

// The files that options such as --json name, where `-` is standard output.
class Destinations {
 public:
  // Of these options, takes those that were given. Throws an InputError for a path that cannot be
  // written, one that is named twice, and one that is also among `inputs`.
  Destinations(const GivenOptions& given, const Arguments& options, Arguments inputs = {});

  // As `output_path` has it; empty if the option was not given.
  std::string path_of(const std::string& option) const;
  Arguments files() const;  // all but `-`

  // For a file that some other option reads or writes, such as --resume or a plugin's. These throw
  // an InputError if it is one of the destinations, and the second also if it is an input.
  void keep_clear_of(const std::string& option, const std::string& path) const;
  void allow_output(const std::string& option, const std::string& path) const;
  // The plugin prints a file on standard output, so no report may go there.
  void yield_standard_output(const std::string& option);

  bool takes_standard_output() const;

  // Writes what `contents` gives for each option. One that fails does not keep the others back; the
  // last failure is thrown and any before it are printed.
  using Contents = std::function<std::string(const std::string& option, const std::string& path)>;
  void write(const Contents& contents) const;

 private:
  void add(const std::string& option, const std::string& path);
  void refuse_overwriting_input(const std::string& option, const std::string& path) const;

  std::vector<std::pair<std::string, std::string>> paths_;  // by option
  Arguments inputs_;
  bool yields_standard_output_ = false;
};

// Whether writing to one would replace the other.
bool is_same_file(const std::string& a, const std::string& b);

}  // namespace gpuhost
