#if __has_include(<cub/device/device_transform.cuh>)
#include <cub/device/device_transform.cuh>

#include "transform.cuh"

namespace vertex {

struct TransformBy {
  Matrix matrix;
  __device__ Vertex operator()(Vertex v) const { return transform(matrix, v); }
};

}  // namespace vertex

const char* vertex::why_no_cub() { return ""; }

void vertex::launch_cub(const Job& job) {
  cub::DeviceTransform::Transform(job.in, job.out, job.count, TransformBy{job.matrix});
}

#else
#include "vertex.hpp"

const char* vertex::why_no_cub() { return "this toolkit's CUB has no DeviceTransform"; }
void vertex::launch_cub(const Job& /*job*/) {}
#endif
