// The functions of libcudart through which device code reaches the runtime: those that nvcc's own
// generated code calls, and those with which a program loads PTX by itself.
//
// A kernel's way from here:
//   1. Registration only notes the fat binary and the kernel's name (registry.hpp).
//   2. cudaLaunchKernel (api/kernel_calls.cpp) calls bind_kernel (runtime/work.cpp), which asks
//      the engine. Here that is the Registry. On first use it loads an Image and translates the
//      kernel (translation/kernel_plan.cpp). It returns a BoundKernel.
//   3. The stream hands that to launch_now (runtime/launch.cpp), whose workers call run_blocks.
//   4. run_clusters (machine/worker.cpp) gives each warp turns, and run_path (machine/paths.cpp)
//      calls the handler of each op.
#include <gpuhost_cpu/runtime_api.hpp>

#include <cstddef>
#include <cstring>
#include <iterator>
#include <string>
#include <vector>

#include "host/modules/emulator/api/kernel_calls.hpp"
#include "host/modules/emulator/ptx/registry.hpp"
#include "host/modules/emulator/runtime/call_lines.hpp"
#include "host/modules/emulator/runtime/errors.hpp"
#include "host/modules/emulator/runtime/refusal.hpp"
#include "host/modules/emulator/runtime/streams.hpp"

using namespace gpuhost::emulator;
using ptx::Registration;
using ptx::registry;

namespace {

// An argument of one launch may make another. A thread's vector would be gone before the program's
// static destructors run, and those may launch too.
struct Configurations {
  cudaLaunchConfig_t stack[16];
  unsigned depth;
};
thread_local Configurations configurations;

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

Registration* __cudaRegisterFatBinary(const void* wrapper) {
  return &registry().add([wrapper] {
    std::vector<ptx::FatBinary> binaries;
    for (const auto bytes : ptx::registered_fat_binaries(wrapper)) {
      binaries.push_back(ptx::read_fat_binary(bytes));
    }
    return binaries;
  });
}

void __cudaRegisterFatBinaryEnd(Registration* /*registration*/) {}

// The code stays, since a static destructor or another thread may still use it.
void __cudaUnregisterFatBinary(Registration* /*registration*/) {}

// nvcc passes these three some more arguments, which say nothing that the PTX does not.
void __cudaRegisterFunction(Registration* registration, const void* kernel, char*,
                            const char* name) {
  registry().add_name(kernel, *registration, name);
}

void __cudaRegisterVar(Registration* registration, const void* variable, char*, const char* name) {
  registry().add_name(variable, *registration, name);
}

void __cudaRegisterManagedVar(Registration* registration, void** pointer, char*, const char* name) {
  registration->managed.emplace_back(pointer, name);
}

// Before the host's code first uses a __managed__ variable.
char __cudaInitModule(Registration* registration) { return registry().load(*registration) ? 1 : 0; }

unsigned __cudaPushCallConfiguration(dim3 blocks, dim3 threads, std::size_t dynamic_bytes,
                                     cudaStream_t stream) {
  if (configurations.depth == std::size(configurations.stack)) {
    return fail_for_lack("the simulator lacks launches that are nested this deeply");
  }
  begin_chevrons();
  configurations.stack[configurations.depth++] = {blocks, threads, dynamic_bytes, stream};
  return cudaSuccess;
}

cudaError_t __cudaPopCallConfiguration(dim3* blocks, dim3* threads, std::size_t* dynamic_bytes,
                                       cudaStream_t* stream) {
  if (configurations.depth == 0) {
    return fail(cudaErrorMissingConfiguration, "a kernel was called without <<<blocks, threads>>>");
  }
  const cudaLaunchConfig_t& top = configurations.stack[--configurations.depth];
  *blocks = top.gridDim;
  *threads = top.blockDim;
  *dynamic_bytes = top.dynamicSmemBytes;
  *stream = top.stream;
  expect_chevron_launch();
  return cudaSuccess;
}

// A kernel's handle is the same address that names it elsewhere.
cudaError_t __cudaGetKernel(const void** handle, const void* kernel) {
  *handle = kernel;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* kernel, dim3 blocks, dim3 threads, void** arguments,
                               std::size_t dynamic_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, blocks, threads, arguments, dynamic_bytes, stream);
}

cudaError_t __cudaLaunchKernel_ptsz(const void* kernel, dim3 blocks, dim3 threads, void** arguments,
                                    std::size_t dynamic_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, blocks, threads, arguments, dynamic_bytes,
                          stream != nullptr ? stream : cudaStreamPerThread);
}

// It takes the text of PTX. Its further arguments are options for the assembler.
cudaError_t cudaLibraryLoadData(Registration** library, const char* code) {
  return answer(__func__, [&] {
    require(library != nullptr && code != nullptr, "a pointer is null");
    if (std::strncmp(code, "\x50\xED\x55\xBA", 4) == 0 || std::strncmp(code, "\177ELF", 4) == 0) {
      require_success(
          fail_for_lack("the simulator's cudaLibraryLoadData takes only the text of PTX"));
    }
    Registration& registration = registry().add(
        [text = std::string(code)] { return std::vector<ptx::FatBinary>{{.ptx = text}}; });
    if (!registry().load(registration)) {
      registry().remove(registration);
      require_success(peek_at_error());
    }
    *library = &registration;
  });
}

cudaError_t cudaLibraryGetKernel(const void** kernel, Registration* library, const char* name) {
  return answer(__func__, [&] {
    pointee(kernel) = registry().kernel_named(pointee(library), &pointee(name));
    if (*kernel == nullptr) require_success(peek_at_error());
  });
}

cudaError_t cudaLibraryUnload(Registration* library) {
  return answer(__func__, [&] {
    await_device();
    registry().remove(pointee(library));
  });
}

}  // extern "C"
#pragma GCC visibility pop
