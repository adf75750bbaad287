#pragma once

#include "expect.cuh"

namespace spaces {

__constant__ int primes[4] = {2, 3, 5, 7}, scale = 10;
__constant__ float weights[3];
__constant__ int below(-2);
__device__ const int squares[] = {0, 1, 4, 9};
static __device__ int2 answer;

template <class T>
__device__ T& block_cell() {
  [[maybe_unused]] __shared__ T cell;
  return cell;
}

__global__ void transposes() {
  alignas(64) __shared__ unsigned tile[8][9], corner;
  __shared__ struct { int low, high; } range;
  tile[threadIdx.y][threadIdx.x] = 100 * blockIdx.x + 10 * threadIdx.y + threadIdx.x;
  if (threadIdx.x == 7 && threadIdx.y == 7) {
    corner = blockIdx.x;
    range = {1, 2};
    block_cell<int>() = 3;
    block_cell<float>() = 4;
  }
  __syncthreads();
  const auto mirrored = [] { return tile[threadIdx.x][threadIdx.y]; };
  EXPECT(below == -2);
  EXPECT(mirrored() == 100 * blockIdx.x + 10 * threadIdx.x + threadIdx.y);
  EXPECT(corner == blockIdx.x && range.high == 2 && sizeof tile == 288);
  EXPECT(hidden(reinterpret_cast<std::size_t>(&corner)) % 64 == 0);
  EXPECT(block_cell<int>() == 3 && block_cell<float>() == 4);
}

template <class T>
__global__ void reverses() {
  extern __shared__ __align__(16) unsigned char bytes[];
  extern __shared__ float4 same_place[];
  T* const values = reinterpret_cast<T*>(bytes);
  values[threadIdx.x] = blockIdx.x + threadIdx.x;
  __syncthreads();
  EXPECT(values[blockDim.x - 1 - threadIdx.x] == blockIdx.x + blockDim.x - 1 - threadIdx.x);
  EXPECT(static_cast<void*>(same_place) == bytes);
}

__global__ void reads_variables() {
  EXPECT(primes[hidden(3)] * scale == 70 && squares[hidden(3)] == 9);
  EXPECT(weights[0] == 0 && weights[1] == 0.5F && weights[2] == 0.25F);
  answer = make_int2(4, 2);
}

inline void run() {
  transposes<<<50, dim3(8, 8)>>>();
  reverses<double><<<20, 100, 100 * sizeof(double)>>>();

  const float given[] = {0.5F, 0.25F, 1, 1};
  EXPECT_ON_HOST(cudaMemcpyToSymbol(weights, given, 8, 4) == cudaSuccess);
  EXPECT_ON_HOST(cudaMemcpyToSymbol(weights, given, sizeof given) == cudaErrorInvalidValue);
  cudaGetLastError();
  reads_variables<<<1, 1>>>();
  int2 got{};
  std::size_t bytes = 0;
  EXPECT_ON_HOST(cudaMemcpyFromSymbol(&got, answer, sizeof got) == cudaSuccess && got.y == 2);
  EXPECT_ON_HOST(cudaGetSymbolSize(&bytes, primes) == cudaSuccess && bytes == 16);
}

}  // namespace spaces
