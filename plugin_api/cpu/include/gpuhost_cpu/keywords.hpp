// CUDA's keywords, such as __global__, as macros that g++ accepts.
#pragma once

#define __host__
#define __forceinline__ inline
#define __grid_constant__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __maxnreg__(registers)

#ifndef GPUHOST_CUDA2CPP
// A plain C++ file, and a linter, see the source without cuda2cpp's work on these.
#define __global__
#define __device__
#define __constant__
#define __managed__
#define __shared__ thread_local
#define __launch_bounds__(...)
#ifdef __clang_analyzer__  // the standard library has a use of its own for this word
#define __noinline__
#endif
#else
// These stay in the preprocessor's output, where cuda2cpp finds them.
#define __global__ __global__
#define __device__ __device__
#define __constant__ __constant__
#define __managed__ __managed__
#define __shared__ __shared__
#endif

// What the emulator offers to plugins.
#define GPUHOST_CPU_EXPORT __attribute__((visibility("default")))
