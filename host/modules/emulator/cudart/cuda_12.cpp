// What libcudart.so.12 has differently from CUDA 13's library: other names, other parameters under
// the same name, and another layout of the device's properties.
#include <gpuhost/rounding_up.hpp>
#include <gpuhost_cpu/graph_api.hpp>
#include <gpuhost_cpu/launch.hpp>
#include <gpuhost_cpu/runtime_api.hpp>

#include <cstddef>
#include <cstring>

#include "host/modules/emulator/cudart/per_thread.hpp"
#include "host/modules/emulator/runtime/device.hpp"
#include "host/modules/emulator/runtime/errors.hpp"

using namespace gpuhost::emulator;

namespace {

// Adjacent fields of cudaDeviceProp, all with the same alignment.
struct Fields {
  std::size_t first, end, alignment;
};

#define FIELDS(first, last)                                            \
  {                                                                    \
    offsetof(cudaDeviceProp, first),                                   \
        offsetof(cudaDeviceProp, last) + sizeof(cudaDeviceProp::last), \
        alignof(decltype(cudaDeviceProp::first))                       \
  }
#define FIELD(name) FIELDS(name, name)

// CUDA 12 has the same fields in this order, and then reserved words.
constexpr std::size_t properties_bytes_in_12 = 1032;
constexpr Fields properties_in_12[] = {
    FIELDS(name, maxGridSize),
    FIELD(clockRate),
    FIELDS(totalConstMem, texturePitchAlignment),
    FIELD(deviceOverlap),
    FIELD(multiProcessorCount),
    FIELD(kernelExecTimeoutEnabled),
    FIELDS(integrated, canMapHostMemory),
    FIELD(computeMode),
    FIELDS(maxTexture1D, maxTexture1DMipmap),
    FIELD(maxTexture1DLinear),
    FIELDS(maxTexture2D, maxSurfaceCubemapLayered),
    FIELDS(surfaceAlignment, unifiedAddressing),
    FIELD(memoryClockRate),
    FIELDS(memoryBusWidth, localL1CacheSupported),
    FIELDS(sharedMemPerMultiprocessor, hostNativeAtomicSupported),
    FIELD(singleToDoublePrecisionPerfRatio),
    FIELDS(pageableMemoryAccess, cooperativeLaunch),
    FIELD(cooperativeMultiDeviceLaunch),
    FIELDS(sharedMemPerBlockOptin, unifiedFunctionPointers),
};

#undef FIELD
#undef FIELDS

cudaError_t get_properties(char* older, int device) {
  cudaDeviceProp newer;
  const cudaError_t error = cudaGetDeviceProperties(older != nullptr ? &newer : nullptr, device);
  if (error != cudaSuccess || older == nullptr) return error;
  std::memset(older, 0, properties_bytes_in_12);
  std::size_t at = 0;
  for (const auto& [first, end, alignment] : properties_in_12) {
    at = gpuhost::round_up(at, alignment);
    std::memcpy(older + at, reinterpret_cast<const char*>(&newer) + first, end - first);
    at += end - first;
  }
  return cudaSuccess;
}

cudaError_t get_version(int* version) {
  const cudaError_t error = cudaRuntimeGetVersion(version);
  if (error == cudaSuccess) *version = 12090;
  return error;
}

// CUDA 12 has a code of its own for a grid or a block that no kernel could have.
cudaError_t launch_kernel(const void* kernel, dim3 blocks, dim3 threads, void** arguments,
                          std::size_t dynamic_bytes, cudaStream_t stream) {
  const cudaError_t error =
      cudaLaunchKernel(kernel, blocks, threads, arguments, dynamic_bytes, stream);
  if (error != cudaErrorInvalidValue || is_possible_shape(blocks, threads)) return error;
  return fail(cudaErrorInvalidConfiguration, "");  // the first cause is kept
}

cudaError_t prefetch(const void* start, std::size_t bytes, int device, cudaStream_t stream) {
  return cudaMemPrefetchAsync(start, bytes, gpuhost::cpu::location_of(device), 0, stream);
}

cudaError_t advise(const void* start, std::size_t bytes, cudaMemoryAdvise advice, int device) {
  return cudaMemAdvise(start, bytes, advice, gpuhost::cpu::location_of(device));
}

// The rest lack only the data of edges.

cudaError_t get_capture_id(cudaStream_t stream, cudaStreamCaptureStatus* status,
                           unsigned long long* id) {
  return cudaStreamGetCaptureInfo(stream, status, id);
}

cudaError_t get_capture_info(cudaStream_t stream, cudaStreamCaptureStatus* status,
                             unsigned long long* id, cudaGraph_t* graph,
                             const cudaGraphNode_t** dependencies, std::size_t* count) {
  return cudaStreamGetCaptureInfo(stream, status, id, graph, dependencies, nullptr, count);
}

cudaError_t update_capture(cudaStream_t stream, cudaGraphNode_t* dependencies, std::size_t count,
                           unsigned flags) {
  return cudaStreamUpdateCaptureDependencies(stream, dependencies, nullptr, count, flags);
}

cudaError_t add_node(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                     std::size_t count, cudaGraphNodeParams* parameters) {
  return cudaGraphAddNode(node, graph, dependencies, nullptr, count, parameters);
}

cudaError_t get_edges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                      std::size_t* count) {
  return cudaGraphGetEdges(graph, from, to, nullptr, count);
}

