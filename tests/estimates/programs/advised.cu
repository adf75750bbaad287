// Each kernel has one waste. With `mended` it does what --explain advises, and nothing else
// changes.
#include <cstdio>

constexpr int side = 1024;
constexpr int n = side * side;
constexpr int block = 256;

__device__ int thread_number() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ unsigned scramble(unsigned i) { return (i * 2654435761U ^ i * i * 40503U) >> 7; }

__device__ float warp_sum(float value) {
  for (int step = 16; step > 0; step /= 2) value += __shfl_down_sync(~0U, value, step);
  return value;
}

template <bool mended>
__global__ void tile_columns(const float* in, float* out) {
  __shared__ float tile[32][mended ? 33 : 32];
  const int at = (blockIdx.y * 32 + threadIdx.y) * side + blockIdx.x * 32 + threadIdx.x;
  tile[threadIdx.y][threadIdx.x] = in[at];
  __syncthreads();
  out[at] = tile[threadIdx.x][threadIdx.y];  // <b>&
}

template <bool mended>
__global__ void shared_stride(float* out) {
  __shared__ volatile float words[4 * block];
  const int own = mended ? threadIdx.x : 4 * threadIdx.x;
  for (int round = 0; round < 16; ++round) words[own] = round;
  out[thread_number()] = words[own];
}

template <bool mended>
__global__ void columns(const float* in, float* out) {
  const int x = blockIdx.x * 32 + threadIdx.x;
  const int y = blockIdx.y * 32 + threadIdx.y;
  const int at = mended ? y * side + x : x * side + y;
  out[at] = in[at];
}

template <bool mended>
__global__ void narrow_block(const float* in, float* out) {
  const int at =
      (blockIdx.y * blockDim.y + threadIdx.y) * side + blockIdx.x * blockDim.x + threadIdx.x;
  out[at] = in[at];
}

template <bool mended>
__global__ void fields(const float* in, float* out) {
  out[thread_number()] = in[mended ? thread_number() : 8 * thread_number()];
}

template <bool mended>
__global__ void scattered(const float* in, float* out) {
  out[thread_number()] = in[mended ? thread_number() : scramble(thread_number()) % n];
}

template <bool mended>
__global__ void misaligned(float* out) {
  for (int row = 0; row < 4; ++row) out[row * n + thread_number() + (mended ? 8 : 1)] = 1;
}

__constant__ float constant_table[block];

template <bool mended>
__global__ void table(const float* in, float* out) {
  const float* const values = mended ? in : constant_table;
  out[thread_number()] = values[threadIdx.x];
}

template <bool mended>
__global__ void sum_by_threads(const float* in, float* out) {
  __shared__ float sums[32];
  const float value = in[thread_number()];
  if (!mended) atomicAdd(out, value);
  if (!mended) return;
  const float sum = warp_sum(value);
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = sum;
  __syncthreads();
  const float total = warp_sum(sums[threadIdx.x % 32]);
  if (threadIdx.x == 0) atomicAdd(out, total);
}

template <bool mended>
__global__ void sum_by_blocks(const float* in, float* out) {
  float sum = 0;
  for (int i = thread_number(); i < n; i += gridDim.x * blockDim.x) sum += in[i];
  sum = warp_sum(sum);
  if (threadIdx.x == 0) atomicAdd(out, sum);
}

