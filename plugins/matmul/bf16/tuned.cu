// Picks the fastest kernel for bf16 that the device can run.
#include <cuda_bf16.h>

#include <functional>
#include <string>

#include "launch.hpp"
#include "tensor_cores.cuh"

namespace matmul::bf16 {
namespace {

// For a GPU whose tensor cores have no bf16: tiles of 16 x 16 in shared memory, on ordinary cores.
__global__ void matmul_without_tensor_cores(Product product) {
  __shared__ float a_tile[16][17];
  __shared__ float b_tile[16][17];
  const auto [a, b, c, m, n, k] = product;
  const unsigned x = threadIdx.x % 16;
  const unsigned y = threadIdx.x / 16;
  const std::size_t across = (n + 15) / 16;
  const std::size_t top = blockIdx.x / across * 16;
  const std::size_t left = blockIdx.x % across * 16;
  float sum = 0;
  for (std::size_t p = x; p - x < k; p += 16) {
    a_tile[y][x] = top + y < m && p < k ? __bfloat162float(a[(top + y) * k + p]) : 0;
    b_tile[y][x] = left + y < n && p < k ? __bfloat162float(b[(left + y) * k + p]) : 0;
    __syncthreads();
    for (int i = 0; i < 16; ++i) sum += a_tile[y][i] * b_tile[x][i];
    __syncthreads();
  }
  if (top + y < m && left + x < n) c[(top + y) * n + left + x] = __float2bfloat16(sum);
}

}  // namespace

std::string why_no_tensor_cores() {
  // A newer GPU may be running PTX for an older one, so ask about the code and not the device.
  cudaFuncAttributes loaded{};
  cudaFuncGetAttributes(&loaded, matmul_without_tensor_cores);
  if (loaded.ptxVersion >= 80) return "";
  return "bf16 on tensor cores needs code for sm_80 or later, and this GPU runs code for sm_" +
         std::to_string(loaded.ptxVersion);
}

std::function<void()> prepare_tuned(gpuhost::Device&, const Product& product) {
  if (why_no_tensor_cores().empty()) return [=] { launch_mma(product); };
  const auto blocks = static_cast<unsigned>((product.m + 15) / 16 * ((product.n + 15) / 16));
  return [=] { matmul_without_tensor_cores<<<blocks, 256>>>(product); };
}

}  // namespace matmul::bf16
