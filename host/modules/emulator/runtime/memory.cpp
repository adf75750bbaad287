#include "host/modules/emulator/runtime/memory.hpp"

#include <fmt/core.h>
#include <unistd.h>
#include <gpuhost/error.hpp>
#include <gpuhost/rounding_up.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "host/modules/emulator/runtime/analysis.hpp"
#include "host/modules/emulator/runtime/backlog.hpp"
#include "host/modules/emulator/runtime/call_lines.hpp"
#include "host/modules/emulator/runtime/device.hpp"
#include "host/modules/emulator/runtime/engine.hpp"
#include "host/modules/emulator/runtime/pages.hpp"
#include "host/modules/emulator/runtime/state.hpp"

namespace gpuhost::emulator {

Regions* device_regions = nullptr;

namespace {

std::uint64_t number_of(const void* address) { return reinterpret_cast<std::uint64_t>(address); }

struct Entry {
  Allocation allocation;
  std::shared_ptr<Pages> pages;
  bool is_region = false;
  bool has_both_addresses = false;  // with and without `device_bit`
  Range reach;                      // without `device_bit`

  bool is_owned() const { return pages || is_region; }
};

// All allocations, and what kernels reach of them. Many share their pages, so most changes of the
// first leave the second as it is. Under `lock_state`.
class AllocationTable {
 public:
  void add(Entry entry) {
    const std::uint64_t key = number_of(storage_of(entry.allocation.start));
    take(key);
    if (entry.allocation.kind != MemoryKind::device) expect_host_flags();
    count_reach(entry, 1);
    if (entry.is_owned()) bytes_ += entry.allocation.bytes;
    entries_.emplace(key, std::move(entry));
  }

  std::optional<Entry> take(std::uint64_t key) {
    auto node = entries_.extract(key);
    if (node.empty()) return std::nullopt;
    count_reach(node.mapped(), -1);
    if (node.mapped().is_owned()) bytes_ -= node.mapped().allocation.bytes;
    return std::move(node.mapped());
  }

  // One that has any of the bytes from `first` to `last`.
  const Allocation* find(std::uint64_t first, std::uint64_t last) const {
    const auto above = entries_.upper_bound(last);
    if (above == entries_.begin()) return nullptr;
    const auto& [start, entry] = *std::prev(above);
    return first < start + entry.allocation.bytes ? &entry.allocation : nullptr;
  }

  std::vector<void*> unfixed() const {
    std::vector<void*> starts;
    for (const auto& [key, entry] : entries_) {
      if (!entry.allocation.is_fixed) starts.push_back(entry.allocation.start);
    }
    return starts;
  }

  std::size_t bytes() const { return bytes_; }

  std::shared_ptr<const std::vector<Range>> reachable() {
    if (!snapshot_) {
      snapshot_ = std::make_shared<Snapshot>();
      std::vector<Range>& ranges = snapshot_->ranges;
      for (const auto& [bounds, use] : uses_) {
        if (use.pages) snapshot_->pages.push_back(use.pages);
        if (ranges.empty() || ranges.back().end < bounds.first) ranges.push_back({bounds.first, 0});
        ranges.back().end = std::max(ranges.back().end, bounds.second);
      }
    }
    return {snapshot_, &snapshot_->ranges};
  }

 private:
  struct Use {
    int count = 0;
    std::shared_ptr<Pages> pages;
  };

  // It keeps the pages mapped for as long as a launch holds it.
  struct Snapshot {
    std::vector<Range> ranges;
    std::vector<std::shared_ptr<Pages>> pages;
  };

  void count_reach(const Entry& entry, int change) {
    for (const std::uint64_t bit : {std::uint64_t{0}, device_bit}) {
      if (!entry.has_both_addresses && (number_of(entry.allocation.start) & device_bit) != bit) {
        continue;
      }
      const auto [use, is_new] =
          uses_.try_emplace({entry.reach.first | bit, entry.reach.end | bit}, Use{0, entry.pages});
      use->second.count += change;
      if (is_new || use->second.count == 0) snapshot_.reset();
      if (use->second.count == 0) uses_.erase(use);
    }
  }

