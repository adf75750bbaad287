// Takes the place of libcudart, and plays a GPU as NVIDIA's documentation describes it. Its memory
// is the host's. It runs no kernel, but does the work of the back end's own two that give results.
//
//   STAND_IN_CAPABILITY   such as 70; the default is 86
//   STAND_IN_INTEGRATED   if set, it shares the processor's memory, as on Jetson
//   STAND_IN_WSL          if set, managed memory is out of the host's reach while a kernel runs
//   STAND_IN_EXCLUSIVE    a file: the one process that holds its lock has the GPU
#include "host/model/checksum.hpp"

#include <cuda_runtime_api.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <utility>

namespace {

struct Allocation {
  std::size_t bytes;
  bool is_managed;
};

struct State {
  std::map<void*, Allocation> allocations;
  std::map<const void*, std::string> kernel_names;
  cudaError_t last_error = cudaSuccess;
};

State& state() {
  static auto* const only = new State;  // kernels register before main, and unregister after it
  return *only;
}

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }
cudaError_t fail(cudaError_t error) { return state().last_error = error; }

cudaError_t give_managed_memory(bool to_host) {
  for (const auto& [address, allocation] : state().allocations) {
    if (!allocation.is_managed || !is_set("STAND_IN_WSL")) continue;
    mprotect(address, allocation.bytes, to_host ? PROT_READ | PROT_WRITE : PROT_NONE);
  }
  return cudaSuccess;
}

cudaError_t allocate(void** address, std::size_t bytes, bool is_managed) {
  *address = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  state().allocations[*address] = {bytes, is_managed};
  return cudaSuccess;
}

template <class T>
T argument(void** arguments, int index) {
  return *static_cast<T*>(arguments[index]);
}

cudaError_t launch(const void* kernel, void** arguments) {
  give_managed_memory(true);
  const std::string& name = state().kernel_names[kernel];
  if (name.find("gpuhost_fill") != std::string::npos) {
    for (std::size_t i = 0; i < argument<std::size_t>(arguments, 1); ++i) {
      argument<char*>(arguments, 0)[i] =
          static_cast<char>(argument<std::uint64_t>(arguments, 2) >> i % 8 * 8);
    }
  } else if (name.find("gpuhost_checksum") != std::string::npos) {
    const auto bytes = argument<std::size_t>(arguments, 1);
    for (std::size_t i = 0; i < bytes; i += 8) {
      std::uint64_t word = 0;
      std::memcpy(&word, argument<char*>(arguments, 0) + i, std::min<std::size_t>(8, bytes - i));
      *argument<std::uint64_t*>(arguments, 2) += gpuhost::checksum_term(word, i / 8);
    }
  }
  return give_managed_memory(false);  // it counts as running until the host waits for it
}

cudaError_t give(auto* to, auto value) {
  *to = value;
  return cudaSuccess;
}

}  // namespace

extern "C" {

cudaError_t cudaGetDeviceCount(int* count) { return give(count, 1); }
cudaError_t cudaGetDevice(int* device) { return give(device, 0); }
cudaError_t cudaDriverGetVersion(int* version) { return give(version, CUDART_VERSION); }
cudaError_t cudaRuntimeGetVersion(int* version) { return give(version, CUDART_VERSION); }
cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  return give(free, *total = 1U << 30);
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* gpu, int /*device*/) {
  const char* const chosen = std::getenv("STAND_IN_CAPABILITY");
  const int capability = chosen != nullptr ? std::atoi(chosen) : 86;
  *gpu = {};
  std::strcpy(gpu->name, "Stand-in");
  gpu->major = capability / 10;
  gpu->minor = capability % 10;
  gpu->integrated = is_set("STAND_IN_INTEGRATED");
  gpu->multiProcessorCount = 8;
  gpu->maxThreadsPerBlock = 1024;
  gpu->memoryBusWidth = 128;
  gpu->l2CacheSize = 1 << 16;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int /*device*/) {
  if (attribute == cudaDevAttrConcurrentManagedAccess) return give(value, !is_set("STAND_IN_WSL"));
  if (attribute != cudaDevAttrComputeMode) return give(value, 1'000'000);  // a clock, in kHz
  return give(value, is_set("STAND_IN_EXCLUSIVE") ? cudaComputeModeExclusiveProcess
                                                  : cudaComputeModeDefault);
}

