#pragma once

#include <gpuhost/device_info.hpp>

#include <vector>

namespace gpuhost {

// These make no context, so they leave out the free memory and what has to be measured.
std::vector<DeviceInfo> list_gpus(std::string& why_not);
DeviceInfo describe_gpu(int index);

// 13000 is "13.0".
std::string version_text(int version);

}  // namespace gpuhost
