#pragma once

#include <gpuhost/device_info.hpp>
#include <gpuhost/parameters.hpp>
#include <gpuhost/random.hpp>

namespace gpuhost {

// What `setup` is to prepare: a value for each of the problem's parameters and each setting.
class Problem : public Parameters {
 public:
  std::uint64_t seed = 0;
  DeviceInfo device;

  // A generator that depends only on the seed and the name. Give each input a name of its own.
  Random random(std::string_view name) const;
};

}  // namespace gpuhost
