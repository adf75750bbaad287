// The functions that <gpuhost_cpu/variables.hpp> and the device's intrinsics declare. Each hands
// its work to the runtime.
#include <gpuhost_cpu/runtime.hpp>
#include <gpuhost_cpu/variables.hpp>

#include <cstddef>
#include <cstring>
#include <ctime>

#include "host/modules/emulator/runtime/device.hpp"
#include "host/modules/emulator/runtime/graphs.hpp"
#include "host/modules/emulator/runtime/memory.hpp"
#include "host/modules/emulator/source/scheduler.hpp"

namespace gpuhost::cpu {

long long nanoseconds() { return emulator::device_nanoseconds(); }

void count_shared(void* address, std::size_t bytes) {
  emulator::Scheduler* const scheduler = emulator::Scheduler::running();
  if (scheduler == nullptr) return;
  std::memset(address, emulator::unwritten_byte, bytes);
  scheduler->count_shared(bytes);
}

void* dynamic_shared(const char* name, const Layout& layout) {
  if (emulator::analysing()) return emulator::declare_dynamic_shared(name, layout);
  return emulator::Scheduler::of_this_thread().dynamic_shared();
}

void* place(const char* name, const Layout& layout, const void* contents) {
  return emulator::allocate_variable(name, layout, contents);
}

}  // namespace gpuhost::cpu

// What `clock` calls in a .cu file. A kernel counts cycles with it, and the host its processor
// time.
extern "C" GPUHOST_CPU_EXPORT std::clock_t gpuhost_cpu_clock() noexcept {
  return gpuhost::emulator::Scheduler::running() != nullptr ? gpuhost::cpu::nanoseconds()
                                                            : std::clock();
}

void cudaGraphSetConditional(cudaGraphConditionalHandle handle, unsigned value) {
  using gpuhost::emulator::Scheduler;
  if (gpuhost::emulator::set_condition(handle, value) || Scheduler::running() == nullptr) return;
  Scheduler::running()->stop(cudaErrorIllegalAddress, gpuhost::emulator::no_such_condition);
}
