#include "host/backend_cuda/errors.hpp"

#include "host/backend_cuda/devices.hpp"

#include <fmt/core.h>

namespace gpuhost {
namespace {

DeviceInfo current_device() {
  int index = 0;
  cudaGetDevice(&index);
  return describe_gpu(index);
}

std::string advice_for(cudaError_t error) {
  switch (error) {
    case cudaErrorInvalidConfiguration:
    case cudaErrorInvalidValue:
      return fmt::format(
          "a kernel never launched, or a call was refused: a block needs 1 to 1024 threads (no "
          "more than the kernel's __launch_bounds__) and at most {} bytes of shared memory, and a "
          "grid at least one block; check what <<<>>> is given",
          current_device().shared_bytes_per_block);
    case cudaErrorLaunchOutOfResources:
      return "a kernel never launched: its block needs more registers than a multiprocessor has; "
             "use a smaller --cuda-block, or __launch_bounds__";
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorInvalidDeviceFunction:
    case cudaErrorUnsupportedPtxVersion:
      return fmt::format(
          "a kernel never launched: it has no code that this GPU and driver can run; build again "
          "with -DCMAKE_CUDA_ARCHITECTURES={}",
          current_device().compute_capability);
    case cudaErrorIllegalAddress:
    case cudaErrorMisalignedAddress:
    case cudaErrorInvalidAddressSpace:
    case cudaErrorLaunchFailure:
      return "a kernel stopped at a bad address or a trap; --check shows the line";
    case cudaErrorAssert:
      return "an assertion in a kernel failed; it is printed on standard error";
    case cudaErrorInsufficientDriver:
      return fmt::format("there is no NVIDIA driver, or it is too old for CUDA {}",
                         version_text(CUDART_VERSION));
    case cudaErrorNoDevice:
      return "no GPU is visible; see nvidia-smi and CUDA_VISIBLE_DEVICES";
    default:
      return cudaGetErrorString(error);
  }
}

}  // namespace

std::string explain(cudaError_t error) {
  return fmt::format("{} ({})", advice_for(error), cudaGetErrorName(error));
}

Fault drain_device() {
  const cudaError_t at_launch = cudaGetLastError();
  const cudaError_t while_running = cudaDeviceSynchronize();
  const cudaError_t error = while_running != cudaSuccess ? while_running : at_launch;
  return error == cudaSuccess ? Fault() : explain(error);
}

}  // namespace gpuhost
