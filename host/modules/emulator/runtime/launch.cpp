#include "host/modules/emulator/runtime/launch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <optional>
#include <utility>

#include "host/modules/emulator/runtime/analysis.hpp"
#include "host/modules/emulator/runtime/device.hpp"
#include "host/modules/emulator/runtime/errors.hpp"
#include "host/modules/emulator/runtime/host_events.hpp"
#include "host/modules/emulator/runtime/kernels.hpp"
#include "host/modules/emulator/runtime/memory.hpp"
#include "host/modules/emulator/runtime/state.hpp"
#include "host/modules/emulator/runtime/witness.hpp"
#include "host/modules/emulator/runtime/workers.hpp"

namespace gpuhost::emulator {
namespace {

struct Launches {
  std::recursive_mutex mutex;  // one grid at a time, whichever host thread starts it
  std::vector<KernelRecord> records;
  unsigned count = 0;
  std::uint64_t order = 0;
};

std::string describe_size(dim3 size) {
  if (size.y == 1 && size.z == 1) return fmt::format("{}", size.x);
  return fmt::format("{} x {} x {}", size.x, size.y, size.z);
}

bool exceeds(dim3 size, dim3 limit) {
  return size.x > limit.x || size.y > limit.y || size.z > limit.z;
}

bool differ(dim3 a, dim3 b) { return exceeds(a, b) || exceeds(b, a); }

// Judges a launch as CUDA does. Each `..._error` is empty if CUDA has no objection.
struct Admission {
  const KernelFacts& facts;
  KernelSettings settings;
  const LaunchShape& shape;

  dim3 cluster() const { return cluster_of(shape, facts, settings); }

  std::uint64_t resident_blocks() const {
    return static_cast<std::uint64_t>(multiprocessors()) *
           blocks_per_multiprocessor(facts, settings, volume(shape.threads), shape.dynamic_bytes);
  }

  std::string grid_error() const {
    if (shape.blocks.x == 0 || shape.blocks.y == 0 || shape.blocks.z == 0) {
      return fmt::format("its grid has {} blocks; round up, as in (n + block - 1) / block",
                         describe_size(shape.blocks));
    }
    if (!exceeds(shape.blocks, largest_grid)) return "";
    return fmt::format(
        "a grid of {} blocks is more than CUDA allows ({}); let each thread loop over several "
        "items",
        describe_size(shape.blocks), describe_size(largest_grid));
  }

  std::string block_error() const {
    const dim3 threads = shape.threads;
    if (exceeds(threads, largest_block) || volume(threads) > most_threads_per_block) {
      return fmt::format(
          "a block of {} threads is more than CUDA allows ({} in all, {} along z); use more and "
          "smaller blocks",
          describe_size(threads), most_threads_per_block, largest_block.z);
    }
    if (volume(threads) == 0) {
      return fmt::format("its blocks have {} threads", describe_size(threads));
    }
    if (facts.most_threads != 0 && volume(threads) > facts.most_threads) {
      return fmt::format("a block of {} threads is more than its __launch_bounds__ allow ({})",
                         describe_size(threads), facts.most_threads);
    }
    if (volume(facts.required_threads) == 0 || !differ(threads, facts.required_threads)) return "";
    return fmt::format("its blocks have {} threads, and it was compiled for {}",
                       describe_size(threads), describe_size(facts.required_threads));
  }

  std::string shared_memory_error(std::size_t static_bytes) const {
    const std::size_t bytes = static_bytes + shape.dynamic_bytes;
    const std::size_t limit =
        settings.dynamic_bytes
            ? std::min(static_bytes + *settings.dynamic_bytes, shared_bytes_on_request)
            : shared_bytes_per_block;
    if (shape.dynamic_bytes <= limit && bytes <= limit) return "";
    return fmt::format(
        "{} bytes of shared memory are more than a block gets ({}); use less, or ask for up to {} "
        "with cudaFuncSetAttribute and cudaFuncAttributeMaxDynamicSharedMemorySize",
        bytes, limit, shared_bytes_on_request);
  }

  std::string cluster_error() const {
    const dim3 size = cluster();
    if (volume(size) == 0) return fmt::format("its clusters have {} blocks", describe_size(size));
    const dim3 required = required_cluster(facts, settings);
    if (volume(required) != 0 && differ(size, required)) {
      return fmt::format("its clusters have {} blocks, and it demands {}", describe_size(size),
                         describe_size(required));
    }
    if (volume(size) > settings.largest_cluster()) {
      return fmt::format("a cluster of {} blocks is more than CUDA allows ({})",
                         describe_size(size), settings.largest_cluster());
    }
    if (shape.blocks.x % size.x == 0 && shape.blocks.y % size.y == 0 &&
        shape.blocks.z % size.z == 0) {
      return "";
    }
    return fmt::format("its grid of {} blocks is not a multiple of its cluster of {}",
                       describe_size(shape.blocks), describe_size(size));
  }

