#include "peers.hpp"

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <cub/device/device_reduce.cuh>

#include <stdexcept>

namespace dot {
namespace {

// CUB widens its loads only for plain pointers, so this hands it four products at a time.
struct FourProducts {
  const float* a;
  const float* b;
  std::size_t n;

  __host__ __device__ float operator()(std::size_t quad) const {
    if (quad < n / 4) {
      const float4 x = reinterpret_cast<const float4*>(a)[quad];
      const float4 y = reinterpret_cast<const float4*>(b)[quad];
      return x.x * y.x + x.y * y.y + x.z * y.z + x.w * y.w;
    }
    float sum = 0;
    for (std::size_t i = 4 * quad; i < n; ++i) sum += a[i] * b[i];
    return sum;
  }
};

// With no storage, it only sets `bytes`.
void cub_sum(void* storage, std::size_t& bytes, FourProducts products, float* total) {
  const auto terms =
      thrust::make_transform_iterator(thrust::counting_iterator<std::size_t>(0), products);
  const cudaError_t error =
      cub::DeviceReduce::Sum(storage, bytes, terms, total, (products.n + 3) / 4);
  if (error != cudaSuccess) {
    throw std::runtime_error(std::string("CUB failed: ") + cudaGetErrorString(error));
  }
}

}  // namespace

PeerLaunch prepare_cub(gpuhost::Device& device, std::size_t n) {
  std::size_t needed = 0;
  cub_sum(nullptr, needed, {nullptr, nullptr, n}, nullptr);
  const auto storage = device.scratch<unsigned char>("CUB's storage", needed);
  return [storage, n](const float* a, const float* b, float* total) {
    std::size_t bytes = storage.size();
    cub_sum(storage.data(), bytes, {a, b, n}, total);
  };
}

}  // namespace dot
