// Every vertex is read once and written once, so the limit is a plain copy: 16 bytes a vertex.
#include <gpuhost/rounding_up.hpp>

#include "transform.cuh"
#include "variants.hpp"

namespace vertex {

// One thread for each pair of vertices, and no loop. Blocks that end make room for new ones, which
// keeps every multiprocessor full to the last and the accesses in one moving window of memory.
__global__ void transform_pairs(Matrix matrix, const Vertex* in, Vertex* out, int count) {
  const int first = 2 * static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (first + 1 < count) {
    // One 16-byte load takes a tenth less time than two threads with 8 bytes each. More loads in a
    // thread, or cache hints, only slow it down.
    const float4 pair = *reinterpret_cast<const float4*>(in + first);
    const Vertex a = transform(matrix, {pair.x, pair.y});
    const Vertex b = transform(matrix, {pair.z, pair.w});
    *reinterpret_cast<float4*>(out + first) = make_float4(a.x, a.y, b.x, b.y);
  } else if (first < count) {
    out[first] = transform(matrix, in[first]);
  }
}

void launch_tuned(const Job& job) {
  constexpr int threads = 256;
  const int blocks = gpuhost::divide_up(job.count, 2 * threads);
  transform_pairs<<<blocks, threads>>>(job.matrix, job.in, job.out, job.count);
}

// The limit: the same bytes, moved by the runtime's own copy. The exercise compares with that, and
// not with the kernel of add_copy_limit, because it is the copy that a program would call.
void launch_copy(const Job& job) {
  cudaMemcpyAsync(job.out, job.in, job.count * sizeof(Vertex), cudaMemcpyDeviceToDevice);
}

}  // namespace vertex
