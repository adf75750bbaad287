#pragma once

#include "expect.cuh"

namespace limits {

__global__ void runs(bool should) { EXPECT(should); }
__global__ void __launch_bounds__(64, 2) bounded(bool should) { EXPECT(should); }

__global__ void uses_last_byte(int bytes) {
  extern __shared__ char large[];
  large[bytes - 1] = 9;
  EXPECT(hidden(large[bytes - 1]) == 9);
}

// CUDA 13 has the first code for a bad shape, and earlier versions the second.
inline bool was_refused() {
  const cudaError_t error = cudaGetLastError();
  return error == cudaErrorInvalidValue || error == cudaErrorInvalidConfiguration;
}

inline void run() {
  for (const dim3 block : {dim3(0), dim3(1025), dim3(32, 33), dim3(1, 1, 65)}) {
    runs<<<1, block>>>(false);
    EXPECT_ON_HOST(was_refused());
  }
  for (const dim3 grid : {dim3(0), dim3(1, 0), dim3(1U << 31), dim3(1, 65536), dim3(1, 1, 65536)}) {
    runs<<<grid, 1>>>(false);
    EXPECT_ON_HOST(was_refused());
  }
  bounded<<<1, 65>>>(false);
  EXPECT_ON_HOST(was_refused());

  runs<<<1, 1, 48 * 1024 + 1>>>(false);
  EXPECT_ON_HOST(cudaPeekAtLastError() == cudaErrorInvalidValue);
  EXPECT_ON_HOST(cudaGetLastError() == cudaErrorInvalidValue);
  EXPECT_ON_HOST(cudaGetLastError() == cudaSuccess);

  runs<<<1, dim3(4, 4, 64), 48 * 1024>>>(true);
  runs<<<dim3(1, 65535), 1>>>(true);
  bounded<<<1, 64>>>(true);
  const auto attribute = cudaFuncAttributeMaxDynamicSharedMemorySize;
  EXPECT_ON_HOST(cudaFuncSetAttribute(uses_last_byte, attribute, 1 << 20) == cudaErrorInvalidValue);
  cudaGetLastError();
  EXPECT_ON_HOST(cudaFuncSetAttribute(uses_last_byte, attribute, 60'000) == cudaSuccess);
  uses_last_byte<<<2, 1, 60'000>>>(60'000);
  EXPECT_ON_HOST(cudaGetLastError() == cudaSuccess);
}

}  // namespace limits
