// CUDA's built-in variables, such as threadIdx.
#pragma once

#include <gpuhost_cpu/keywords.hpp>
#include <gpuhost_cpu/vectors.hpp>

// With the default model, each use from a plugin would be a call.
#define GPUHOST_CPU_THREAD_LOCAL \
  GPUHOST_CPU_EXPORT __attribute__((tls_model("initial-exec"))) __thread

extern GPUHOST_CPU_THREAD_LOCAL uint3 threadIdx;
extern GPUHOST_CPU_THREAD_LOCAL uint3 blockIdx;
extern GPUHOST_CPU_THREAD_LOCAL dim3 blockDim;
extern GPUHOST_CPU_THREAD_LOCAL dim3 gridDim;
inline constexpr int warpSize = 32;

namespace gpuhost::cpu {

// What a plugin's code needs to know to stay out of the emulator.
struct FastPath {
  unsigned row_end;  // threads below this threadIdx.x may start without the scheduler
  unsigned launch;   // counts the launches
  int patience;      // fruitless atomics until other threads get a turn
  bool reached_end;  // under --check: the thread ran to the kernel's closing brace
  bool block_scope;  // under --check: within an atomic whose name ends in _block
  bool extreme;      // under --check: within atomicMin or atomicMax
  bool read_only;    // under --check: within __ldg
};

extern GPUHOST_CPU_THREAD_LOCAL FastPath fast_path;

}  // namespace gpuhost::cpu
