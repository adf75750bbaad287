// What the kernels are measured against. CUB has a file of its own, which only nvcc compiles.
#include "vertex.hpp"

namespace vertex {

void launch_copy(const Job& job) {
  cudaMemcpyAsync(job.out, job.in, job.count * sizeof(Vertex), cudaMemcpyDeviceToDevice);
}

#ifdef GPUHOST_CPU
const char* why_no_cub() { return "CUB needs a GPU"; }
void launch_cub(const Job& /*job*/) {}
#endif

}  // namespace vertex
