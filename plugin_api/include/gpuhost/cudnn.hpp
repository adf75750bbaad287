// cuDNN as a peer, in a .cu file that builds with or without it:
//
//   d.variant("cudnn", "cudnnSoftmaxForward").peer().needs_gpu().skip_if(gpuhost::why_no_cudnn)
//
// Make descriptors where the variant allocates, and call GPUHOST_CUDNN where it runs. Code that
// makes a descriptor, or names one of cuDNN's types, goes under `#if GPUHOST_HAS_CUDNN`.
#pragma once

#include <gpuhost/library.hpp>

#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>

#if !defined(__CUDACC__) && !defined(GPUHOST_CPU)
#error "include <gpuhost/cudnn.hpp> from a .cu file: the others are compiled without CUDA"
#elif !defined(GPUHOST_CPU) && __has_include(<cudnn.h>)

#include <cudnn.h>

#define GPUHOST_HAS_CUDNN 1

// Calls a function with the handle and these arguments, and throws if it fails:
//
//   GPUHOST_CUDNN(cudnnSoftmaxForward, algorithm, mode, &one, tensor, x, &zero, tensor, y);
#define GPUHOST_CUDNN(name, ...) GPUHOST_CUDNN_PLAIN(name, ::gpuhost::cudnn_handle(), __VA_ARGS__)

// The same for a function that takes no handle, such as one that fills in a descriptor.
#define GPUHOST_CUDNN_PLAIN(name, ...) \
  GPUHOST_CALL(::gpuhost::detail::cudnn_library(), name, __VA_ARGS__)

// A new descriptor in a shared_ptr, which destroys it. Its kind is Tensor, Filter, Convolution or
// any other for which there is a cudnnCreate...Descriptor.
#define GPUHOST_CUDNN_DESCRIPTOR(kind)                            \
  ::gpuhost::detail::cudnn_descriptor<cudnn##kind##Descriptor_t>( \
      "cudnnCreate" #kind "Descriptor", "cudnnDestroy" #kind "Descriptor")

namespace gpuhost {

namespace detail {

inline const Library& cudnn_library() {
  static const Library library("libcudnn.so." + std::to_string(CUDNN_MAJOR));
  return library;
}

}  // namespace detail

// Empty where it can be used.
inline std::string why_no_cudnn() { return detail::cudnn_library().why_missing(); }

// Making a handle is slow, so one serves the whole process.
inline cudnnHandle_t cudnn_handle() {
  static const cudnnHandle_t handle = [] {
    cudnnHandle_t made = nullptr;
    GPUHOST_CUDNN_PLAIN(cudnnCreate, &made);
    return made;
  }();
  return handle;
}

namespace detail {
template <class Descriptor>
auto cudnn_descriptor(const char* create, const char* destroy) {
  Descriptor made = nullptr;
  Library::require_success(
      create, detail::cudnn_library().function<cudnnStatus_t(Descriptor*)>(create)(&made));
  return std::shared_ptr<std::remove_pointer_t<Descriptor>>(
      made, detail::cudnn_library().function<cudnnStatus_t(Descriptor)>(destroy));
}
}  // namespace detail

// Describes packed floats: `images` of `channels` planes, each `height` by `width`.
inline auto cudnn_tensor(int images, int channels, int height, int width) {
  auto tensor = GPUHOST_CUDNN_DESCRIPTOR(Tensor);
  GPUHOST_CUDNN_PLAIN(cudnnSetTensor4dDescriptor, tensor.get(), CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT,
                      images, channels, height, width);
  return tensor;
}

}  // namespace gpuhost

#else

#define GPUHOST_HAS_CUDNN 0

namespace gpuhost {
inline std::string why_no_cudnn() { return "cudnn.h was not found when this plugin was built"; }
}  // namespace gpuhost

// The arguments are dropped, so they may use cuDNN's names even here.
#define GPUHOST_CUDNN(name, ...) throw ::std::logic_error(::gpuhost::why_no_cudnn())
#define GPUHOST_CUDNN_PLAIN(name, ...) throw ::std::logic_error(::gpuhost::why_no_cudnn())

#endif
