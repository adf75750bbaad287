// What is asked of the module that reads and writes archives.
#pragma once

#include "host/model/module.hpp"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace gpuhost {

struct UnusedFile {
  std::string name;
  std::string reason;
};

// Several archives may share these limits, so that putting one inside another gains nothing.
struct UnpackingRoom {
  std::uint64_t most_bytes = 0;
  std::uint64_t most_entries = 0;
  std::uint64_t bytes = 0;
  std::uint64_t entries = 0;
};

class Archiver : public Module {
 public:
  static constexpr const char* module_name = "archives";

  // Writes the archive's plain files below `folder`, and returns the entries that it left out.
  // Throws an InputError if the archive is damaged or passes a limit, and a MachineError if the
  // disk is at fault.
  virtual std::vector<UnusedFile> unpack(const std::string& archive, const std::string& folder,
                                         UnpackingRoom& room) const = 0;

  // The bytes of a zip of these contents, by name. Programs and scripts in it are executable.
  virtual std::string zip(const std::map<std::string, std::string>& files) const = 0;
};

}  // namespace gpuhost