cudaError_t cudaSetDevice(int /*device*/) {
  const char* const lock = std::getenv("STAND_IN_EXCLUSIVE");
  if (lock == nullptr) return cudaSuccess;
  // Like the context, the lock lasts as long as the process.
  static const int file = open(lock, O_CREAT | O_RDWR | O_CLOEXEC, 0600);
  return flock(file, LOCK_EX | LOCK_NB) == 0 ? cudaSuccess : fail(cudaErrorDevicesUnavailable);
}

cudaError_t cudaMalloc(void** address, std::size_t bytes) {
  return allocate(address, bytes, false);
}
cudaError_t cudaMallocManaged(void** address, std::size_t bytes, unsigned /*flags*/) {
  return allocate(address, bytes, true);
}
cudaError_t cudaFree(void* address) {
  return state().allocations.erase(address) > 0 ? cudaSuccess : fail(cudaErrorInvalidValue);
}

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind /*kind*/) {
  if (to == nullptr) return fail(cudaErrorInvalidValue);
  give_managed_memory(true);
  std::memcpy(to, from, bytes);
  return cudaSuccess;
}
cudaError_t cudaMemset(void* to, int value, std::size_t bytes) {
  std::memset(to, value, bytes);
  return cudaSuccess;
}
cudaError_t cudaMemsetAsync(void* to, int value, std::size_t bytes, cudaStream_t /*stream*/) {
  return cudaMemset(to, value, bytes);
}

cudaError_t cudaDeviceSynchronize() { return give_managed_memory(true); }
cudaError_t cudaStreamSynchronize(cudaStream_t /*stream*/) { return give_managed_memory(true); }
cudaError_t cudaEventCreate(cudaEvent_t* event) { return give(event, nullptr); }
cudaError_t cudaEventRecord(cudaEvent_t /*event*/, cudaStream_t /*stream*/) { return cudaSuccess; }
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t /*start*/, cudaEvent_t /*end*/) {
  return give(milliseconds, 0.01F);
}

cudaError_t cudaGetLastError() { return std::exchange(state().last_error, cudaSuccess); }
const char* cudaGetErrorName(cudaError_t /*error*/) { return "an error"; }
const char* cudaGetErrorString(cudaError_t /*error*/) { return "refused"; }

// What nvcc's own code calls. CUDA 12 launches through the first, and CUDA 13 through the next two.
cudaError_t cudaLaunchKernel(const void* kernel, dim3 /*grid*/, dim3 /*block*/, void** arguments,
                             std::size_t /*shared*/, cudaStream_t /*stream*/) {
  return launch(kernel, arguments);
}
cudaError_t __cudaGetKernel(const void** kernel, const void* stub) { return give(kernel, stub); }
cudaError_t __cudaLaunchKernel(const void* kernel, dim3 /*grid*/, dim3 /*block*/,
                               void** arguments) {
  return launch(kernel, arguments);
}
void __cudaRegisterFunction(void** /*module*/, const char* stub, const char* name) {
  state().kernel_names[stub] = name;
}
unsigned __cudaPushCallConfiguration() { return 0; }
cudaError_t __cudaPopCallConfiguration() { return cudaSuccess; }
void** __cudaRegisterFatBinary() { return nullptr; }
char __cudaInitModule() { return 1; }  // only unoptimised code refers to it
void __cudaRegisterFatBinaryEnd() {}
void __cudaUnregisterFatBinary() {}

}  // extern "C"
