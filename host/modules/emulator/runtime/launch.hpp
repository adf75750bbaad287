// A launch: its limits, its run and its record. An engine supplies the KernelCall.
#pragma once

#include <gpuhost/results.hpp>

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

#include "host/modules/emulator/runtime/grid.hpp"

namespace gpuhost::emulator {

// A kernel with its arguments, in the form that one engine runs.
class KernelCall {
 public:
  // Takes blocks from the grid until none is left. Several workers call it at once.
  virtual void run_blocks(Grid& grid) const = 0;

  // Adds what the engine knows of a launch that has just ended. It may replace the time by an
  // estimate.
  virtual void describe(const Grid&, KernelRecord&) const {}

  // The launching thread calls it once, after all workers have left and the launch is recorded. It
  // may launch other kernels.
  virtual void after_blocks(Grid&) const {}

 protected:
  ~KernelCall() = default;
};

struct LaunchShape {
  dim3 blocks, threads;
  std::size_t dynamic_bytes = 0;
  dim3 cluster{0, 0, 0};  // as the kernel itself demands, if not given
  bool cooperative = false;
};

// Whether some kernel could be launched so.
bool is_possible_shape(dim3 blocks, dim3 threads);

// The error with which CUDA would refuse the launch, if any. It records nothing.
cudaError_t why_refused(const void* kernel, const LaunchShape& shape);

// The same, but it records the error as that of a refused launch.
cudaError_t admit_launch(const void* kernel, const LaunchShape& shape);

// Runs the whole grid if it is admitted. As in CUDA, a fault of the kernel is not in the result:
// the next call reports it.
cudaError_t launch_now(const void* kernel, const LaunchShape& shape, const KernelCall& call);

// Records why a thread cannot go on, and tells all workers to leave the grid.
void stop_launch(Grid& grid, std::uint64_t block, unsigned thread, cudaError_t code,
                 const std::string& cause);

// For later launches, while analyses are on; see Grid::order.
GPUHOST_EMULATOR_EXPORT void set_order(std::uint64_t order);

// The launches since the last call.
GPUHOST_EMULATOR_EXPORT std::vector<KernelRecord> take_kernels();

// Keeps other threads from launching, and waits for a launch that one has begun.
[[nodiscard]] std::unique_lock<std::recursive_mutex> lock_launches();

}  // namespace gpuhost::emulator
