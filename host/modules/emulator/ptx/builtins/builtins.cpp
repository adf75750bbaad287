// Finds a function of the driver by its name, and has the small ones: assert, malloc, free and
// cudaGraphSetConditional.
#include "host/modules/emulator/ptx/builtins/builtins.hpp"

#include <fmt/core.h>

#include <cstdint>
#include <cstdio>
#include <string>

#include "host/modules/emulator/ptx/machine/heap.hpp"
#include "host/modules/emulator/runtime/graphs.hpp"

namespace gpuhost::emulator::ptx {
namespace {

// Its line on standard error reads as a GPU's does.
std::uint64_t fail_assertion(const BuiltinCall& call) {
  const auto text = [&](int index) { return call.string_at(call.argument<std::uint64_t>(index)); };
  const uint3 block = call.warp.block->index;
  const uint3 thread = coordinates(call.warp.thread(call.lane), call.warp.launch().grid.threads);
  const std::string line =
      fmt::format("{}:{}: {}: block: [{},{},{}], thread: [{},{},{}] Assertion `{}` failed.\n",
                  text(1), call.argument<unsigned>(2), text(3), block.x, block.y, block.z, thread.x,
                  thread.y, thread.z, text(0));
  std::fputs(line.c_str(), stderr);
  if (call.later_lanes != 0) return 0;
  throw Fault{cudaErrorAssert, call.lane, "assertion `" + text(0) + "` failed"};
}

std::uint64_t allocate_on_heap(const BuiltinCall& call) {
  return heap_allocate(call.argument<std::uint64_t>(0));
}

std::uint64_t allocate_aligned(const BuiltinCall& call) {
  return heap_allocate(call.argument<std::uint64_t>(0), call.argument<std::uint64_t>(1));
}

std::uint64_t free_on_heap(const BuiltinCall& call) {
  const auto address = call.argument<std::uint64_t>(0);
  if (address == 0 || heap_free(address)) return 0;
  throw Fault{cudaErrorIllegalAddress, call.lane,
              "it frees memory that is not from malloc or new in a kernel, or was freed before"};
}

std::uint64_t set_graph_condition(const BuiltinCall& call) {
  if (set_condition(call.argument<std::uint64_t>(0), call.argument<unsigned>(1))) return 0;
  throw Fault{cudaErrorIllegalAddress, call.lane, no_such_condition};
}

}  // namespace

Builtin builtin_named(std::string_view name) {
  if (name == "vprintf") return print_formatted;
  if (name == "__assertfail") return fail_assertion;
  if (name == "malloc") return allocate_on_heap;
  if (name == "__nv_aligned_device_malloc" || name == "__cuda_syscall_aligned_malloc") {
    return allocate_aligned;
  }
  if (name == "free" || name == "__cudaCDP2Free") return free_on_heap;
  if (name == "cudaGraphSetConditional") return set_graph_condition;
  constexpr std::string_view prefix = "__cudaCDP2";
  if (!name.starts_with(prefix)) return nullptr;
  if (name.ends_with("_ptsz")) name.remove_suffix(5);
  return device_runtime_call(name.substr(prefix.size()));
}

bool needs_heap(Builtin builtin) {
  return builtin == allocate_on_heap || builtin == allocate_aligned || builtin == device_malloc;
}

}  // namespace gpuhost::emulator::ptx
