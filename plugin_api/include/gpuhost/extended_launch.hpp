// A launch with the features of Hopper and later GPUs, which <<<>>> has no way to ask for:
//
//   gpuhost::ExtendedLaunch{.grid = blocks, .block = 256, .cluster = 4}(kernel, x, y, n);
#pragma once

#if !defined(__CUDACC__) && !defined(GPUHOST_CPU)
#error "include <gpuhost/extended_launch.hpp> from a .cu file: the others are compiled without CUDA"
#endif

#include <cuda_runtime.h>

namespace gpuhost {

struct ExtendedLaunch {
  dim3 grid, block;
  unsigned shared_bytes = 0;
  unsigned cluster = 0;  // the blocks in one, along x; 0 for a launch without clusters

  // The kernel may start while the one ahead of it ends, so it must wait for that one's results
  // itself. NVIDIA calls this a programmatic dependent launch.
  bool starts_early = false;

  template <class... Parameters, class... Arguments>
  void operator()(void (*kernel)(Parameters...), const Arguments&... arguments) const {
    cudaLaunchAttribute attributes[2] = {};
    cudaLaunchConfig_t config{grid, block, shared_bytes, nullptr, attributes, 0};
    if (cluster > 0) {
      attributes[config.numAttrs].id = cudaLaunchAttributeClusterDimension;
      attributes[config.numAttrs++].val.clusterDim = {cluster, 1, 1};
    }
    if (starts_early) {
      attributes[config.numAttrs].id = cudaLaunchAttributeProgrammaticStreamSerialization;
      attributes[config.numAttrs++].val.programmaticStreamSerializationAllowed = 1;
    }
    cudaLaunchKernelEx(&config, kernel, arguments...);
  }
};

}  // namespace gpuhost
