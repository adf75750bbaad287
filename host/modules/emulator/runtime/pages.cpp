#include "host/modules/emulator/runtime/pages.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <gpuhost/rounding_up.hpp>

#include <cstdint>
#include <deque>
#include <iterator>
#include <map>

#include "host/modules/emulator/runtime/state.hpp"

namespace gpuhost::emulator {
namespace {

constexpr std::size_t gpu_page_bytes = 2 << 20;
constexpr std::size_t spare_bytes = 64 * 1024;
constexpr std::size_t piece_alignment = 512;
constexpr int private_memory = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

struct PageTable {
  std::map<const char*, std::size_t, std::less<>> mapped;
  std::deque<char*> closed;  // freed, but kept from reuse so that a stale pointer is recognised

  // A page is filled from its start, and no part of it is used twice.
  struct Shared {
    std::shared_ptr<Pages> pages;
    std::size_t used = 0;
  } shared[2];
};

Piece map_pages(std::size_t bytes) {
  const std::size_t all = round_up(bytes, gpu_page_bytes) + 2 * spare_bytes;
  void* const start = mmap(nullptr, all, PROT_READ | PROT_WRITE, private_memory, -1, 0);
  if (start == MAP_FAILED) return {};
  auto* const first = static_cast<char*>(start);
  return {first + spare_bytes, std::make_shared<Pages>(first, all)};
}

bool address_space_is_free() {
  rlimit limit{};
  return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY;
}

}  // namespace

Pages::Pages(char* start, std::size_t bytes) : start_(start), bytes_(bytes) {
  const auto lock = lock_state();
  the<PageTable>().mapped[start] = bytes;
}

Pages::~Pages() {
  const auto lock = lock_state();
  auto& table = the<PageTable>();
  if (mmap(start_, bytes_, PROT_NONE, private_memory | MAP_FIXED, -1, 0) == MAP_FAILED) {
    discard_piece(start_, bytes_);  // at the limit of mappings, the memory can still be returned
  }
  table.closed.push_back(start_);
  if (table.closed.size() <= (address_space_is_free() ? 64 : 0)) return;
  char* const oldest = table.closed.front();
  table.closed.pop_front();
  munmap(oldest, table.mapped.extract(oldest).mapped());
}

Piece take_piece(std::size_t bytes, bool for_host) {
  if (bytes > gpu_page_bytes / 2) return map_pages(bytes);
  const auto lock = lock_state();
  auto& [pages, used] = the<PageTable>().shared[for_host ? 1 : 0];
  if (!pages || used + bytes > gpu_page_bytes) {
    pages = map_pages(gpu_page_bytes).pages;
    used = 0;
    if (!pages) return {};
  }
  char* const start = pages->start() + spare_bytes + used;
  used += round_up(bytes, piece_alignment);
  return {start, pages};
}

void discard_piece(char* start, std::size_t bytes) {
  const auto step = static_cast<std::size_t>(getpagesize());
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(start) % step;
  if (bytes >= skipped + step) {
    madvise(start + skipped, (bytes - skipped) / step * step, MADV_DONTNEED);
  }
}

bool is_in_pages(const void* address) {
  const auto lock = lock_state();
  const auto& mapped = the<PageTable>().mapped;
  const auto* const byte = static_cast<const char*>(address);
  const auto above = mapped.upper_bound(byte);
  return above != mapped.begin() && byte < std::prev(above)->first + std::prev(above)->second;
}

}  // namespace gpuhost::emulator
