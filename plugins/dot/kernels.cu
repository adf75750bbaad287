// Four ways to bring many products together in one float. Each kernel adds a[i] * b[i], for
// every i below n, to *total, which starts at zero. There is a thread for each element, rounded up
// to whole blocks of any multiple of 32 threads.
#include "kernels.cuh"

// The element of this thread. In 32 bits the product would wrap on long vectors.
__device__ inline std::size_t element_index() {
  return static_cast<std::size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
}

// Every thread adds to global memory, so the whole grid queues at one address.
__global__ void dot_global_atomic(const float* a, const float* b, std::size_t n, float* total) {
  // BEGIN SOLUTION
  const std::size_t i = element_index();
  if (i < n) atomicAdd(total, a[i] * b[i]);
  // END SOLUTION
}

// Each block sums in one shared variable, so a 1024-thread block makes one global atomic instead of
// 1024. Its threads still queue, but all the multiprocessors work on their queues at once.
__global__ void dot_shared_atomic(const float* a, const float* b, std::size_t n, float* total) {
  // BEGIN SOLUTION
  __shared__ float block_sum;
  if (threadIdx.x == 0) block_sum = 0;  // shared memory starts with whatever was left in it
  __syncthreads();

  const std::size_t i = element_index();
  if (i < n) atomicAdd(&block_sum, a[i] * b[i]);
  __syncthreads();

  if (threadIdx.x == 0) atomicAdd(total, block_sum);
  // END SOLUTION
}

// Each warp sums in registers first, with five __shfl_down_sync steps, so a 1024-thread block makes
// 32 shared atomics instead of 1024.
__global__ void dot_warp_shuffle(const float* a, const float* b, std::size_t n, float* total) {
  // BEGIN SOLUTION
  __shared__ float block_sum;
  if (threadIdx.x == 0) block_sum = 0;
  __syncthreads();

  // A thread past the end stays and brings a zero, because the mask names all 32 lanes.
  const std::size_t i = element_index();
  float sum = i < n ? a[i] * b[i] : 0;
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down_sync(0xffffffff, sum, offset);
  if (threadIdx.x % 32 == 0) atomicAdd(&block_sum, sum);
  __syncthreads();

  if (threadIdx.x == 0) atomicAdd(total, block_sum);
  // END SOLUTION
}

// The block halves an array of sums between barriers, and needs no shared atomic at all. The launch
// gives it a float a thread, as `extern __shared__ float sums[]`.
__global__ void dot_shared_tree(const float* a, const float* b, std::size_t n, float* total) {
  // BEGIN SOLUTION
  extern __shared__ float sums[];
  const std::size_t i = element_index();
  sums[threadIdx.x] = i < n ? a[i] * b[i] : 0;
  __syncthreads();

  // Rounding up keeps the middle one of an odd count: 96 sums become 48, 24, 12, 6, 3, 2 and 1.
  for (unsigned count = blockDim.x; count > 1;) {
    const unsigned kept = (count + 1) / 2;
    if (threadIdx.x + kept < count) sums[threadIdx.x] += sums[threadIdx.x + kept];
    __syncthreads();
    count = kept;
  }

  if (threadIdx.x == 0) atomicAdd(total, sums[0]);
  // END SOLUTION
}
