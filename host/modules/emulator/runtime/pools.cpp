#include "host/modules/emulator/runtime/pools.hpp"

#include <gpuhost/rounding_up.hpp>

#include <algorithm>
#include <map>
#include <utility>

#include "host/modules/emulator/runtime/analysis.hpp"
#include "host/modules/emulator/runtime/memory.hpp"
#include "host/modules/emulator/runtime/state.hpp"

namespace gpuhost::emulator {
namespace {

// A GPU reserves memory for a pool in such steps.
constexpr std::uint64_t pool_step = 32 << 20;

std::uint64_t in_pool_steps(std::uint64_t bytes) { return round_up(bytes, pool_step); }

struct Pools {
  Pool* standard = nullptr;
  Pool* current = nullptr;
  std::map<const void*, std::shared_ptr<Pool>> sources;  // of the allocations from pools
  std::map<const void*, std::shared_ptr<GraphMemory>>
      graph_memory;  // null while it is not occupied
  Usage graph_usage;
};

// False if the address is not a graph's.
bool vacate(const void* address) {
  std::shared_ptr<GraphMemory> memory;  // outlives the lock
  const auto lock = lock_state();
  auto& pools = the<Pools>();
  const auto found = pools.graph_memory.find(address);
  if (found == pools.graph_memory.end()) return false;
  require(found->second != nullptr,
          "the graph has not allocated this memory, or it was freed before");
  memory = std::exchange(found->second, nullptr);
  pools.graph_usage.used -= memory->bytes;
  return true;
}

void return_to_pool(const Allocation& allocation) {
  const auto lock = lock_state();
  const auto source = the<Pools>().sources.extract(allocation.start);
  if (source.empty()) return;
  Pool& pool = *source.mapped();
  pool.usage.used -= allocation.bytes;
  pool.usage.trim(pool.release_threshold);
}

}  // namespace

void Usage::add(std::size_t bytes) {
  used += bytes;
  reserved = std::max(reserved, in_pool_steps(used));
  most_used = std::max(most_used, used);
  most_reserved = std::max(most_reserved, reserved);
}

void Usage::trim(std::uint64_t kept) {
  reserved = in_pool_steps(std::max(used, std::min(reserved, kept)));
}

Pool* default_pool() {
  Pool*& pool = the<Pools>().standard;
  if (pool == nullptr) pool = handles<Pool>().add(std::make_shared<Pool>());
  return pool;
}

Pool*& current_pool() {
  Pool*& pool = the<Pools>().current;
  if (!handles<Pool>().find(pool)) pool = default_pool();
  return pool;
}

Usage& graph_memory_usage() { return the<Pools>().graph_usage; }

void* allocate_from(Pool* pool, std::size_t bytes) {
  auto lock = lock_state();
  std::shared_ptr<Pool> source = handles<Pool>().at(pool);
  const std::size_t most = source->properties.maxSize;
  require(most == 0 ||
              (bytes <= in_pool_steps(most) && source->usage.used + bytes <= in_pool_steps(most)),
          "the pool has reached its maxSize", cudaErrorMemoryAllocation);
  lock.unlock();
  const bool on_host = source->properties.location.type >= cudaMemLocationTypeHost;
  const bool managed = source->properties.allocType == cudaMemAllocationTypeManaged;
  void* const address =
      allocate(bytes, managed || on_host ? MemoryKind::managed : MemoryKind::device);
  if (address == nullptr) return nullptr;
  lock.lock();
  source->usage.add(bytes);
  the<Pools>().sources[address] = std::move(source);
  return address;
}

GraphMemory::GraphMemory(std::size_t size)
    : address(allocate(size, MemoryKind::device)), bytes(size) {
  const auto lock = lock_state();
  the<Pools>().graph_memory[address] = nullptr;
}

GraphMemory::~GraphMemory() {
  auto lock = lock_state();
  const bool survived_reset = the<Pools>().graph_memory.erase(address) != 0;
  lock.unlock();
  if (survived_reset) release(address);
}

void occupy(const std::shared_ptr<GraphMemory>& memory) {
  if (analysing()) announce_discard(memory->address, memory->bytes);
  const auto lock = lock_state();
  auto& pools = the<Pools>();
  if (!std::exchange(pools.graph_memory[memory->address], memory)) {
    pools.graph_usage.add(memory->bytes);
  }
}

bool is_occupied(const GraphMemory& memory) {
  const auto lock = lock_state();
  return is_graph_memory(memory.address) && the<Pools>().graph_memory[memory.address] != nullptr;
}

bool is_graph_memory(const void* address) {
  const auto lock = lock_state();
  return the<Pools>().graph_memory.contains(address);
}

void free_memory(void* address) {
  if (address == nullptr || vacate(address)) return;
  const auto allocation = find_allocation(address);
  require(
      allocation && storage_of(allocation->start) == storage_of(address) && !allocation->is_fixed,
      "the pointer is not from cudaMalloc, or was freed before; gpuhost frees its own buffers");
  require(allocation->kind == MemoryKind::device || allocation->kind == MemoryKind::managed,
          "the memory is the host's; use cudaFreeHost or cudaHostUnregister");
  return_to_pool(*allocation);
  release(address);
}

void reset_pools() {
  Pools dropped;  // outlives the lock
  const auto lock = lock_state();
  std::swap(dropped, the<Pools>());
  handles<Pool>().clear();
}

}  // namespace gpuhost::emulator
