// For kernels with inline PTX.
#pragma once

#if !defined(__CUDACC__) && !defined(GPUHOST_CPU)
#error "include <gpuhost/ptx.hpp> from a .cu file: the others are compiled without CUDA"
#endif

#include <cuda_runtime.h>

namespace gpuhost {

// The architecture that the kernel was compiled for, such as 80 for sm_80. Ask this before you
// launch one that needs newer instructions, since a new GPU may be running code for an old one.
template <class... Parameters>
int ptx_version(void (*kernel)(Parameters...)) {
  cudaFuncAttributes attributes{};
  cudaFuncGetAttributes(&attributes, kernel);
  return attributes.ptxVersion;
}

#ifdef __CUDACC__
// PTX names a place in shared memory by 32 bits.
__device__ inline unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}
#endif

}  // namespace gpuhost
