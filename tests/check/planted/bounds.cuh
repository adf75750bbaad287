// Stray values go to `scratch`, so that the result stays right.
#pragma once

#include "specimen.cuh"

#include <cstring>

namespace planted {

__device__ int table[threads];
__constant__ int weights[4] = {1, 2, 3, 4};

__global__ void read_past_buffer(Memory m, bool fixed) {
  const int i = place();
  if (!fixed || i + 1 < count) m.scratch[i] = m.x[i + 1];  // <-
  m.y[i] = m.x[i];
}

__global__ void read_before_buffer(Memory m, bool fixed) {
  const int i = place();
  if (!fixed || i > 0) m.scratch[i] = m.x[i - 1];  // <-
  m.y[i] = m.x[i];
}

__global__ void write_past_buffer(Memory m, bool fixed) {
  const int end = fixed ? count : count + 1;
  for (int i = place(); i < end; i += count) m.y[i] = i + 1;  // <-
}

__global__ void write_before_buffer(Memory m, bool fixed) {
  const int i = place();
  if (!fixed || i > 0) m.scratch[i - 1] = i;  // <-
  m.y[i] = m.x[i];
}

__global__ void past_shared_array(Memory m, bool fixed) {
  __shared__ int halo[threads];
  const int t = threadIdx.x;
  if (!fixed || t + 1 < threads) halo[t + 1] = m.x[place()];  // <-
  __syncthreads();
  if (t > 0) m.y[place()] = halo[t];
}

// It lands in the array next door.
__global__ void before_shared_array(Memory m, bool fixed) {
  __shared__ int left[threads];
  __shared__ int right[threads];
  const int t = threadIdx.x;
  left[t] = right[t] = m.x[place()];
  __syncthreads();
  if (!fixed || t > 0) m.scratch[place()] = right[t - 1];  // <-
  m.y[place()] = left[t ^ 32];
}

__global__ void dynamic_shared_too_small(Memory m, bool /*fixed*/) {
  extern __shared__ int staged[];
  staged[threadIdx.x] = m.x[place()];  // <-
  __syncthreads();
  m.y[place()] = staged[threadIdx.x ^ 32];
}

__global__ void past_device_array(Memory m, bool fixed) {
  if (place() < (fixed ? threads : threads + 1)) table[place()] = 1;  // <-
  m.y[place()] = m.x[place()];
}

__global__ void before_device_array(Memory m, bool fixed) {
  const int t = threadIdx.x;
  if (!fixed || t > 0) m.scratch[place()] = table[t - 1];  // <-
  m.y[place()] = m.x[place()];
}

__global__ void past_constant_array(Memory m, bool fixed) {
  m.scratch[place()] = weights[threadIdx.x % (fixed ? 4 : 5)];  // <-
  m.y[place()] = m.x[place()];
}

__global__ void before_constant_array(Memory m, bool fixed) {
  const int tap = static_cast<int>(threadIdx.x % 4) - (fixed ? 0 : 1);
  m.scratch[place()] = weights[tap];  // <-
  m.y[place()] = m.x[place()];
}

__global__ void memcpy_past_buffer(Memory m, bool fixed) {
  const int length = fixed ? count : count + 2;
  if (place() == 0) memcpy(m.scratch, m.x, length * sizeof(int));  // <-
  m.y[place()] = m.x[place()];
}

__global__ void misaligned_load(Memory m, bool fixed) {
  const int4* const quads = reinterpret_cast<const int4*>(m.x + (fixed ? 4 : 1));
  if (place() == 0) *reinterpret_cast<int4*>(m.scratch) = quads[0];  // <-
  m.y[place()] = m.x[place()];
}

__global__ void misaligned_shared_store(Memory m, bool fixed) {
  __shared__ __align__(8) int rows[2 * threads + 2];
  const int first = 2 * threadIdx.x + (fixed ? 2 : 1);
  *reinterpret_cast<int2*>(&rows[first]) = make_int2(m.x[place()], 1);  // <-
  __syncthreads();
  m.y[place()] = rows[first] * rows[first + 1];
}

// Half of the last vector lies outside an allocation of 190 elements.
__global__ void vector_over_the_end(Memory m, bool fixed) {
  const int quads = fixed ? (count - 2) / 4 : (count - 2 + 3) / 4;
  if (place() < quads) reinterpret_cast<int4*>(m.scratch)[place()] = make_int4(1, 2, 3, 4);  // <-
  m.y[place()] = m.x[place()];
}

__global__ void use_after_free(Memory m, bool /*fixed*/) {
  m.scratch[place()] = 1;  // <-
  m.y[place()] = m.x[place()];
}

inline std::vector<Specimen> bad_addresses() {
  const auto with_elements_for_bytes = [](Memory m, bool fixed) {
    dynamic_shared_too_small<<<blocks, threads, fixed ? threads * 4 : threads>>>(m, fixed);
  };
  const auto with_odd_length = [](Memory m, bool fixed) {
    cudaMalloc(&m.scratch, (count - 2) * sizeof(int));
    start<vector_over_the_end>(m, fixed);
    cudaFree(m.scratch);
  };
  const auto with_early_free = [](Memory m, bool fixed) {
    cudaMalloc(&m.scratch, count * sizeof(int));
    if (!fixed) cudaFree(m.scratch);
    start<use_after_free>(m, fixed);
    if (fixed) cudaFree(m.scratch);
  };
  return {{"read-past-buffer", start<read_past_buffer>, same_as_x},
          {"read-before-buffer", start<read_before_buffer>, same_as_x},
          {"write-past-buffer", start<write_past_buffer>, same_as_x},
          {"write-before-buffer", start<write_before_buffer>, same_as_x},
          {"past-shared-array", start<past_shared_array>, x_before_in_block},
          {"before-shared-array", start<before_shared_array>, x_of_other_warp},
          {"dynamic-shared-too-small", with_elements_for_bytes, x_of_other_warp},
          {"past-device-array", start<past_device_array>, same_as_x},
          {"before-device-array", start<before_device_array>, same_as_x},
          {"past-constant-array", start<past_constant_array>, same_as_x},
          {"before-constant-array", start<before_constant_array>, same_as_x},
          {"memcpy-past-buffer", start<memcpy_past_buffer>, same_as_x},
          {"misaligned-load", start<misaligned_load>, same_as_x},
          {"misaligned-shared-store", start<misaligned_shared_store>, same_as_x},
          {"vector-over-the-end", with_odd_length, same_as_x},
          {"use-after-free", with_early_free, same_as_x}};
}

}  // namespace planted
