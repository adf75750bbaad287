#include "host/modules/emulator/ptx/machine/spaces.hpp"

#include <fmt/core.h>

#include <bit>
#include <cstring>
#include <string>

#include "host/modules/emulator/ptx/machine/events.hpp"

namespace gpuhost::emulator::ptx {
namespace {

[[noreturn, gnu::cold, gnu::noinline]] void refuse(const Errand& errand, int lane, cudaError_t code,
                                                   std::uint64_t address, const char* problem) {
  throw Fault{code, lane,
              fmt::format("{} {} of {} bytes at {:#x}, {}",
                          code == cudaErrorMisalignedAddress ? "misaligned" : "illegal",
                          name_of(errand.kind), errand.bytes, address, problem)};
}

[[gnu::noinline]] void announce_lane(const Errand& errand, int lane, std::uint64_t address) {
  Addresses addresses;
  addresses[lane] = address;
  announce_access(errand, addresses, Mask{1} << lane);
}

// Shared and local addresses have 32 bits, whatever the register that held them.
void announce_each(const Errand& errand, Addresses addresses, Mask lanes,
                   const StoredValues* stored) {
  if (errand.space == StateSpace::shared) {
    for (std::uint64_t& address : addresses) address = static_cast<std::uint32_t>(address);
  }
  announce_access(errand, addresses, lanes, stored);
}

struct ValuesInRow final : StoredValues {
  ValuesInRow(const void* its_values, unsigned its_bytes)
      : values(static_cast<const std::byte*>(its_values)), bytes(its_bytes) {}
  void copy(int lane, void* to) const override { std::memcpy(to, values + lane * bytes, bytes); }

