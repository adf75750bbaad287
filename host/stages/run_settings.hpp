#pragma once

#include "host/backend/backend.hpp"

namespace gpuhost {

// What all cases of a sweep have in common.
struct RunSettings {
  std::string library;
  std::string backend;
  BackendSettings device;
  std::uint64_t seed = 0;
  std::size_t samples = 0;  // 0: as many as it takes
  double timeout = 0;
  bool concludes = true;
};

}  // namespace gpuhost
