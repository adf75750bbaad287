// What cuda2cpp turns <<<>>> and __global__ into.
#pragma once

#include <gpuhost_cpu/builtins.hpp>
#include <gpuhost_cpu/runtime_types.hpp>

#include <cstddef>
#include <typeinfo>

namespace gpuhost::cpu {

// The configuration of the kernel call that follows it in the same expression.
class GPUHOST_CPU_EXPORT Launch {
 public:
  Launch(dim3 blocks, dim3 threads, std::size_t dynamic_shared_bytes = 0, cudaStream_t = nullptr);
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;
  ~Launch();

  dim3 grid;
  dim3 block;
  std::size_t dynamic_bytes;

 private:
  const Launch* outer_;  // an argument of one launch may make another
};

struct Kernel {
  void (*run_threads)(const void* body);  // never returns
  const void* body;
  std::size_t body_bytes;
  const char* body_type;  // mangled; it holds the kernel's name
  unsigned most_threads;  // from __launch_bounds__, or 0
};

// Runs the whole grid. It must be called from the kernel's own function.
GPUHOST_CPU_EXPORT void execute(const Kernel& kernel);

// Ends the current thread. Once this returns, the built-in variables are those of a new one.
GPUHOST_CPU_EXPORT void next_thread();

// Threads that never wait run one after the other in this loop, with the body inlined.
template <class Body>
__attribute__((no_sanitize("thread"))) void run_threads(const void* body) {
  for (;;) {
    Body (*static_cast<const Body*>(body))();  // each thread may change its own parameters
    if (threadIdx.x + 1 < fast_path.row_end) {
      ++threadIdx.x;
    } else {
      next_thread();
    }
  }
}

template <class Body>
__attribute__((always_inline)) inline void run_kernel(unsigned most_threads, const Body& body) {
  execute({&run_threads<Body>, &body, sizeof body, typeid(Body).name(), most_threads});
}

constexpr unsigned launch_bounds(unsigned threads, unsigned = 0, unsigned = 0) { return threads; }

__attribute__((no_sanitize("thread"))) inline void reach_end() {
#ifdef GPUHOST_CHECK
  fast_path.reached_end = true;
#endif
}

}  // namespace gpuhost::cpu
