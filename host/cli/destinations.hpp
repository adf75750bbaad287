#pragma once

#include "host/cli/options.hpp"

#include <functional>

namespace gpuhost {

// The files that options such as --json name, where `-` is standard output.
class Destinations {
 public:
  // Of these options, takes those that were given. Throws an InputError for a path that cannot be
  // written, one that is named twice, and one that is also among `inputs`.
  Destinations(const GivenOptions& given, const Arguments& options, const Arguments& inputs = {});

  // The files that were named, without `-`.
  Arguments files() const;

  // A file that another writes or reads, named by `option`. Throws an InputError if it is one of
  // these.
  void keep_clear_of(const std::string& option, const std::string& path) const;

  // Another writes there, so nothing else may.
  void yield_standard_output(const std::string& option);

  bool takes_standard_output() const;

  // Writes what `contents` gives for each option. One that fails does not keep the others back; the
  // last failure is thrown and any before it are printed.
  using Contents = std::function<std::string(const std::string& option, const std::string& path)>;
  void write(const Contents& contents) const;

 private:
  void add(const std::string& option, const std::string& path, const Arguments& inputs);

  std::vector<std::pair<std::string, std::string>> paths_;  // by option
  bool yields_standard_output_ = false;
};

// Whether writing to one would replace the other.
bool is_same_file(const std::string& a, const std::string& b);

void print(const std::string& text);  // on standard output

}  // namespace gpuhost
