// Memory that nothing wrote, and pointers on the wrong side.
#pragma once

#include "specimen.cuh"

namespace planted {

__global__ void shared_tail_unwritten(Memory m, bool fixed) {
  __shared__ int tile[threads];
  const int t = threadIdx.x;
  if (fixed || t < 50) tile[t] = m.x[place()];
  __syncthreads();
  m.y[place()] = tile[t ^ 32];  // <-
}

__global__ void shared_sum_not_cleared(Memory m, bool fixed) {
  __shared__ int sum;
  if (fixed && threadIdx.x == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, m.x[place()]);  // <-
  __syncthreads();
  if (threadIdx.x == 0) m.y[blockIdx.x] = sum;
}

__global__ void shared_from_other_block(Memory m, bool fixed) {
  __shared__ int one;
  if ((fixed ? threadIdx.x : place()) == 0) one = m.x[0];
  __syncthreads();
  m.y[place()] = one * m.x[place()];  // <-
}

__global__ void scratch_not_cleared(Memory m, bool fixed) {
  if (fixed) m.scratch[place()] = 0;
  m.y[place()] = m.scratch[place()] + m.x[place()];  // <-
}

__global__ void memset_too_short(Memory m, bool /*fixed*/) {
  m.y[place()] = m.scratch[place()] + m.x[place()];  // <-
}

__global__ void host_heap_pointer(Memory m, const int* zeros) {
  m.y[place()] = m.x[place()] + zeros[place()];  // <-
}

__global__ void host_stack_pointer(Memory m, int* done) {
  m.y[place()] = m.x[place()];
  if (place() == 0) *done = 1;  // <-
}

inline void host_reads_device(Memory m, bool fixed) {
  int last = 0;
  if (!fixed) last = m.x[count - 1];  // <-
  if (fixed) cudaMemcpy(&last, &m.x[count - 1], sizeof last, cudaMemcpyDeviceToHost);
  cudaMemcpy(m.y, m.x, last * sizeof(int), cudaMemcpyDeviceToDevice);
}

inline void host_writes_device(Memory m, bool fixed) {
  if (!fixed) m.flags[1] = 0;  // <-
  if (fixed) cudaMemset(&m.flags[1], 0, sizeof(int));
  cudaMemcpy(m.y, m.x, count * sizeof(int), cudaMemcpyDeviceToDevice);
}

inline std::vector<Specimen> misuses() {
  const auto with_elements_for_bytes = [](Memory m, bool fixed) {
    cudaMemset(m.scratch, 0, fixed ? count * sizeof(int) : count);
    start<memset_too_short>(m, fixed);
  };
  const auto with_vector = [](Memory m, bool fixed) {
    const std::vector<int> zeros(count);
    cudaMemcpy(m.scratch, zeros.data(), count * sizeof(int), cudaMemcpyHostToDevice);
    host_heap_pointer<<<blocks, threads>>>(m, fixed ? m.scratch : zeros.data());
    cudaDeviceSynchronize();
  };
  const auto with_local = [](Memory m, bool fixed) {
    int done = 0;
    host_stack_pointer<<<blocks, threads>>>(m, fixed ? m.flags : &done);
    cudaDeviceSynchronize();
  };
  return {{"shared-tail-unwritten", start<shared_tail_unwritten>, x_of_other_warp},
          {"shared-sum-not-cleared", start<shared_sum_not_cleared>, block_sums},
          {"shared-from-other-block", start<shared_from_other_block>, same_as_x},
          {"scratch-not-cleared", start<scratch_not_cleared>, same_as_x},
          {"memset-too-short", with_elements_for_bytes, same_as_x},
          {"host-heap-pointer", with_vector, same_as_x},
          {"host-stack-pointer", with_local, same_as_x},
          {"host-reads-device", host_reads_device, same_as_x},
          {"host-writes-device", host_writes_device, same_as_x}};
}

}  // namespace planted