  const std::byte* values;
  unsigned bytes;
};

[[gnu::always_inline]] inline void check_alignment(const Errand& errand, int lane,
                                                   std::uint64_t address) {
  if ((address & (errand.bytes - 1)) == 0) return;
  if (analysing()) announce_misaligned(errand, lane, address);
  refuse(errand, lane, cudaErrorMisalignedAddress, address, "which is not a multiple of that size");
}

[[gnu::always_inline]] inline std::byte* locate_shared(const Errand& errand, int lane,
                                                       std::uint32_t address) {
  const ResidentWarp& warp = errand.warp;
  const std::uint32_t rank = address >> rank_shift;
  const std::uint32_t offset = address & offset_in_block;
  const std::vector<ResidentBlock>& blocks = warp.block->cluster->blocks;
  if (rank > blocks.size() || offset + errand.bytes > warp.launch().shared_bytes) {
    refuse(errand, lane, cudaErrorIllegalAddress, address, "outside the block's shared memory");
  }
  return (rank == 0 ? *warp.block : blocks[rank - 1]).shared.data() + offset;
}

[[gnu::always_inline]] inline std::byte* locate_global(const Errand& errand, int lane,
                                                       std::uint64_t address) {
  const Range range = range_for(errand.warp, errand.op, address);
  const bool is_reachable = range.end != 0 && range.end - address >= errand.bytes;
  if (is_reachable) return storage_of(reinterpret_cast<std::byte*>(address));
  refuse(errand, lane, cudaErrorIllegalAddress, address,
         address < 65536               ? "through a null pointer"
         : (address & device_bit) != 0 ? "outside every allocation"
                                       : "which is not device memory; is it a host pointer?");
}

[[gnu::always_inline]] inline std::byte* locate_in(StateSpace space, const Errand& errand, int lane,
                                                   std::uint64_t address) {
  if (analysing() && !errand.is_announced) announce_lane(errand, lane, address);
  return space == StateSpace::shared ? locate_shared(errand, lane, address)
                                     : locate_global(errand, lane, address);
}

// A GPU gives each thread at least a kibibyte of stack, so a small overrun does not fault there.
void reach_local(const Errand& errand, int lane, std::uint32_t address) {
  const std::size_t end = std::size_t{address} + errand.bytes;
  if (end > errand.warp.frame->local_end() + 1024) {
    refuse(errand, lane, cudaErrorIllegalAddress, address, "outside the thread's local memory");
  }
  errand.warp.local.reserve(round_up(end, 4) * warp_size);
}

std::byte* local_byte(const ResidentWarp& warp, int lane, std::size_t address) {
  return warp.local.data() + (address / 4 * warp_size + lane) * 4 + address % 4;
}

// With a constant size of up to 8 bytes this is one move, so another core sees all of it or
// nothing.
[[gnu::always_inline]] inline void move_whole(void* to, const void* from, unsigned bytes) {
  // clang-format off
  switch (bytes) {
    case 1: std::memcpy(to, from, 1); break;
    case 2: std::memcpy(to, from, 2); break;
    case 4: std::memcpy(to, from, 4); break;
    case 8: std::memcpy(to, from, 8); break;
    case 16: std::memcpy(to, from, 16); break;
    default: std::memcpy(to, from, bytes);
  }
  // clang-format on
}

// CUB's scans publish a state and a sum together in 16 bytes.
[[gnu::always_inline]] inline void move_for(const Errand& errand, void* to, const void* from) {
  if (is_plain(errand.kind) || errand.bytes < 16) return move_whole(to, from, errand.bytes);
  const auto lock = lock_wide_accesses();
  std::memcpy(to, from, errand.bytes);
}

[[gnu::always_inline]] inline void load_lane(const Errand& errand, int lane, std::uint64_t address,
                                             void* value) {
  check_alignment(errand, lane, address);
  const StateSpace space = errand.space_of(address);
  if (space != StateSpace::local) {
    return move_for(errand, value, locate_in(space, errand, lane, address));
  }
  reach_local(errand, lane, address);
  read_local(errand.warp, lane, address, value, errand.bytes);
}

[[gnu::always_inline]] inline void store_lane(const Errand& errand, int lane, std::uint64_t address,
                                              const void* value) {
  check_alignment(errand, lane, address);
  const StateSpace space = errand.space_of(address);
  if (space != StateSpace::local) {
    return move_for(errand, locate_in(space, errand, lane, address), value);
  }
  reach_local(errand, lane, address);
  write_local(errand.warp, lane, address, value, errand.bytes);
}

}  // namespace

std::unique_lock<std::mutex> lock_wide_accesses() {
  static std::mutex mutex;
  return std::unique_lock(mutex);
}

void read_local(const ResidentWarp& warp, int lane, std::uint32_t address, void* to,
                std::size_t bytes) {
  const unsigned step = (address | bytes) % 4 == 0 ? 4 : 1;
  for (std::size_t i = 0; i < bytes; i += step) {
    move_whole(static_cast<std::byte*>(to) + i, local_byte(warp, lane, address + i), step);
  }
}

void write_local(const ResidentWarp& warp, int lane, std::uint32_t address, const void* from,
                 std::size_t bytes) {
  const unsigned step = (address | bytes) % 4 == 0 ? 4 : 1;
  for (std::size_t i = 0; i < bytes; i += step) {
    move_whole(local_byte(warp, lane, address + i), static_cast<const std::byte*>(from) + i, step);
  }
}

std::byte* locate(const Errand& errand, int lane, std::uint64_t address) {
  check_alignment(errand, lane, address);
  const StateSpace space = errand.space_of(address);
  // nvcc may take the address of a local variable for a global one here.
  if (space == StateSpace::local || space_of_generic(address) == StateSpace::local) {
    if (analysing() && is_atomic(errand.kind)) {
      announce<&Analysis::misuse_local>(errand.warp.block->for_events(), errand.warp.thread(lane),
                                        errand.op.site, LocalMisuse{LocalMisuse::atomic});
    }
    refuse(errand, lane, cudaErrorInvalidAddressSpace, address,
           "in the thread's local memory, where that cannot be done");
  }
  return locate_in(space, errand, lane, address);
}

[[gnu::noinline]] void load_one(const Errand& errand, int lane, std::uint64_t address,
                                void* value) {
  load_lane(errand, lane, address, value);
}

[[gnu::noinline]] void store_one(const Errand& errand, int lane, std::uint64_t address,
                                 const void* value) {
  store_lane(errand, lane, address, value);
}

Addresses addresses_of(const Warp& warp, const Op& op, Slot base) {
  Addresses addresses = warp.lanes<std::uint64_t>(base);
  for (std::uint64_t& address : addresses) address += op.offset;
  return addresses;
}

void load_each(Warp& warp, const Op& op, StateSpace space, const Addresses& addresses, Mask lanes,
               unsigned bytes, void* values) {
  Errand errand{resident(warp), op, space, bytes, AccessKind::read};
  errand.is_announced = true;
  if (analysing()) announce_each(errand, addresses, lanes, nullptr);
  for (; lanes != 0; lanes &= lanes - 1) {
    const int lane = std::countr_zero(lanes);
    load_lane(errand, lane, addresses[lane], static_cast<std::byte*>(values) + lane * bytes);
  }
}

void store_each(Warp& warp, const Op& op, StateSpace space, const Addresses& addresses, Mask lanes,
                unsigned bytes, const void* values) {
  Errand errand{resident(warp), op, space, bytes, AccessKind::write};
  errand.is_announced = true;
  const ValuesInRow stored(values, bytes);
  if (analysing()) announce_each(errand, addresses, lanes, &stored);
  for (; lanes != 0; lanes &= lanes - 1) {
    const int lane = std::countr_zero(lanes);
    store_lane(errand, lane, addresses[lane], static_cast<const std::byte*>(values) + lane * bytes);
  }
}

}  // namespace gpuhost::emulator::ptx
