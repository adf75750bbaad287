// From Hopper on, a kernel can be set up while the one ahead of it ends, which saves a microsecond
// or two. The host asks for that with ExtendedLaunch::starts_early.
#pragma once

namespace matmul {

// A kernel that is started early must call this before it reads the results of the one ahead.
__device__ inline void wait_for_kernel_ahead() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

__device__ inline void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

}  // namespace matmul
