// The launchers of the two rungs for bf16. Both use tensor cores, so they exist only in what
// nvcc builds, and their variants are marked `needs_nvcc`.
#pragma once

#include <gpuhost/variant.hpp>

#include <cstddef>
#include <string>

struct __nv_bfloat16;  // from <cuda_bf16.h>, which the back end `cpu` lacks

namespace matmul::bf16 {

// c[i * n + j] is the sum over p of a[i * k + p] * b[j * k + p], made in float and rounded once.
// Each side is from 1 to 2^31 - 1, and each matrix starts at a multiple of 16 bytes.
struct Product {
  const __nv_bfloat16* a;  // m rows of k
  const __nv_bfloat16* b;  // n rows of k
  __nv_bfloat16* c;        // m rows of n
  std::size_t m, n, k;
};

// For the two rungs' `skip_if`: empty where they can run, which is from sm_80 on.
GPUHOST_NVCC_ONLY std::string why_no_tensor_cores();

GPUHOST_NVCC_ONLY void launch_wmma(const Product& product);
GPUHOST_NVCC_ONLY void launch_mma(const Product& product);

}  // namespace matmul::bf16
