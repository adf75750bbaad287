// The limit: the same bytes, moved by the runtime's own copy.
#include "vertex.hpp"

namespace vertex {

void launch_copy(const Job& job) {
  cudaMemcpyAsync(job.out, job.in, job.count * sizeof(Vertex), cudaMemcpyDeviceToDevice);
}

}  // namespace vertex
