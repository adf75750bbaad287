// A whole program that leaves some bytes unwritten, in one way for each word.
#include <cstdlib>
#include <string>
#include <vector>

// Both end in padding, which nvcc copies with loads of its own.
struct Best {
  double value;
  int index;
};
struct Ranked {
  long long value;
  short index;
};

template <class Pair>
__global__ void find_best(Pair* best) {
  __shared__ Pair pairs[32];
  const int t = threadIdx.x;
  pairs[t].value = t * 7 % 32;
  pairs[t].index = t;
  __syncthreads();
  for (int half = 16; half > 0; half /= 2) {
    if (t < half && pairs[t + half].value > pairs[t].value) pairs[t] = pairs[t + half];
    __syncthreads();
  }
  if (t == 0) *best = pairs[0];
}

__global__ void set_values(Best* all) { all[threadIdx.x].value = 1; }
__global__ void add_members(const Best* all, double* sums) {
  sums[threadIdx.x] = all[threadIdx.x].value + all[threadIdx.x].index * all[threadIdx.x].index;
}

template <class T>
__global__ void copy(const T* from, T* to) {
  to[threadIdx.x] = from[threadIdx.x];
}

__global__ void fill(float* y, int first, int end) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < first || i >= end) y[i] = 1;
}

__global__ void count(int* total) { atomicAdd(total, 1); }

template <class T>
T* unset(int count) {
  T* memory = nullptr;
  cudaMalloc(&memory, count * sizeof(T));
  return memory;
}

// 1,024 threads fill n floats, except those from `first` up to `end`.
void fill_and_fetch(int n, int first, int end) {
  float* const y = unset<float>(n);
  fill<<<4, 256>>>(y, first, end);
  cudaMemcpy(std::vector<float>(n).data(), y, n * sizeof(float), cudaMemcpyDeviceToHost);
}

int main(int /*count*/, char** words) {
  const std::string scene = words[1];
  Best* const pairs = unset<Best>(32);
  if (scene == "padding") {
    find_best<<<1, 32>>>(pairs);
    find_best<<<1, 32>>>(unset<Ranked>(1));
    copy<<<1, 1>>>(pairs, pairs + 1);
  }
  if (scene == "whole-struct") copy<<<1, 32>>>(pairs, unset<Best>(32));
  if (scene == "used-member") {
    set_values<<<1, 32>>>(pairs);
    add_members<<<1, 32>>>(pairs, unset<double>(32));
  }
  if (scene == "last-element") {
    float* const y = unset<float>(32);
    fill<<<1, 31>>>(y, 0, 0);
    copy<<<1, 32>>>(y, unset<float>(32));
  }
  if (scene == "one-byte") {
    int* const total = unset<int>(1);
    cudaMemset(total, 0, 1);
    count<<<1, 32>>>(total);
  }
  if (scene == "tail") fill_and_fetch(1025, 0, 0);
  if (scene == "gap") fill_and_fetch(1024, 1, std::atoi(words[2]));
  return cudaDeviceSynchronize();
}
