#pragma once

#include <string_view>

#include "expect.cuh"

namespace runtime {

__global__ void doubles(int* values) {
  EXPECT(values[threadIdx.x] == (threadIdx.x < 2 ? 0x01010101 : 21));
  values[threadIdx.x] *= 2;
}

__global__ void uses_the_heap() {
  int* const values = new int[2]{3, 4};
  EXPECT(hidden(values)[1] == 4);
  delete[] values;
}

inline void copy_and_time() {
  int host[4] = {21, 21, 21, 21};
  int* device = nullptr;
  cudaStream_t stream = nullptr;
  cudaEvent_t start = nullptr;
  cudaEvent_t end = nullptr;
  float milliseconds = -1;
  cudaMalloc(&device, sizeof host);
  cudaStreamCreate(&stream);
  cudaEventCreate(&start);
  cudaEventCreate(&end);
  EXPECT_ON_HOST(reinterpret_cast<std::size_t>(device) % 256 == 0);
  EXPECT_ON_HOST(cudaEventElapsedTime(&milliseconds, start, end) == cudaErrorInvalidResourceHandle);
  cudaGetLastError();

  cudaMemcpy(device, host, sizeof host, cudaMemcpyHostToDevice);
  cudaEventRecord(start, stream);
  cudaMemsetAsync(device, 1, 8, stream);
  doubles<<<1, 4, 0, stream>>>(device);
  cudaEventRecord(end, stream);
  cudaMemcpyAsync(host, device, sizeof host, cudaMemcpyDeviceToHost, stream);
  EXPECT_ON_HOST(cudaStreamSynchronize(stream) == cudaSuccess);
  EXPECT_ON_HOST(host[0] == 0x02020202 && host[3] == 42);
  EXPECT_ON_HOST(cudaEventElapsedTime(&milliseconds, start, end) == cudaSuccess &&
                 milliseconds > 0);

  int column[2] = {};
  cudaMemcpy2D(column, 4, device, 8, 4, 2, cudaMemcpyDeviceToHost);
  EXPECT_ON_HOST(column[0] == 0x02020202 && column[1] == 42);
  cudaEventDestroy(start);
  cudaEventDestroy(end);
  cudaStreamDestroy(stream);
  EXPECT_ON_HOST(cudaFree(device) == cudaSuccess && cudaFree(nullptr) == cudaSuccess);
  EXPECT_ON_HOST(cudaFree(device) == cudaErrorInvalidValue);
  EXPECT_ON_HOST(cudaMalloc(&device, std::size_t{1} << 60) == cudaErrorMemoryAllocation);
  cudaGetLastError();
}

inline void run() {
  copy_and_time();
  uses_the_heap<<<1, 2>>>();

  int value = 0;
  cudaDeviceProp properties{};
  EXPECT_ON_HOST(cudaGetDeviceProperties(&properties, 0) == cudaSuccess &&
                 properties.warpSize == 32);
  EXPECT_ON_HOST(properties.maxThreadsDim[2] == 64 && properties.maxGridSize[1] == 65535);
  EXPECT_ON_HOST(properties.sharedMemPerBlock == 49152 && properties.totalConstMem == 65536);
  cudaDeviceGetAttribute(&value, cudaDevAttrMaxThreadsPerBlock, 0);
  EXPECT_ON_HOST(value == 1024);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&value, doubles, 256, 0);
  EXPECT_ON_HOST(value >= 1);
  EXPECT_ON_HOST(cudaGetErrorName(cudaErrorInvalidValue) ==
                 std::string_view("cudaErrorInvalidValue"));
  EXPECT_ON_HOST(cudaGetErrorString(cudaErrorMemoryAllocation) ==
                 std::string_view("out of memory"));
}

}  // namespace runtime
