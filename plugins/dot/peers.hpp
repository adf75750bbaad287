// NVIDIA's own reductions, each in its best form: its storage is allocated beforehand, and its
// result stays on the device. They exist only in the build for the GPU.
#pragma once

#include <gpuhost/device.hpp>

#include <functional>

namespace dot {

using PeerLaunch = std::function<void(const float* a, const float* b, float* total)>;

PeerLaunch prepare_cub(gpuhost::Device& device, std::size_t n);
PeerLaunch prepare_cublas(gpuhost::Device& device, std::size_t n);

// Empty where it can be used.
std::string why_no_cublas();

}  // namespace dot
