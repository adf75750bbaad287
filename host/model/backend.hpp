// The interface to a device: its memory, and a timed run.
#pragma once

#include "host/model/module.hpp"

#include <gpuhost/detail/storage.hpp>
#include <gpuhost/results.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <stdexcept>

namespace gpuhost {

// Why a launch did not run to its end.
using Fault = std::optional<std::string>;

struct BackendSettings {
  int device = 0;
  bool managed = false;
  bool cold_cache = true;
  bool checking = false;
  bool plugin_has_managed_memory = false;  // of its own, whatever `managed` says
  bool explaining = false;
  std::string gpu;  // for the simulator to play, as --gpu names it
};

struct DeviceList {
  std::vector<DeviceInfo> devices;
  std::set<int> exclusive;  // the indices of those that serve one process at a time
  std::string why_none;
};

// One run of the launch stage.
struct Run {
  Fault fault;
  double seconds = 0;
  std::vector<KernelRecord> kernels;  // empty where they are unknown
  std::vector<Finding> findings;      // under --check, since the last run
  bool used_stand_in = false;         // it called the simulator's imitation of a library
  bool is_estimate = false;           // `seconds` is what a GPU would take
  bool skipped_blocks = false;        // so its outputs are incomplete
  std::string not_by_kernels;  // where that is watched: how the outputs came about without them
};

struct Counting {
  bool keeps_cache = false;      // of the last counted run
  std::size_t last_launch = 0;   // counted from 1; if it is large, only a sample of it need run
  bool watches_outputs = false;  // for Run::not_by_kernels, which `cpu` can tell too
};

// Memory and time on one device. Every call comes from one thread, and has finished its work on
// return. A call that fails for a reason that it has no return value for throws std::runtime_error.
class Backend {
 public:
  using Work = std::function<void()>;

  virtual ~Backend() = default;

  virtual DeviceInfo info() = 0;
  virtual std::size_t free_bytes() = 0;

  // `guard_bytes` (a multiple of 256; 0 under --check) more on each side of the buffer. Returns the
  // buffer's own address, aligned to 256 bytes, or null if there is no room.
  virtual void* allocate(const detail::BufferShape& shape, std::size_t guard_bytes) = 0;
  virtual void release(void* address, std::size_t guard_bytes) = 0;

  virtual void upload(void* to, const void* from, std::size_t bytes) = 0;
  virtual void download(void* to, const void* from, std::size_t bytes) = 0;
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;

  // Byte i of the range becomes byte i % 8 of the pattern. `to` need not be aligned.
  virtual void fill(void* to, std::size_t bytes, std::uint64_t pattern) = 0;

  // Like `fill`, but a checker goes on treating the bytes as never written.
  virtual void poison(void* to, std::size_t bytes, std::uint64_t pattern) {
    fill(to, bytes, pattern);
  }

  // Of managed memory: has the host touch every page, so that the next run must migrate them.
  virtual void move_to_host(void* /*address*/, std::size_t /*bytes*/) {}

  // See checksum.hpp. `from` is a buffer's address.
  virtual std::uint64_t checksum(const void* from, std::size_t bytes) = 0;

  // Runs `work` and waits for all that it started. `seconds` is what the host's clock saw.
  // Exceptions from `work` pass through, here and below.
  virtual Run run(const Work& work) = 0;

  // The same, but the simulator also counts what the kernels do, and estimates their time.
  virtual Run count(const Work& work, const Counting& /*how*/) { return run(work); }

  // True where `run` is no fair sample: kernels then need a warm-up, `trace` and `sample`.
  virtual bool is_asynchronous() const { return false; }

  // An untimed run that records the kernels, and learns how this work must be timed.
  virtual Run trace(const Work& work) { return run(work); }

  // A run whose `seconds` are the device's alone.
  virtual Run sample(const Work& work) { return run(work); }

  // While this is on, a fault names the runtime call that failed. It slows the host's calls, so it
  // is off while they are timed.
  virtual void watch_calls(bool /*is_on*/) {}

  // How the simulator's threads take turns from now on under --check: 0 is ascending, 1 is
  // descending, and any other is the seed of a random order.
  virtual void set_order(std::uint64_t /*order*/) {}

  // Remarks on how the work since the last `trace` was timed.
  virtual std::vector<std::string> timing_notes() const { return {}; }

  // For a profiler's timeline. The second throws a MachineError if the stage has met an instruction
  // or a call that an emulator lacks.
  virtual void enter_stage(const char* /*name*/) {}
  virtual void leave_stage() {}
};

// What each library in lib/gpuhost/backends exports.
class BackendModule : public Module {
 public:
  virtual DeviceList devices() const = 0;

  // Called before a plugin is loaded, which registers its kernels and variables at once.
  virtual void expect_plugin(bool /*checking*/) const {}

  // Called at most once in a process. Throws a MachineError if the device is not usable.
  virtual std::unique_ptr<Backend> open(const BackendSettings& settings) const = 0;
};

}  // namespace gpuhost
