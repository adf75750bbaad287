// The peer. Its sums are made in float, as ours are: not in TF32, and with no part rounded to bf16.
#pragma once

#include <gpuhost/cublas.hpp>

#include <type_traits>

namespace matmul {

inline void set_up_cublas(gpuhost::Device& device) {
  gpuhost::prepare_cublas(device);
  GPUHOST_CUBLAS(cublasSetMathMode, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
}

// cuBLAS stores matrices column by column, and so takes each of ours for its transpose. The
// transpose of c is that of b times that of a, so the factors change places.
template <class P>
void launch_cublas([[maybe_unused]] const P& p) {
#if GPUHOST_HAS_CUBLAS
  constexpr bool is_float = std::is_same_v<decltype(p.c), float*>;
  constexpr cudaDataType type = is_float ? CUDA_R_32F : CUDA_R_16BF;
  const float one = 1;
  const float zero = 0;
  GPUHOST_CUBLAS(cublasGemmEx_64, is_float ? CUBLAS_OP_N : CUBLAS_OP_T, CUBLAS_OP_N, p.n, p.m, p.k,
                 &one, p.b, type, is_float ? p.n : p.k, p.a, type, p.k, &zero, p.c, type, p.n,
                 CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
#endif
}

}  // namespace matmul
