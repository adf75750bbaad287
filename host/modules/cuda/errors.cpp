#include "host/modules/cuda/errors.hpp"

#include "host/modules/cuda/devices.hpp"
#include "host/modules/cuda/tracer.hpp"
#include "host/system/strings.hpp"

#include <fmt/core.h>

namespace gpuhost {
namespace {

DeviceInfo current_device() {
  int index = 0;
  cudaGetDevice(&index);
  return describe_gpu(index);
}

std::string launch_rules() {
  return fmt::format(
      "a block needs 1 to 1024 threads (no more than the kernel's __launch_bounds__) and at most "
      "{} bytes of shared memory, and a grid at least one block; check what <<<>>> is given",
      current_device().shared_bytes_per_block);
}

std::string advice_for(cudaError_t error) {
  switch (error) {
    case cudaErrorInvalidConfiguration:
      return "a kernel never launched: " + launch_rules();
    case cudaErrorLaunchOutOfResources:
      return "a kernel never launched: its block needs more registers than a multiprocessor has; "
             "use a smaller --cuda-block, or __launch_bounds__";
    case cudaErrorInvalidClusterSize:
    case cudaErrorCooperativeLaunchTooLarge:
      return std::string("a kernel never launched: ") + cudaGetErrorString(error);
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
    case cudaErrorDevicesUnavailable:
      return "the GPU is busy: it may serve one process at a time, and nvidia-smi shows which";
    default:
      return cudaGetErrorString(error);
  }
}

std::string with_code(const std::string& text, cudaError_t error) {
  return fmt::format("{} ({})", text, cudaGetErrorName(error));
}

std::string explain_launch(cudaError_t error) {
  const bool is_misshapen = error == cudaErrorInvalidValue;
  return with_code(advice_for(is_misshapen ? cudaErrorInvalidConfiguration : error), error);
}

std::string explain_refused_call(const std::string& call, cudaError_t error) {
  if (contains(call, "LaunchKernel")) return explain_launch(error);
  std::string cause = advice_for(error);
  if (error == cudaErrorInvalidValue && call.starts_with("cudaFree")) {
    cause = "the pointer was freed already, or is not one that the matching allocation returned";
  } else if (error == cudaErrorInvalidValue && call.starts_with("cudaMem")) {
    cause +=
        "; check that each pointer is in the memory that the call expects, and that the size "
        "is in bytes and fits";
  }
  return with_code(call + " failed: " + cause, error);
}

// The runtime keeps only the error's code, and CUDA 13 gives a refused launch and a refused copy
// the same one. CUPTI tells which call it was.
std::string explain_refusal(cudaError_t error, const std::optional<FailedCall>& failed) {
  if (failed && failed->error == error) return explain_refused_call(failed->name, error);
  if (error != cudaErrorInvalidValue) return explain(error);
  return with_code(
      "a call of the CUDA runtime was refused, or a kernel never launched; check what each call "
      "returns. For a launch, " +
          launch_rules(),
      error);
}

}  // namespace

std::string explain(cudaError_t error) { return with_code(advice_for(error), error); }

Fault drain_device() {
  const std::optional<FailedCall> failed = last_failed_call();
  const cudaError_t refusal = cudaGetLastError();
  // Once a kernel has faulted, every call fails with that error, and none of them is to blame.
  if (const cudaError_t fault = cudaDeviceSynchronize(); fault != cudaSuccess) {
    return explain(fault);
  }
  return refusal == cudaSuccess ? Fault() : explain_refusal(refusal, failed);
}

}  // namespace gpuhost
