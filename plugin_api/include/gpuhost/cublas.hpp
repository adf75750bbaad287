// cuBLAS as a peer, in a .cu file that builds with or without it:
//
//   d.variant("cublas", "cublasSdot").peer().needs_gpu().skip_if(gpuhost::why_no_cublas)
//
// Call prepare_cublas where the variant allocates, and GPUHOST_CUBLAS where it runs.
#pragma once

#include <gpuhost/device.hpp>
#include <gpuhost/library.hpp>

#include <cstddef>
#include <stdexcept>
#include <string>

#if !defined(__CUDACC__) && !defined(GPUHOST_CPU)
#error "include <gpuhost/cublas.hpp> from a .cu file: the others are compiled without CUDA"
#elif !defined(GPUHOST_CPU) && __has_include(<cublas_v2.h>)

#include <cublas_v2.h>

#define GPUHOST_HAS_CUBLAS 1

namespace gpuhost {

namespace detail {

inline const Library& cublas_library() {
  static const Library library("libcublas.so." + std::to_string(CUBLAS_VER_MAJOR));
  return library;
}

}  // namespace detail

// Empty where it can be used.
inline std::string why_no_cublas() { return detail::cublas_library().why_missing(); }

// Making a handle is slow, so one serves the whole process.
inline cublasHandle_t cublas_handle() {
  static const cublasHandle_t handle = [] {
    cublasHandle_t made = nullptr;
    GPUHOST_CALL(detail::cublas_library(), cublasCreate, &made);
    return made;
  }();
  return handle;
}

}  // namespace gpuhost

// Calls a function with the handle and these arguments, and throws if it fails:
//
//   GPUHOST_CUBLAS(cublasSdot_64, n, a, 1, b, 1, total);
#define GPUHOST_CUBLAS(name, ...) \
  GPUHOST_CALL(::gpuhost::detail::cublas_library(), name, ::gpuhost::cublas_handle(), __VA_ARGS__)

#else

#define GPUHOST_HAS_CUBLAS 0

namespace gpuhost {
inline std::string why_no_cublas() {
  return "the CUDA toolkit that built this plugin has no cuBLAS";
}
}  // namespace gpuhost

// The arguments are dropped, so they may use cuBLAS's names even here.
#define GPUHOST_CUBLAS(name, ...) throw ::std::logic_error(::gpuhost::why_no_cublas())

#endif

namespace gpuhost {

// Gives cuBLAS its workspace, so that it allocates nothing while it is timed. Returns that.
inline Buffer<unsigned char> prepare_cublas(Device& device,
                                            std::size_t workspace_bytes = 32 << 20) {
  auto workspace = device.scratch<unsigned char>("cuBLAS's workspace", workspace_bytes);
  GPUHOST_CUBLAS(cublasSetWorkspace, workspace.data(), workspace.size());
  return workspace;
}

}  // namespace gpuhost
