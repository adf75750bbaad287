// One program for many tests, so that it is compiled once. Its arguments name what it does, in
// turn.
#include <unistd.h>

#include <cassert>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>

__global__ void fill(int* values) { values[threadIdx.x] = threadIdx.x; }
__global__ void idle() {}
__global__ void insist(int wanted) { assert(wanted == 0); }
__global__ void overrun(int* values) { values[threadIdx.x + 1] = 1; }

// An instruction for several GPUs at once, which the simulator does not have.
__global__ void reach_other_gpus([[maybe_unused]] int* values) {
#if __CUDA_ARCH__ >= 900 && CUDART_VERSION >= 12010
  asm volatile("multimem.st.relaxed.gpu.global.u32 [%0], 1;" ::"l"(values));
#endif
}

void play(const std::string& scene, int* values) {
  if (scene == "fill") fill<<<dim3(1, 1), 32>>>(values);
  if (scene == "twice") {
    for (int i = 0; i < 2; ++i) idle<<<dim3(3, 2), dim3(4, 2, 2)>>>();
  }
  if (scene == "shapes") {
    for (int blocks = 1; blocks <= 100; ++blocks) idle<<<blocks, 1>>>();
  }
  if (scene == "refused") idle<<<1, 2048>>>();
  if (scene == "ask") std::printf("error %d\n", cudaGetLastError() != cudaSuccess);
  if (scene == "fault") insist<<<1, 1>>>(1);
  if (scene == "overrun") overrun<<<1, 32>>>(values);
  if (scene == "lack") reach_other_gpus<<<1, 1>>>(values);
  if (scene == "wait") cudaDeviceSynchronize();
  if (scene == "follow") std::printf("%d\n", *static_cast<volatile int*>(values));
  if (scene == "segv") raise(SIGSEGV);
  if (scene == "abort") std::abort();
  if (scene == "_exit") _exit(0);
  if (scene == "exit") std::exit(42);
  if (scene == "echo") {
    for (int letter = 0; (letter = std::getchar()) != EOF;) std::putchar(letter);
  }
  if (scene == "where") {
    char folder[4096];
    std::printf("in %s\n", getcwd(folder, sizeof folder));
  }
  if (scene == "terminal") std::printf("terminal %d%d%d\n", isatty(0), isatty(1), isatty(2));
  if (scene == "pause") {
    signal(SIGTERM, [](int) { _exit(7); });
    std::fclose(std::fopen("paused", "w"));
    pause();
  }
  if (scene.rfind("say", 0) == 0) std::printf("<%s>\n", scene.c_str());
}

int main(int argc, char** argv) {
  int* values = nullptr;
  cudaMalloc(&values, 32 * sizeof(int));
  for (int i = 1; i < argc; ++i) play(argv[i], values);
}
