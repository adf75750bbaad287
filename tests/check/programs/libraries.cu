// NVIDIA's header libraries, used rightly; or wrongly if the program is given a word.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <cub/block/block_scan.cuh>
#include <cuda/barrier>

namespace groups = cooperative_groups;

constexpr int threads = 128;
constexpr int blocks = 4;
constexpr int count = 20000;  // several tiles, so that the scans look back

struct IsOdd {
  __device__ bool operator()(int value) const { return value % 2 != 0; }
};

__global__ void scan_blocks(int* data) {
  using Scan = cub::BlockScan<int, threads>;
  __shared__ Scan::TempStorage storage;
  int& own = data[blockIdx.x * threads + threadIdx.x];
  Scan(storage).InclusiveSum(own, own);
}

__global__ void sum_in_groups(int* data) {
  const auto tile = groups::tiled_partition<16>(groups::this_thread_block());
  const auto grid = groups::this_grid();
  const int sum = groups::reduce(tile, data[grid.thread_rank()], groups::plus<int>());
  grid.sync();
  data[grid.size() - 1 - grid.thread_rank()] = sum;
}

__global__ void reverse_through_barrier(int* data) {
  __shared__ int tile[threads];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  const auto block = groups::this_thread_block();
  if (threadIdx.x == 0) init(&barrier, threads);
  block.sync();
  int* const own = data + blockIdx.x * threads;
  cuda::memcpy_async(block, tile, own, sizeof tile, barrier);
  barrier.arrive_and_wait();
  own[threadIdx.x] = tile[threads - 1 - threadIdx.x];
}

int main(int words, char**) {
  thrust::device_vector<int> values(count), odd(count);
  thrust::sequence(values.begin(), values.end(), count, -1);
  if (words > 1) return thrust::reduce(values.begin(), values.end() + 8) == 0;

  thrust::sort(values.begin(), values.end());
  const auto end = thrust::copy_if(values.begin(), values.end(), odd.begin(), IsOdd());
  thrust::inclusive_scan(odd.begin(), end, odd.begin());
  if (end[-1] != count / 2 * (count / 2)) return 7;

  int* data = values.data().get();
  void* arguments[] = {&data};
  scan_blocks<<<blocks, threads>>>(data);
  cudaLaunchCooperativeKernel(reinterpret_cast<const void*>(sum_in_groups), blocks, threads,
                              arguments);
  reverse_through_barrier<<<blocks, threads>>>(data);
  return cudaDeviceSynchronize();
}
