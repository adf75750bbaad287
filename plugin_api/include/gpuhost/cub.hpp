// For CUB as a peer. CUB returns its errors and clears CUDA's own record of them, so a failure that
// nobody looks at would only show as a wrong result.
#pragma once

#if !defined(__CUDACC__) && !defined(GPUHOST_CPU)
#error "include <gpuhost/cub.hpp> from a .cu file: the others are compiled without CUDA"
#endif

#include <cuda_runtime.h>

#include <stdexcept>
#include <string>

namespace gpuhost {

inline void require_cub_success(cudaError_t error) {
  if (error == cudaSuccess) return;
  throw std::runtime_error(std::string("CUB failed: ") + cudaGetErrorString(error));
}

}  // namespace gpuhost
