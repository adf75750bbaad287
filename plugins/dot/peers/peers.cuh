// NVIDIA's own reductions, each in its best form: its storage is allocated beforehand, and its
// result stays on the device. They exist only in the build for the GPU.
#pragma once

#include <gpuhost/cublas.hpp>
#include <gpuhost/variant.hpp>

#include <cstddef>
#include <functional>

namespace dot {

using PeerLaunch = std::function<void(const float* a, const float* b, float* total)>;
using PreparePeer = PeerLaunch(gpuhost::Device& device, std::size_t n);

GPUHOST_NVCC_ONLY PeerLaunch prepare_cub(gpuhost::Device& device, std::size_t n);
GPUHOST_NVCC_ONLY PeerLaunch prepare_cublas(gpuhost::Device& device, std::size_t n);

}  // namespace dot
