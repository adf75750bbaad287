// Fills a vector in the way that its argument names, and then reads all of it in a kernel.
#include <cublas_v2.h>
#include <curand.h>

#include <string>

constexpr int count = 8;

__global__ void keep_positive(float* x) {
  if (x[threadIdx.x] < 0) x[threadIdx.x] = 0;
}

int main(int, char** arguments) {
  const std::string way = arguments[1];
  float *x = nullptr, *y = nullptr;
  cudaMalloc(&x, count * sizeof *x);
  cudaMalloc(&y, count * sizeof *y);

  curandGenerator_t generator = nullptr;
  curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
  curandGenerateUniform(generator, x, count);
  keep_positive<<<1, count>>>(x);

  cublasHandle_t handle = nullptr;
  cublasCreate(&handle);
  if (way == "whole") cublasScopy(handle, count, x, 1, y, 1);
  if (way == "gaps") cublasScopy(handle, count / 2, x, 1, y, 2);
  if (way == "overrun") cublasScopy(handle, count, x, 1, y, 2);
  if (way == "missing") cublasSdgmm(handle, CUBLAS_SIDE_LEFT, count, 1, x, count, x, 1, y, count);
  keep_positive<<<1, count>>>(y);
  cudaDeviceSynchronize();
  cublasDestroy(handle);
  curandDestroyGenerator(generator);
}