template <bool mended>
__global__ void sum_in_shared(const float* in, float* out) {
  __shared__ float sum;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  const float value = mended ? warp_sum(in[thread_number()]) : in[thread_number()];
  if (!mended || threadIdx.x % 32 == 0) atomicAdd(&sum, value);
  __syncthreads();
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

template <bool mended>
__global__ void divisions(float* out, unsigned long divisor) {
  unsigned long value = thread_number() * 0x123456789UL;
  for (int i = 0; i < 4; ++i) value += value / (mended ? 16 : divisor + i);
  out[thread_number()] = value;
}

template <bool mended>
__global__ void own_array(const float* in, float* out, int count) {
  float values[16];
#pragma unroll(mended ? 16 : 1)
  for (int i = 0; i < 16; ++i) values[i] = threadIdx.x * i + count;
  float sum = in[thread_number()];
#pragma unroll(mended ? 16 : 1)
  for (int i = 0; i < 16; ++i) sum = sum * values[i] + values[15 - i];
  out[thread_number()] = sum;
}

template <bool mended>
__global__ __launch_bounds__(1024, mended ? 1 : 2) void crowded(const float* in, float* out) {
  float values[48];
  for (int i = 0; i < 48; ++i) values[i] = static_cast<const volatile float*>(in)[i];
  for (int i = 0; i < 48; ++i) static_cast<volatile float*>(out)[i] = values[47 - i];
}

template <bool mended>
__global__ void literals(const float* in, float* out) {
  float value = in[thread_number()];
  for (int i = 0; i < 16; ++i) value = mended ? value * 0.3F + 0.1F : value * 0.3 + 0.1;
  out[thread_number()] = value;
}

template <bool mended>
__global__ void neighbours(const float* in, float* out) {
  __shared__ float values[1024];
  float value = in[thread_number()];
  for (int round = 0; round < 16; ++round) {
    if (mended) {
      value += __shfl_xor_sync(~0U, value, 1);
      continue;
    }
    values[threadIdx.x] = value;
    __syncthreads();
    value += values[threadIdx.x ^ 1];
    __syncthreads();
  }
  out[thread_number()] = value;
}

template <bool mended>
__global__ void two_ways(float* out, int rounds) {
  float value = threadIdx.x;
  if (mended ? threadIdx.x < block / 2 : threadIdx.x % 2 == 0) {
    for (int i = 0; i < rounds; ++i) value = value * value + 1;
  } else {
    for (int i = 0; i < rounds; ++i) value = value * 3 - 2;
  }
  out[thread_number()] = value;
}

template <bool mended>
__global__ void half_warps(float* out, int rounds) {
  if (thread_number() > n / 16) return;
  float value = threadIdx.x;
  for (int i = 0; i < rounds; ++i) value = value * value + 1;
  out[thread_number()] = value;
}

template <bool mended>
__global__ void window(const float* in, float* out) {
  __shared__ float tile[block + 64];
  const float* values = in + blockIdx.x * block;
  if (mended) {
    for (int i = threadIdx.x; i < block + 64; i += block) tile[i] = values[i];
    __syncthreads();
    values = tile;
  }
  float sum = 0;
  for (int i = 0; i < 64; ++i) sum += values[threadIdx.x + i];
  out[thread_number()] = sum;
}

template <bool mended>
__global__ void one_load_at_a_time(const float* in, float* out) {
  const int threads = gridDim.x * blockDim.x;
  float sum = 0;
#pragma unroll 1
  for (int i = thread_number(); i < (mended ? n : 4 * n); i += threads) {
    const float4 four = mended ? reinterpret_cast<const float4*>(in)[i] : float4{in[i]};
    sum += four.x + four.y + four.z + four.w;
  }
  out[thread_number()] = sum;
}

// These differ only in how they are launched.
__device__ void scale(const float* in, float* out, int count) {
  for (int i = thread_number(); i < count; i += gridDim.x * blockDim.x) out[i] = 2 * in[i];
}
template <bool mended>
__global__ void few_blocks(const float* in, float* out) {
  scale(in, out, n);
}
template <bool mended>
__global__ void greedy_blocks(const float* in, float* out) {
  scale(in, out, n);
}
template <bool mended>
__global__ void one_warp_blocks(const float* in, float* out) {
  float sum = 0;
#pragma unroll 1
  for (int i = thread_number(); i < 8 * n; i += gridDim.x * blockDim.x) sum += in[i];
  out[thread_number()] = sum;
}
template <bool mended>
__global__ void tiny_blocks(float* out) {
  out[thread_number()] = 1;
}

template <bool mended>
void launch_all(const float* in, float* out) {
  const int grid = n / block;
  const dim3 tiles(side / 32, side / 32);
  const dim3 narrow(mended ? 32 : 2, mended ? 8 : 128);
  tile_columns<mended><<<tiles, dim3(32, 32)>>>(in, out);
  shared_stride<mended><<<grid, block>>>(out);
  columns<mended><<<tiles, dim3(32, 32)>>>(in, out);
  narrow_block<mended><<<dim3(side / narrow.x, side / narrow.y), narrow>>>(in, out);
  fields<mended><<<grid, block>>>(in, out);
  scattered<mended><<<grid, block>>>(in, out);
  misaligned<mended><<<grid, block>>>(out);
  table<mended><<<grid, block>>>(in, out);
  sum_by_threads<mended><<<n / 1024, 1024>>>(in, out);
  sum_by_blocks<mended><<<mended ? 1024 : n / 32, 32>>>(in, out);
  sum_in_shared<mended><<<grid / 4, block>>>(in, out);
  divisions<mended><<<grid, block>>>(out, 16);
  own_array<mended><<<grid, block>>>(in, out, 16);
  crowded<mended><<<1, 32>>>(in, out);
  literals<mended><<<grid, block>>>(in, out);
  neighbours<mended><<<n / 1024, 1024>>>(in, out);
  two_ways<mended><<<grid, block>>>(out, 64);
  half_warps<mended><<<n / 16 / (mended ? 32 : 16) + 1, mended ? 32 : 16>>>(out, 2048);
  window<mended><<<grid, block>>>(in, out);
  one_load_at_a_time<mended><<<grid / 16, block>>>(in, out);
  few_blocks<mended><<<mended ? grid : 8, block>>>(in, out);
  greedy_blocks<mended><<<grid, 64, mended ? 0 : 48 << 10>>>(in, out);
  one_warp_blocks<mended><<<mended ? 1056 : 8448, mended ? block : 32>>>(in, out);
  tiny_blocks<mended><<<n / (mended ? block : 32), mended ? block : 32>>>(out);
}

int main() {
  float* in = nullptr;
  float* out = nullptr;
  cudaMalloc(&in, 8 * n * sizeof(float));
  cudaMalloc(&out, 8 * n * sizeof(float));
  cudaMemset(in, 0, 8 * n * sizeof(float));
  launch_all<false>(in, out);
  launch_all<true>(in, out);
  const cudaError_t error = cudaDeviceSynchronize();
  std::puts(cudaGetErrorName(error));
  return error;
}
