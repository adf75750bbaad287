#include "peers.cuh"

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <cub/device/device_reduce.cuh>

#include <gpuhost/cub.hpp>

namespace dot {
namespace {

struct OneProduct {
  const float* a;
  const float* b;

  __host__ __device__ float operator()(unsigned i) const { return a[i] * b[i]; }
};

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
void cub_dot(void* storage, std::size_t& bytes, const float* a, const float* b, std::size_t n,
             float* total) {
  const auto sum = [&](auto term, auto count) {
    const thrust::counting_iterator<decltype(count)> indices(0);
    return cub::DeviceReduce::Sum(storage, bytes, thrust::make_transform_iterator(indices, term),
                                  total, count);
  };

  // Each length gets the faster form, as measured on an H200. In between, wide terms would leave
  // CUB too few blocks to fill the GPU.
  const bool is_wide = n < 8000 || n > 40'000'000;
  const cudaError_t error = is_wide ? sum(FourProducts{a, b, n}, (n + 3) / 4)
                                    : sum(OneProduct{a, b}, static_cast<unsigned>(n));
  gpuhost::require_cub_success(error);
}

}  // namespace

PeerLaunch prepare_cub(gpuhost::Device& device, std::size_t n) {
  std::size_t needed = 0;
  cub_dot(nullptr, needed, nullptr, nullptr, n, nullptr);
  const auto storage = device.scratch<unsigned char>("CUB's storage", needed);
  return [storage, n](const float* a, const float* b, float* total) {
    std::size_t bytes = storage.size();
    cub_dot(storage.data(), bytes, a, b, n, total);
  };
}

}  // namespace dot