template <auto call>
cudaError_t get_neighbours(cudaGraphNode_t node, cudaGraphNode_t* nodes, std::size_t* count) {
  return call(node, nodes, nullptr, count);
}

template <auto call>
cudaError_t change_edges(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                         std::size_t count) {
  return call(graph, from, to, nullptr, count);
}

}  // namespace

// A program asks for a name with the version of the library that it was linked to. CMakeLists.txt
// gives version 13 to the usual function of each of these names.
#define IN_12(name, function)             \
  GPUHOST_SYNONYM(in_12_##name, function) \
  __asm__(".symver in_12_" #name ", " #name "@libcudart.so.12");

extern "C" {

// clang-format off
IN_12(cudaRuntimeGetVersion, get_version)
IN_12(cudaGetDeviceProperties, get_properties)
IN_12(cudaLaunchKernel, launch_kernel)
IN_12(cudaLaunchKernel_ptsz, PerThread<launch_kernel>::run)
IN_12(cudaMemPrefetchAsync, prefetch)
IN_12(cudaMemPrefetchAsync_ptsz, PerThread<prefetch>::run)
IN_12(cudaMemAdvise, advise)
IN_12(cudaStreamGetCaptureInfo, get_capture_id)
IN_12(cudaStreamGetCaptureInfo_ptsz, PerThread<get_capture_id>::run)
IN_12(cudaStreamUpdateCaptureDependencies, update_capture)
IN_12(cudaStreamUpdateCaptureDependencies_ptsz, PerThread<update_capture>::run)
IN_12(cudaGraphAddNode, add_node)
IN_12(cudaGraphGetEdges, get_edges)
IN_12(cudaGraphNodeGetDependencies, get_neighbours<cudaGraphNodeGetDependencies>)
IN_12(cudaGraphNodeGetDependentNodes, get_neighbours<cudaGraphNodeGetDependentNodes>)
IN_12(cudaGraphAddDependencies, change_edges<cudaGraphAddDependencies>)
IN_12(cudaGraphRemoveDependencies, change_edges<cudaGraphRemoveDependencies>)

// Names that CUDA 13 no longer has.
GPUHOST_SYNONYM(cudaGetDeviceProperties_v2, get_properties)
GPUHOST_SYNONYM(cudaEventElapsedTime_v2, cudaEventElapsedTime)
GPUHOST_SYNONYM(cudaMemAdvise_v2, cudaMemAdvise)
GPUHOST_SYNONYM(cudaMemPrefetchAsync_v2, cudaMemPrefetchAsync)
GPUHOST_PER_THREAD(cudaMemPrefetchAsync_v2_ptsz, cudaMemPrefetchAsync)
GPUHOST_SYNONYM(cudaStreamGetCaptureInfo_v2, get_capture_info)
GPUHOST_PER_THREAD(cudaStreamGetCaptureInfo_v2_ptsz, get_capture_info)
GPUHOST_SYNONYM(cudaStreamGetCaptureInfo_v3, cudaStreamGetCaptureInfo)
GPUHOST_PER_THREAD(cudaStreamGetCaptureInfo_v3_ptsz, cudaStreamGetCaptureInfo)
GPUHOST_SYNONYM(cudaStreamUpdateCaptureDependencies_v2, cudaStreamUpdateCaptureDependencies)
GPUHOST_PER_THREAD(cudaStreamUpdateCaptureDependencies_v2_ptsz, cudaStreamUpdateCaptureDependencies)
GPUHOST_SYNONYM(cudaGraphAddNode_v2, cudaGraphAddNode)
GPUHOST_SYNONYM(cudaGraphGetEdges_v2, cudaGraphGetEdges)
GPUHOST_SYNONYM(cudaGraphNodeGetDependencies_v2, cudaGraphNodeGetDependencies)
GPUHOST_SYNONYM(cudaGraphNodeGetDependentNodes_v2, cudaGraphNodeGetDependentNodes)
GPUHOST_SYNONYM(cudaGraphAddDependencies_v2, cudaGraphAddDependencies)
GPUHOST_SYNONYM(cudaGraphRemoveDependencies_v2, cudaGraphRemoveDependencies)
GPUHOST_SYNONYM(cudaThreadSynchronize, cudaDeviceSynchronize)
GPUHOST_SYNONYM(cudaThreadExit, cudaDeviceReset)
GPUHOST_SYNONYM(cudaThreadGetLimit, cudaDeviceGetLimit)
GPUHOST_SYNONYM(cudaThreadSetLimit, cudaDeviceSetLimit)
GPUHOST_SYNONYM(cudaThreadGetCacheConfig, cudaDeviceGetCacheConfig)
GPUHOST_SYNONYM(cudaThreadSetCacheConfig, cudaDeviceSetCacheConfig)
// clang-format on

}  // extern "C"

#undef IN_12
