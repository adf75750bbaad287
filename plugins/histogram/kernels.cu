// Three ways to count values into bins. Each kernel adds 1 to counts[values.bin_at(i)] for every i
// below values.n. kernels.cuh says how each is launched.
#include "kernels.cuh"

#include <cstddef>

// This thread's place in the grid. In 32 bits the product would wrap on long inputs.
__device__ inline std::size_t thread_index() {
  return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

// Every thread adds to global memory, so the whole grid queues at a few hundred addresses.
__global__ void histogram_global(Values values, unsigned* counts) {
  // BEGIN SOLUTION
  const std::size_t i = thread_index();
  if (i < values.n) atomicAdd(&counts[values.bin_at(i)], 1);
  // END SOLUTION
}

// Sets the block's own counts to zero, since shared memory starts with whatever was left in it.
// There may be more bins than threads.
__device__ void clear_bins(unsigned* own, unsigned bins) {
  // BEGIN SOLUTION
  for (unsigned bin = threadIdx.x; bin < bins; bin += blockDim.x) own[bin] = 0;
  // END SOLUTION
}

// Adds the block's own counts to the global ones. An empty bin needs no atomic.
__device__ void merge_bins(const unsigned* own, unsigned bins, unsigned* counts) {
  // BEGIN SOLUTION
  for (unsigned bin = threadIdx.x; bin < bins; bin += blockDim.x) {
    if (own[bin] != 0) atomicAdd(&counts[bin], own[bin]);
  }
  // END SOLUTION
}

// Each block counts in bins of its own, `extern __shared__ unsigned own[]`. All multiprocessors
// then count at once, and a block makes at most one global atomic for each bin.
__global__ void histogram_shared(Values values, unsigned* counts) {
  // BEGIN SOLUTION
  extern __shared__ unsigned own[];
  clear_bins(own, values.bins);
  __syncthreads();

  const std::size_t i = thread_index();
  if (i < values.n) atomicAdd(&own[values.bin_at(i)], 1);
  __syncthreads();

  merge_bins(own, values.bins, counts);
  // END SOLUTION
}

// Each thread counts many values, so far fewer blocks have to clear and merge their bins. A thread
// steps by the size of the grid, which keeps the lanes of a warp on neighbouring values.
__global__ void histogram_coarsened(Values values, unsigned* counts) {
  // BEGIN SOLUTION
  extern __shared__ unsigned own[];
  clear_bins(own, values.bins);
  __syncthreads();

  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t i = thread_index(); i < values.n; i += stride) {
    atomicAdd(&own[values.bin_at(i)], 1);
  }
  __syncthreads();

  merge_bins(own, values.bins, counts);
  // END SOLUTION
}
