// What the runtime asks of the engine that it shares a library with.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/modules/emulator/runtime/launch.hpp"
#include "host/modules/emulator/runtime/memory.hpp"

namespace gpuhost::emulator {

// A figure that an engine does not know is 0.
struct KernelFacts {
  std::string name;    // as KernelRecord has it
  std::string symbol;  // mangled
  std::size_t static_shared_bytes = 0;
  std::size_t local_bytes = 0;  // of a thread's variables, as its PTX declares them
  std::size_t frame_bytes = 0;  // the same in its machine code, with any spilled registers
  std::size_t constant_bytes = 0;
  int registers = 0;
  unsigned most_threads = 0;       // from __launch_bounds__
  dim3 required_threads{0, 0, 0};  // from .reqntid
  dim3 cluster{0, 0, 0};           // from __cluster_dims__
  int architecture = 0;            // 90 for compute_90
  std::vector<std::size_t> parameter_bytes;
  std::vector<std::size_t> parameter_offsets;
};

// A copy or a fill. An end that is not in the device's memory is null.
struct Transfer {
  const void* to = nullptr;
  const void* from = nullptr;
  std::size_t bytes = 0;
  bool involves_host = false;
};

class Engine {
 public:
  // Whether it plays a GPU, with that one's multiprocessors and limits. Device pointers then have
  // `device_bit` set. Otherwise each core is a multiprocessor that holds one block.
  virtual bool plays_a_gpu() const = 0;

  // `kernel` is the address by which the host's code names it. Null if that is no kernel, or if its
  // code cannot be loaded; the engine has then recorded the error.
  virtual const KernelFacts* facts(const void* kernel) = 0;

  // With a copy of the arguments, so that a graph can keep it. Only after `facts` has succeeded.
  virtual std::shared_ptr<const KernelCall> bind(const void* kernel, void** arguments) = 0;

  // The variable that the host's code names by this address.
  virtual std::optional<Symbol> symbol(const void* name) = 0;

  // Whether memory that the runtime does not know may still be the device's. Only an engine whose
  // variables lie among the host's can have such.
  virtual bool may_be_variable(const void* /*address*/) { return false; }

  // The seconds that a GPU would take, if the engine estimates times.
  virtual std::optional<double> estimate(const Transfer&) { return std::nullopt; }

  // For cudaDeviceReset: variables get their initial values again, and the kernels' heap is empty.
  virtual void reset() = 0;

 protected:
  ~Engine() = default;
};

// Each of the emulator's libraries defines it.
Engine& engine();

}  // namespace gpuhost::emulator
