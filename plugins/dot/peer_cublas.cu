// cuBLAS is opened when it is first needed. Linked in, it would add half a gigabyte to every run of
// the other variants, and stop them all where it is not installed.
#include "peers.hpp"

#include <stdexcept>

#if __has_include(<cublas_v2.h>)

#include <cublas_v2.h>
#include <dlfcn.h>

namespace dot {
namespace {

const std::string library_name = "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR);

void* cublas_library() {
  static void* const library = dlopen(library_name.c_str(), RTLD_LAZY);
  return library;
}

// One of the library's functions, which throws where that reports an error.
template <class Function>
auto cublas_function(const char* name) {
  auto* function = reinterpret_cast<Function*>(dlsym(cublas_library(), name));
  if (function == nullptr) throw std::runtime_error(library_name + " lacks " + name);
  return [function, name](auto... arguments) {
    if (const cublasStatus_t status = function(arguments...); status != CUBLAS_STATUS_SUCCESS) {
      throw std::runtime_error(std::string(name) + " failed with status " + std::to_string(status));
    }
  };
}

#define CUBLAS(name) cublas_function<decltype(name)>(#name)

// Making a handle is slow, so one serves the whole process.
cublasHandle_t shared_handle() {
  static const cublasHandle_t handle = [] {
    cublasHandle_t made = nullptr;
    CUBLAS(cublasCreate_v2)(&made);
    CUBLAS(cublasSetPointerMode_v2)(made, CUBLAS_POINTER_MODE_DEVICE);
    return made;
  }();
  return handle;
}

}  // namespace

std::string why_no_cublas() {
  return cublas_library() != nullptr ? "" : library_name + " is not on the library path";
}

PeerLaunch prepare_cublas(gpuhost::Device& device, std::size_t n) {
  const auto workspace = device.scratch<unsigned char>("cuBLAS's workspace", 4 << 20);
  CUBLAS(cublasSetWorkspace_v2)(shared_handle(), workspace.data(), workspace.size());
  return [sdot = CUBLAS(cublasSdot_v2_64), n](const float* a, const float* b, float* total) {
    sdot(shared_handle(), static_cast<std::int64_t>(n), a, 1, b, 1, total);
  };
}

}  // namespace dot

#else

namespace dot {

std::string why_no_cublas() { return "the CUDA toolkit that built this plugin has no cuBLAS"; }

PeerLaunch prepare_cublas(gpuhost::Device& /*device*/, std::size_t /*n*/) {
  throw std::logic_error(why_no_cublas());
}

}  // namespace dot

#endif
