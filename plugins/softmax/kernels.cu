// Four ways to take the softmax of each row of a matrix of logits:
//
//   y[i] = exp(x[i] - max) / sum,   where max is the row's largest logit,
//                                   and sum adds up exp(x[i] - max) over the row.
//
// Subtracting the maximum changes nothing on paper, but expf overflows above 88. A thread keeps its
// running sum in a double, since a float that has grown large rounds small terms away.
#include <cfloat>

#include "kernels.cuh"

// The index of this thread in the grid. In 32 bits the product would wrap.
__device__ inline std::size_t thread_index() {
  return static_cast<std::size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
}

// A thread goes along its row three times: for the maximum, for the sum, and to write. The lanes of
// a warp are a whole row apart, so each uses only 4 bytes of the 32-byte sector that it fetches.
__global__ void softmax_thread(const float* x, float* y, std::size_t rows, std::size_t columns) {
  // BEGIN SOLUTION
  const std::size_t row = thread_index();
  if (row >= rows) return;
  x += row * columns;
  y += row * columns;

  float max = -FLT_MAX;
  for (std::size_t i = 0; i < columns; ++i) max = fmaxf(max, x[i]);
  double sum = 0;
  for (std::size_t i = 0; i < columns; ++i) sum += expf(x[i] - max);
  const float scale = 1 / static_cast<float>(sum);
  for (std::size_t i = 0; i < columns; ++i) y[i] = expf(x[i] - max) * scale;
  // END SOLUTION
}

// These give every lane the maximum, or the sum, of its warp's 32 values, in five steps of
// __shfl_xor_sync.
__device__ inline float warp_max(float value) {
  // BEGIN SOLUTION
  for (int offset = 16; offset > 0; offset /= 2) {
    value = fmaxf(value, __shfl_xor_sync(0xffffffff, value, offset));
  }
  // END SOLUTION
  return value;
}

__device__ inline float warp_sum(float value) {
  // BEGIN SOLUTION
  for (int offset = 16; offset > 0; offset /= 2) {
    value += __shfl_xor_sync(0xffffffff, value, offset);
  }
  // END SOLUTION
  return value;
}

// A warp shares a row. Neighbouring lanes take neighbouring elements, so a request fetches 4
// sectors instead of 32.
__global__ void softmax_warp(const float* x, float* y, std::size_t rows, std::size_t columns) {
  // BEGIN SOLUTION
  const std::size_t row = thread_index() / 32;
  if (row >= rows) return;  // the whole warp leaves, so no shuffle misses a lane
  x += row * columns;
  y += row * columns;
  const unsigned lane = threadIdx.x % 32;

  float max = -FLT_MAX;
  for (std::size_t i = lane; i < columns; i += 32) max = fmaxf(max, x[i]);
  max = warp_max(max);
  double sum = 0;
  for (std::size_t i = lane; i < columns; i += 32) sum += expf(x[i] - max);
  const float scale = 1 / warp_sum(static_cast<float>(sum));
  for (std::size_t i = lane; i < columns; i += 32) y[i] = expf(x[i] - max) * scale;
  // END SOLUTION
}

// The same for a block: each warp leaves its result in shared memory, and then combines them all.
// A kernel may call each of the two only once, since a second call would overwrite the shared array
// while slower warps still read it.
__device__ inline float block_max(float value) {
  // BEGIN SOLUTION
  __shared__ float maxima[32];
  const unsigned lane = threadIdx.x % 32;
  value = warp_max(value);
  if (lane == 0) maxima[threadIdx.x / 32] = value;
  __syncthreads();
  value = warp_max(lane < blockDim.x / 32 ? maxima[lane] : -FLT_MAX);
  // END SOLUTION
  return value;
}

__device__ inline float block_sum(float value) {
  // BEGIN SOLUTION
  __shared__ float sums[32];
  const unsigned lane = threadIdx.x % 32;
  value = warp_sum(value);
  if (lane == 0) sums[threadIdx.x / 32] = value;
  __syncthreads();
  value = warp_sum(lane < blockDim.x / 32 ? sums[lane] : 0);
  // END SOLUTION
  return value;
}

// A block shares a row. A few long rows now keep many more warps busy. And fewer rows are under way
// at once, so a row is more often still in a cache when it is read again.
__global__ void softmax_block(const float* x, float* y, std::size_t /*rows*/, std::size_t columns) {
  // BEGIN SOLUTION
  x += blockIdx.x * columns;
  y += blockIdx.x * columns;

  float max = -FLT_MAX;
  for (std::size_t i = threadIdx.x; i < columns; i += blockDim.x) max = fmaxf(max, x[i]);
  max = block_max(max);
  double sum = 0;
  for (std::size_t i = threadIdx.x; i < columns; i += blockDim.x) sum += expf(x[i] - max);
  const float scale = 1 / block_sum(static_cast<float>(sum));
  for (std::size_t i = threadIdx.x; i < columns; i += blockDim.x) y[i] = expf(x[i] - max) * scale;
  // END SOLUTION
}

// One pass finds both the maximum and the sum, so the row is read twice instead of three times. A
// thread sums against the largest logit that it has seen so far. When it meets a larger one, it
// multiplies its sum by exp(old - new), which gives what it would have had with the new one.
__global__ void softmax_online(const float* x, float* y, std::size_t /*rows*/,
                               std::size_t columns) {
  // BEGIN SOLUTION
  x += blockIdx.x * columns;
  y += blockIdx.x * columns;

  float own_max = -FLT_MAX;
  double sum = 0;
  for (std::size_t i = threadIdx.x; i < columns; i += blockDim.x) {
    // Of exp(old - new) and exp(logit - new), one is always exp(0), so one expf serves for both.
    const float logit = x[i];
    const double smaller = expf(-fabsf(logit - own_max));
    sum = logit > own_max ? sum * smaller + 1 : sum + smaller;
    own_max = fmaxf(own_max, logit);
  }

  // The same correction brings each thread's sum to the maximum of the row.
  const float max = block_max(own_max);
  const float scale = 1 / block_sum(static_cast<float>(sum) * expf(own_max - max));
  for (std::size_t i = threadIdx.x; i < columns; i += blockDim.x) y[i] = expf(x[i] - max) * scale;
  // END SOLUTION
}