  std::map<std::uint64_t, Entry> entries_;  // by where their bytes are
  std::map<std::pair<std::uint64_t, std::uint64_t>, Use> uses_;
  std::shared_ptr<Snapshot> snapshot_;
  std::size_t bytes_ = 0;
};

Region* dynamic_shared_region = nullptr;

// Null if there is no room.
Region* add_region(const Region& wanted) {
  const auto lock = lock_events();
  Region* const region = device_regions->add(wanted);
  if (region != nullptr) announce<&Analysis::allocate>(*region);
  return region;
}

[[noreturn]] void throw_no_room(const Region& wanted) {
  throw MachineError(fmt::format("no room for '{}' ({}){}", wanted.name,
                                 format_bytes(static_cast<double>(wanted.layout.bytes)),
                                 analysing() ? ": " + device_regions->why_full() : ""));
}

// Finds bytes for an allocation and enters it. Null if there is no room.
void* obtain(Allocation allocation, const Region& wanted, bool has_both_addresses = false) {
  // The page guard may take `device_bit` out of a pointer that the host follows.
  Entry entry{.is_region = analysing(), .has_both_addresses = has_both_addresses || analysing()};
  const bool is_hidden =
      allocation.kind == MemoryKind::device && !has_both_addresses && engine().plays_a_gpu();
  if (entry.is_region) {
    const Region* const region = add_region(wanted);
    if (region == nullptr) return nullptr;
    allocation.start = region->start;
    entry.reach = {number_of(region->start - Regions::margin),
                   number_of(region->start + allocation.bytes + Regions::margin)};
  } else {
    Piece piece = take_piece(std::max<std::size_t>(allocation.bytes, 1), !is_hidden);
    if (piece.start == nullptr) return nullptr;
    allocation.start = piece.start;
    entry.reach = {number_of(piece.pages->start()),
                   number_of(piece.pages->start() + piece.pages->bytes())};
    entry.pages = std::move(piece.pages);
  }
  if (is_hidden) {
    allocation.start = reinterpret_cast<char*>(number_of(allocation.start) | device_bit);
  }
  entry.allocation = allocation;
  const auto lock = lock_state();
  the<AllocationTable>().add(std::move(entry));
  return allocation.start;
}

void* obtain_fixed(const Region& wanted, bool has_both_addresses) {
  const MemoryKind kind =
      wanted.layout.space == Space::managed ? MemoryKind::managed : MemoryKind::device;
  void* const start = obtain({.bytes = wanted.layout.bytes, .kind = kind, .is_fixed = true}, wanted,
                             has_both_addresses);
  if (start == nullptr) throw_no_room(wanted);
  return start;
}

}  // namespace

void* allocate(std::size_t bytes, MemoryKind kind, unsigned flags) {
  if (bytes == 0) return nullptr;
  // The host may fill managed and pinned memory in code that announces nothing.
  const bool managed = kind != MemoryKind::device;
  const std::size_t total = machine().memory_bytes;
  const bool fits = bytes <= total - std::min(total, allocated_bytes());
  const char* const sort = kind == MemoryKind::managed ? "managed " : managed ? "pinned " : "";
  const std::string name =
      analysing() ? fmt::format("the {}allocation at {}", sort, call_line()) : "";
  void* const start = !fits ? nullptr
                            : obtain({nullptr, bytes, kind, flags},
                                     {.name = name,
                                      .layout = {managed ? Space::managed : Space::global, bytes},
                                      .starts_written = managed});
  if (start == nullptr) {
    refuse(cudaErrorMemoryAllocation,
           fmt::format("no room for {} bytes{}", bytes,
                       fits && analysing() ? ": " + device_regions->why_full() : ""));
  }
  return start;
}

void register_host_memory(void* start, std::size_t bytes, unsigned flags) {
  const auto lock = lock_state();
  auto& table = the<AllocationTable>();
  const std::uint64_t first = number_of(start);
  const Allocation* const known =
      table.find(first & ~device_bit, (first & ~device_bit) + bytes - 1);
  require(known == nullptr || known->kind == MemoryKind::registered, "the memory is CUDA's own");
  require(known == nullptr, "some of the memory is registered already",
          cudaErrorHostMemoryAlreadyRegistered);
  const auto page = static_cast<std::uint64_t>(getpagesize());
  table.add({.allocation = {static_cast<char*>(start), bytes, MemoryKind::registered, flags},
             .reach = {first / page * page, round_up(first + bytes, page)}});
}

void release(void* start) {
  char* const storage = storage_of(static_cast<char*>(start));
  auto state = lock_state();
  const std::optional<Entry> entry = the<AllocationTable>().take(number_of(storage));
  state.unlock();
  if (!entry) return;
  if (entry->pages) discard_piece(storage, entry->allocation.bytes);
  if (!entry->is_region) return;
  const auto lock = lock_events();
  Region& region = *device_regions->find(storage);
  announce<&Analysis::release>(region);
  device_regions->remove(region);
}

void release_allocations() {
  auto lock = lock_state();
  const std::vector<void*> starts = the<AllocationTable>().unfixed();
  lock.unlock();
  for (void* const start : starts) release(start);
}

std::optional<Allocation> find_allocation(const void* address) {
  const auto lock = lock_state();
  const std::uint64_t at = number_of(storage_of(address));
  const Allocation* const found = the<AllocationTable>().find(at, at);
  return found != nullptr ? std::optional(*found) : std::nullopt;
}

std::size_t allocated_bytes() {
  const auto lock = lock_state();
  return the<AllocationTable>().bytes();
}

std::shared_ptr<const std::vector<Range>> reachable_memory() {
  const auto lock = lock_state();
  return the<AllocationTable>().reachable();
}

void* allocate_symbol(const std::string& name, const Layout& layout) {
  return obtain_fixed(
      {.name = name, .layout = layout, .starts_written = layout.space != Space::shared}, false);
}

void release_symbol(void* address) { release(address); }

void add_reachable(void* start, std::size_t bytes) {
  const auto lock = lock_state();
  const std::uint64_t first = number_of(storage_of(start));
  the<AllocationTable>().add(
      {.allocation = {.start = static_cast<char*>(start), .bytes = bytes, .is_fixed = true},
       .has_both_addresses = true,
       .reach = {first, first + bytes}});
}

void remove_reachable(void* start) { release(start); }

const Region& start_regions() {
  device_regions = new Regions;
  const Region wanted{"extern __shared__", {Space::dynamic_shared, shared_bytes_on_request}};
  dynamic_shared_region = add_region(wanted);
  if (dynamic_shared_region == nullptr) throw_no_room(wanted);
  return *dynamic_shared_region;
}

void reset_dynamic_shared(std::size_t bytes) {
  dynamic_shared_region->layout.bytes = bytes;
  std::memset(dynamic_shared_region->start, 0xFF, bytes);
}

void* declare_dynamic_shared(const char* name, const Layout& layout) {
  Region& region = *dynamic_shared_region;
  const std::size_t bytes = region.layout.bytes;
  region.name = name;
  region.layout = layout;
  region.layout.bytes = bytes;
  return region.start;
}

void* allocate_variable(const char* name, const Layout& layout, const void* contents) {
  return std::memcpy(storage_of(allocate_symbol(name, layout)), contents, layout.bytes);
}

void* allocate_buffer(const std::string& name, const Layout& layout, bool is_input) {
  return obtain_fixed({.name = name, .layout = layout, .is_input = is_input, .is_buffer = true},
                      true);
}

void release_buffer(void* address) { release(address); }

void announce_copy(void* to, const void* from, std::size_t bytes) {
  const auto lock = lock_events();
  const Place target = device_regions->locate(to, bytes);
  const Place source = device_regions->locate(from, bytes);
  const auto fits = [](const Place& place) { return place.region == nullptr || place.is_inside; };
  if (fits(target) && fits(source)) announce<&Analysis::copy>(target, source, bytes);
}

void describe_rows(void* start, std::size_t pitch, std::size_t row_bytes) {
  if (!analysing() || start == nullptr) return;
  const auto lock = lock_events();
  Region& region = *device_regions->find(start);
  region.name = "the pitched allocation at " + call_line();
  region.pitch = pitch;
  region.row_bytes = row_bytes;
}

void announce_discard(void* start, std::size_t bytes) {
  const auto lock = lock_events();
  const Place place = device_regions->locate(start, bytes);
  if (place.is_inside) announce<&Analysis::discard>(place, bytes);
}

}  // namespace gpuhost::emulator
