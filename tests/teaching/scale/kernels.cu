#include "kernels.hpp"

__device__ int scaled(int value) {
  // BEGIN SOLUTION
  value = factor * value + OFFSET;
  // END SOLUTION
  return value;
}

__global__ void scale(const int* in, int* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  // BEGIN SOLUTION
  if (i < n) out[i] = scaled(in[i]);
  // END SOLUTION
}

void launch_scale(const int* in, int* out, int n, unsigned blocks, unsigned threads) {
  scale<<<blocks, threads>>>(in, out, n);
}