  std::optional<Refusal> refusal() const {
    for (const std::string& cause :
         {grid_error(), block_error(), shared_memory_error(facts.static_shared_bytes)}) {
      if (!cause.empty()) return Refusal{cudaErrorInvalidValue, cause};
    }
    if (std::string cause = cluster_error(); !cause.empty()) {
      return Refusal{cudaErrorInvalidClusterSize, std::move(cause)};
    }
    if (!shape.cooperative || volume(shape.blocks) <= resident_blocks()) return std::nullopt;
    return Refusal{
        cudaErrorCooperativeLaunchTooLarge,
        fmt::format(
            "a cooperative grid of {} blocks is more than the device holds at once ({}); size it "
            "with cudaOccupancyMaxActiveBlocksPerMultiprocessor",
            describe_size(shape.blocks), resident_blocks())};
  }

  cudaError_t record(const Refusal& refusal) const {
    const std::string cause = facts.name + " was not launched: " + refusal.cause;
    announce_on_host<&HostAnalysis::refuse_launch>(cause);
    tell_trouble(Witness::Trouble::refused_launch, cause);
    return fail(refusal.code, cause);
  }
};

KernelRecord record_of(const Grid& grid, double seconds) {
  KernelRecord record;
  record.name = grid.name;
  record.seconds = seconds;
  record.grid = {grid.blocks.x, grid.blocks.y, grid.blocks.z};
  record.block = {grid.threads.x, grid.threads.y, grid.threads.z};
  record.shared_bytes = grid.static_bytes + grid.dynamic_bytes;
  return record;
}

void run_and_announce(Grid& grid, const KernelCall& call) {
  if (!analysing()) return run_on_workers(grid, call);
  const auto lock = lock_events();
  grid.order = the<Launches>().order;
  reset_dynamic_shared(grid.dynamic_bytes);
  announce<&Analysis::begin_launch>(grid);
  run_on_workers(grid, call);
  announce<&Analysis::end_launch>(grid);
}

}  // namespace

bool is_possible_shape(dim3 blocks, dim3 threads) {
  const KernelFacts any;
  const LaunchShape shape{blocks, threads};
  return !Admission{any, {}, shape}.refusal();
}

cudaError_t why_refused(const void* kernel, const LaunchShape& shape) {
  const KernelFacts* const facts = engine().facts(kernel);
  if (facts == nullptr) return cudaErrorInvalidDeviceFunction;
  const auto refusal = Admission{*facts, settings_of(kernel), shape}.refusal();
  return refusal ? refusal->code : cudaSuccess;
}

cudaError_t admit_launch(const void* kernel, const LaunchShape& shape) {
  if (const cudaError_t fault = report_lasting_error(); fault != cudaSuccess) return fault;
  const KernelFacts* const facts = engine().facts(kernel);
  if (facts == nullptr) return peek_at_error();
  const Admission admission{*facts, settings_of(kernel), shape};
  if (const auto refusal = admission.refusal()) return admission.record(*refusal);
  if (volume(admission.cluster()) == 1 || engine().plays_a_gpu()) return cudaSuccess;
  return fail_for_lack(facts->name +
                       " is launched in clusters, which the back end cpu lacks; sim has them");
}

cudaError_t launch_now(const void* kernel, const LaunchShape& shape, const KernelCall& call) {
  const auto lock = lock_launches();
  if (const cudaError_t error = admit_launch(kernel, shape); error != cudaSuccess) return error;
  const KernelFacts& facts = *engine().facts(kernel);
  const Admission admission{facts, settings_of(kernel), shape};
  Grid grid{facts.name,
            shape.blocks,
            shape.threads,
            shape.dynamic_bytes,
            ++the<Launches>().count,
            admission.cluster(),
            shape.cooperative,
            admission.resident_blocks()};
  grid.static_bytes = facts.static_shared_bytes;

  as_device_work([&] {
    const long long start = device_nanoseconds();
    run_and_announce(grid, call);
    KernelRecord record = record_of(grid, static_cast<double>(device_nanoseconds() - start) * 1e-9);
    call.describe(grid, record);
    const double seconds = record.seconds;
    if (!tell_kernel(record)) the<Launches>().records.push_back(std::move(record));
    call.after_blocks(grid);
    return seconds;
  });

  // The worker that met the lack has recorded it, but as its own thread's last error.
  if (grid.stopped && lasting_error() == cudaSuccess) {
    return fail(cudaErrorNotSupported, grid.name + " needs what the emulator lacks");
  }

  // An engine may learn of static shared memory only by running the kernel.
  const std::string late = admission.shared_memory_error(grid.static_bytes);
  return late.empty() ? cudaSuccess : admission.record({cudaErrorInvalidValue, late});
}

void stop_launch(Grid& grid, std::uint64_t block, unsigned thread, cudaError_t code,
                 const std::string& cause) {
  fail_for_good(code, fmt::format("{}, {}: {}", grid.name, Block{grid, block}.who(thread), cause));
  grid.stopped = true;
}

void set_order(std::uint64_t order) {
  const auto lock = lock_launches();
  the<Launches>().order = order;
}

std::vector<KernelRecord> take_kernels() {
  const auto lock = lock_launches();
  return std::exchange(the<Launches>().records, {});
}

std::unique_lock<std::recursive_mutex> lock_launches() {
  return std::unique_lock(the<Launches>().mutex);
}

}  // namespace gpuhost::emulator
