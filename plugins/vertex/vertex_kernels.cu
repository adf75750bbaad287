// Two ways to keep memory busy while each load takes hundreds of cycles: many threads with one load
// in flight each, or a few threads with several.
//
// Both kernels set out[i] = transform(matrix, in[i]) for every i below count, whatever the grid.
// The exercise keeps count + 8 * (threads in the grid) within an int.
#include "transform.cuh"

namespace vertex {

// A warp stalls at the first use of its one load, so only other warps can fill the wait.
__global__ void many_threads(Matrix matrix, const Vertex* in, Vertex* out, int count) {
  // BEGIN SOLUTION
  const int stride = gridDim.x * blockDim.x;
#pragma unroll 1  // or the compiler would turn this into the other kernel
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += stride) {
    out[i] = transform(matrix, in[i]);
  }
  // END SOLUTION
}

// A load does not stall a warp; the first use of its result does. So a thread that issues Depth
// loads before any arithmetic waits once for all of them, at the price of registers to hold them.
template <int Depth>
__global__ void few_threads(Matrix matrix, const Vertex* in, Vertex* out, int count) {
  // BEGIN SOLUTION
  const int stride = gridDim.x * blockDim.x;
  int i = blockIdx.x * blockDim.x + threadIdx.x;

  // A thread's vertices lie a grid apart, so each load of a warp still covers adjacent addresses.
#pragma unroll 1
  for (; i + (Depth - 1) * stride < count; i += Depth * stride) {
    Vertex loaded[Depth];
#pragma unroll
    for (int k = 0; k < Depth; ++k) loaded[k] = in[i + k * stride];
#pragma unroll
    for (int k = 0; k < Depth; ++k) out[i + k * stride] = transform(matrix, loaded[k]);
  }

  // The remainder: fewer than Depth vertices are left for this thread.
#pragma unroll 1
  for (; i < count; i += stride) out[i] = transform(matrix, in[i]);
  // END SOLUTION
}

void launch_teaching(int depth, const Job& job, unsigned blocks, unsigned threads) {
  if (depth == 1) many_threads<<<blocks, threads>>>(job.matrix, job.in, job.out, job.count);
  if (depth == 2) few_threads<2><<<blocks, threads>>>(job.matrix, job.in, job.out, job.count);
  if (depth == 4) few_threads<4><<<blocks, threads>>>(job.matrix, job.in, job.out, job.count);
  if (depth == 8) few_threads<8><<<blocks, threads>>>(job.matrix, job.in, job.out, job.count);
}

int most_threads(int depth) {
  cudaFuncAttributes attributes{};
  if (depth == 1) cudaFuncGetAttributes(&attributes, many_threads);
  if (depth == 2) cudaFuncGetAttributes(&attributes, few_threads<2>);
  if (depth == 4) cudaFuncGetAttributes(&attributes, few_threads<4>);
  if (depth == 8) cudaFuncGetAttributes(&attributes, few_threads<8>);
  return attributes.maxThreadsPerBlock;
}

}  // namespace vertex
