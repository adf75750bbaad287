// Bugs at or past the edge of what the CPU's checker sees. They keep the comparison fair.
#pragma once

#include "specimen.cuh"

namespace planted {

__global__ void barrier_inside_guard(Memory m, bool fixed) {
  m.y[place()] = m.x[place()];
  if (fixed || threadIdx.x < 48) __syncthreads();
}

__global__ void past_local_array(Memory m, bool fixed) {
  int window[4];
  for (int k = 0; k < 4; ++k) window[k] = m.x[k];
  m.scratch[place()] = window[m.x[fixed ? 2 : 3]];
  m.y[place()] = m.x[place()];
}

__global__ void copy_x(const int* x, int* to) { to[place()] = x[place()]; }

inline void copy_of_unwritten(Memory m, bool fixed) {
  copy_x<<<blocks, threads>>>(m.x, m.y);
  copy_x<<<fixed ? blocks : blocks - 1, threads>>>(m.x, m.scratch);
  int copy[count];
  cudaMemcpy(copy, m.scratch, sizeof copy, cudaMemcpyDeviceToHost);
}

inline void race_between_streams(Memory m, bool fixed) {
  cudaStream_t streams[2];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  copy_x<<<blocks, threads, 0, streams[0]>>>(m.x, m.scratch);
  copy_x<<<blocks, threads, 0, streams[fixed ? 0 : 1]>>>(m.scratch, m.y);
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
}

inline std::vector<Specimen> outliers() {
  return {{"barrier-inside-guard", start<barrier_inside_guard>, same_as_x},
          {"past-local-array", start<past_local_array>, same_as_x},
          {"copy-of-unwritten", copy_of_unwritten, same_as_x},
          {"race-between-streams", race_between_streams, same_as_x}};
}

}  // namespace planted
