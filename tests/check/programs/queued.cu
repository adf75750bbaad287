// A whole program whose host and streams work side by side, in one way for each word.
#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <string>
#include <thread>

__global__ void fill(int* data) { data[threadIdx.x] = 7; }
__global__ void add_up(const int* data, int* total) { atomicAdd(total, data[threadIdx.x]); }

__global__ void twice(const volatile int* from, int* to) { *to = 2 * *from; }

__global__ void publish(int* data, int* flag) {
  *data = 7;
  __threadfence_system();
  atomicExch(flag, 1);
}

__global__ void await(int* flag) {
  for (int tries = 0; tries < 1000 && atomicAdd(flag, 0) == 0; ++tries) continue;
  __threadfence();
}

constexpr int count = 32;

int* ints(bool is_managed) {
  int* memory = nullptr;
  if (is_managed) cudaMallocManaged(&memory, 2 * count * sizeof(int));
  if (!is_managed) cudaMalloc(&memory, 2 * count * sizeof(int));
  cudaMemset(memory, 0, 2 * count * sizeof(int));
  cudaDeviceSynchronize();
  return memory;
}

void write_with_signals_blocked(volatile int* place) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  *place = 1;
}

int main(int /*count*/, char** words) {
  const std::string scene = words[1];
  const bool is_managed = scene != "between-streams" && scene != "long-queue";
  int* const data = ints(is_managed);
  int* const flag = ints(is_managed);
  int* const total = ints(false);
  cudaStream_t first = nullptr, second = nullptr;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);

  if (scene == "long-queue") {
    fill<<<1, count, 0, first>>>(data);
    for (int i = 0; i < 300; ++i) fill<<<1, 1, 0, first>>>(data);
    add_up<<<1, 1, 0, second>>>(data + 8, total);
    return cudaDeviceSynchronize();
  }
  if (scene == "volatile-data") {
    twice<<<1, 1, 0, first>>>(flag, data);
    return *data;
  }
  publish<<<1, 1, 0, first>>>(data, flag);
  if (scene == "between-streams") {
    await<<<1, 1, 0, second>>>(flag);
    add_up<<<1, 1, 0, second>>>(data, total);
  }
  if (scene == "flag-read" && *static_cast<volatile int*>(flag) == 0) return 5;
  if (scene.compare(0, 4, "flag") == 0 && *static_cast<volatile int*>(data) != 7) return 5;

  // These write beside the data, on a page that the checker has closed.
  if (scene == "blocked-signals") std::thread(write_with_signals_blocked, data + count).join();
  if (scene == "own-handler") {
    std::signal(SIGSEGV, [](int) { _exit(9); });
    static_cast<volatile int*>(data)[count] = 1;
  }
  return cudaDeviceSynchronize();
}
