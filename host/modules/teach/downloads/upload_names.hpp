// The names that Canvas and Moodle give to a learner's files in a download.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace gpuhost {

struct Upload {
  std::string learner;
  std::string id;  // the system's number for the learner
  bool late = false;
  std::string file;          // what the learner called it; empty for one of Moodle's folders
  std::uint64_t number = 0;  // Canvas counts all uploads, so a later one has a higher number
};

// Empty for a name that is neither system's.
std::optional<Upload> parse_upload_name(const std::string& name);

// Canvas calls a second kernels.cu kernels-1.cu, and a second lab.tar.gz lab.tar-1.gz.
std::string without_resubmission_count(const std::string& file);

}  // namespace gpuhost
