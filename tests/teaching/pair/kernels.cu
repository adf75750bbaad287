#include "kernels.hpp"

__global__ void plain(const int* in, int* out, int n) {
  // BEGIN SOLUTION
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * in[i];
  // END SOLUTION
}

__global__ void staged(const int* in, int* out, unsigned n) {
  // BEGIN SOLUTION
  __shared__ int tile[64];
  const unsigned first = blockIdx.x * blockDim.x;
  const unsigned other = 63 - threadIdx.x;
  if (first + other < n) tile[other] = in[first + other];
  __syncthreads();
  if (first + threadIdx.x < n) out[first + threadIdx.x] = 2 * tile[threadIdx.x];
  // END SOLUTION
}

void launch_plain(const int* in, int* out, int n) { plain<<<blocks_of_64(n), 64>>>(in, out, n); }
void launch_staged(const int* in, int* out, int n) { staged<<<blocks_of_64(n), 64>>>(in, out, n); }
