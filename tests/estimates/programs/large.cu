// Launches on either side of the limit from which the simulator counts only a sample.
#include <cstdio>

__global__ void busy(float* out, unsigned* finished, int rounds) {
  float value = threadIdx.x % 2;
  for (int i = 0; i < rounds; ++i) value = value * value;
  out[blockIdx.x * blockDim.x + threadIdx.x] = value;
  if (threadIdx.x == 0) atomicAdd(finished, 1);
}

__global__ void busy_in_block_0(float* out, int rounds) {
  float value = threadIdx.x % 2;
  for (int i = 0; blockIdx.x == 0 && i < rounds; ++i) value = value * value;
  out[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

int main() {
  constexpr int blocks = 8192;
  float* out = nullptr;
  unsigned* finished = nullptr;
  cudaMalloc(&out, blocks * 32 * sizeof(float));
  cudaMalloc(&finished, sizeof(unsigned));
  cudaMemset(finished, 0, sizeof(unsigned));
  busy_in_block_0<<<blocks, 32>>>(out, 1 << 20);

  cudaEvent_t events[3];
  for (cudaEvent_t& event : events) cudaEventCreate(&event);
  cudaEventRecord(events[0]);
  busy<<<blocks, 32>>>(out, finished, 80'000);
  cudaEventRecord(events[1]);
  busy<<<blocks, 32>>>(out, finished, 1);
  cudaEventRecord(events[2]);

  unsigned count = 0;
  cudaMemcpy(&count, finished, sizeof count, cudaMemcpyDeviceToHost);
  float milliseconds = 0;
  cudaEventElapsedTime(&milliseconds, events[0], events[1]);
  std::printf("%u blocks, %g ms", count, milliseconds);

  busy<<<blocks, dim3(1, 32)>>>(out, finished, 80'000);
  cudaDeviceSynchronize();
}
