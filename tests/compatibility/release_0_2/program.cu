#include <cstdio>

__global__ void count(int* total) { atomicAdd(total, 1); }

int main(int arguments, char**) {
  int* total = nullptr;
  int result = 0;
  cudaMalloc(&total, sizeof result);
  cudaMemset(total, 0, sizeof result);
  count<<<arguments, THREADS>>>(total);
  cudaMemcpy(&result, total, sizeof result, cudaMemcpyDeviceToHost);
  std::printf("%d\n", result);
  cudaFree(total);
}
