// The peer, in its best form. cuBLAS has many kernels, and its first choice is not always the
// fastest: in float at 1024 it loses 9% to its third. So its favourites are timed, and the best
// runs. All make their sums in float, as ours do: not in TF32, and with no part rounded to bf16.
#pragma once

#include <gpuhost/cublas.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <type_traits>
#include <vector>

#if GPUHOST_HAS_CUBLAS
#include <cublasLt.h>
#endif

namespace matmul {

using Call = std::function<void()>;

#if GPUHOST_HAS_CUBLAS

// The calls take turns. Filling a large buffer before each empties the L2 cache, and keeps the GPU
// busy while the call is queued.
inline Call fastest_of(const std::vector<Call>& calls, gpuhost::Device& device) {
  const auto filler = device.scratch<char>("filler", 128 << 20);
  cudaEvent_t start = nullptr, end = nullptr;
  cudaEventCreate(&start);
  cudaEventCreate(&end);
  std::vector<float> best(calls.size(), 1e30F);
  float spent = 0;  // milliseconds
  for (int round = 0; round < 2 || (round < 8 && spent < 200); ++round) {
    for (std::size_t i = 0; i < calls.size(); ++i) {
      cudaMemsetAsync(filler.data(), 0, filler.size());
      cudaEventRecord(start);
      calls[i]();
      cudaEventRecord(end);
      cudaEventSynchronize(end);
      float time = 0;
      cudaEventElapsedTime(&time, start, end);
      best[i] = std::min(best[i], time);
      spent += time;
    }
  }
  cudaEventDestroy(start);
  cudaEventDestroy(end);
  return calls[std::min_element(best.begin(), best.end()) - best.begin()];
}

// cuBLAS stores matrices column by column, and so takes each of ours for its transpose. The
// transpose of c is that of b times that of a, so the factors change places.
template <class Product>
Call prepare_cublas(gpuhost::Device& device, const Product& p) {
  constexpr bool is_float = std::is_same_v<decltype(p.c), float*>;
  static constexpr cudaDataType type = is_float ? CUDA_R_32F : CUDA_R_16BF;
  static constexpr cublasOperation_t on_b = is_float ? CUBLAS_OP_N : CUBLAS_OP_T;
  static constexpr float one = 1, zero = 0;
  static constexpr std::size_t bytes = 32 << 20;
  const std::size_t b_stride = is_float ? p.n : p.k;
  void* const workspace = gpuhost::prepare_cublas(device, bytes).data();
  GPUHOST_CUBLAS(cublasSetMathMode, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
  std::vector<Call> calls{[=] {
    GPUHOST_CUBLAS(cublasGemmEx_64, on_b, CUBLAS_OP_N, p.n, p.m, p.k, &one, p.b, type, b_stride,
                   p.a, type, p.k, &zero, p.c, type, p.n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
  }};

  // The others come from cuBLASLt, which takes the same handle.
  static const gpuhost::Library lt("libcublasLt.so." + std::to_string(CUBLAS_VER_MAJOR));
  const auto handle = reinterpret_cast<cublasLtHandle_t>(gpuhost::cublas_handle());
  cublasLtMatmulDescOpaque_t how;
  cublasLtMatrixLayoutOpaque_t a, b, c;
  cublasLtMatmulPreferenceOpaque_t wishes;
  const std::uint32_t sums =
      is_float ? CUBLASLT_REDUCTION_SCHEME_MASK : CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE;
  GPUHOST_CALL(lt, cublasLtMatmulDescInit_internal, &how, sizeof how, CUBLAS_COMPUTE_32F,
               CUDA_R_32F);
  GPUHOST_CALL(lt, cublasLtMatmulDescSetAttribute, &how, CUBLASLT_MATMUL_DESC_TRANSA, &on_b,
               sizeof on_b);
  GPUHOST_CALL(lt, cublasLtMatrixLayoutInit_internal, &a, sizeof a, type, p.k, p.m, p.k);
  GPUHOST_CALL(lt, cublasLtMatrixLayoutInit_internal, &b, sizeof b, type, b_stride,
               is_float ? p.k : p.n, b_stride);
  GPUHOST_CALL(lt, cublasLtMatrixLayoutInit_internal, &c, sizeof c, type, p.n, p.m, p.n);
  GPUHOST_CALL(lt, cublasLtMatmulPreferenceInit_internal, &wishes, sizeof wishes);
  GPUHOST_CALL(lt, cublasLtMatmulPreferenceSetAttribute, &wishes,
               CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &bytes, sizeof bytes);
  GPUHOST_CALL(lt, cublasLtMatmulPreferenceSetAttribute, &wishes,
               CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, &sums, sizeof sums);
  std::array<cublasLtMatmulHeuristicResult_t, 8> favourites{};
  int count = 0;  // and it stays 0 for sides that cuBLASLt does not support
  lt.function<decltype(cublasLtMatmulAlgoGetHeuristic)>("cublasLtMatmulAlgoGetHeuristic")(
      handle, &how, &b, &a, &c, &c, &wishes, favourites.size(), favourites.data(), &count);
  for (int i = 0; i < count; ++i) {
    calls.emplace_back([=, algorithm = favourites[i].algo]() mutable {
      GPUHOST_CALL(lt, cublasLtMatmul, handle, &how, &one, p.b, &b, p.a, &a, &zero, p.c, &c, p.c,
                   &c, &algorithm, workspace, bytes, nullptr);
    });
  }
  return fastest_of(calls, device);
}

#else

template <class Product>
Call prepare_cublas(gpuhost::Device&, const Product&) {
  return {};  // the variant is skipped
}

#endif

}  // namespace matmul
