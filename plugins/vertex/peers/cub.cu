#include "../transform.cuh"
#include "../variants.hpp"

#if __has_include(<cub/device/device_transform.cuh>)

#include <cub/device/device_transform.cuh>

#include <gpuhost/cub.hpp>

namespace vertex {

struct TransformBy {
  Matrix matrix;
  __device__ Vertex operator()(Vertex v) const { return transform(matrix, v); }
};

const char* why_no_cub() { return ""; }

void launch_cub(const Job& job) {
  gpuhost::require_cub_success(
      cub::DeviceTransform::Transform(job.in, job.out, job.count, TransformBy{job.matrix}));
}

}  // namespace vertex

#else

const char* vertex::why_no_cub() { return "needs a newer CUB, that of CUDA 12.9 or later"; }

#endif
