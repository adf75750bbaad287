// Finds reads of memory that nothing has written.
#include <fmt/core.h>
#include <gpuhost/text.hpp>

#include <bit>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "host/modules/emulator/analyses/scene.hpp"
#include "host/modules/emulator/runtime/lanes.hpp"

namespace gpuhost::emulator {
namespace {

// Threads run in a fixed order here, so a read that races with a write may come first and find
// nothing written. The race is then the cause.
constexpr Defect uninitialized_read{"uninitialized-read", Defect::Weight::symptom};

class Initialisation final : public Analysis {
 public:
  explicit Initialisation(Scene& scene) : findings_(scene.findings), unwritten_(scene.unwritten) {}

  void allocate(const Region& region) override {
    unwritten_.mark_all(region, region.starts_written);
    last_fill_[region.slot] = 0;
    if (region.is_shared() && region.original == nullptr) shared_.push_back(&region);
  }

  void release(const Region& region) override {
    unwritten_.mark_all(region, false);  // which frees its record
    std::erase(shared_, &region);
  }

  // A copy of unwritten bytes is unwritten too, unless the host may go on to write it unseen.
  void copy(const Place& to, const Place& from, std::size_t bytes) override {
    if (to.region == nullptr) return;
    if (to.offset == 0) last_fill_[to.region->slot] = bytes;
    const bool is_the_hosts =
        to.region->starts_written && to.region->layout.space == Space::managed;
    if (from.region == nullptr || is_the_hosts ||
        !unwritten_.any(*from.region, from.offset, bytes)) {
      return unwritten_.mark(*to.region, to.offset, bytes, true);
    }
    for (std::size_t i = 0; i < bytes; ++i) {
      const bool written = !unwritten_.any(*from.region, from.offset + i, 1);
      unwritten_.mark(*to.region, to.offset + i, 1, written);
    }
  }

  void discard(const Place& place, std::size_t bytes) override {
    unwritten_.mark(*place.region, place.offset, bytes, false);
  }

  void host_access(const Place& place, std::size_t bytes, AccessKind kind, Site) override {
    if (!is_store(kind) || !place.is_inside) return;
    unwritten_.mark(*place.region, place.offset, bytes, true);
  }

  void begin_block(const Block&, std::span<const Region* const> shared) override {
    for (const Region* region : shared.empty() ? shared_ : shared) {
      unwritten_.mark_all(*region, false);
    }
  }

  void access(const Block& block, const Request& request) override {
    if (request.region == nullptr || unwritten_.is_all_written(*request.region)) return;
    const Region& region = *request.region;
    if (request.is_inside && request.pattern != Request::scattered) {
      const std::size_t first = request.offsets[std::countr_zero(request.lanes.mask)];
      const std::size_t bytes = request.bytes * (request.pattern == Request::adjacent ? 32 : 1);
      if (!unwritten_.any(region, first, bytes)) return;
      if (request.kind == AccessKind::write) return unwritten_.mark(region, first, bytes, true);
    }
    for_each_bit(request.lanes.mask, [&](int lane) {
      const std::ptrdiff_t offset = request.offsets[lane];
      if ((request.is_inside || region.holds(offset, request.bytes)) &&
          unwritten_.any(region, offset, request.bytes)) {
        touch_unwritten(block, request, request.touch(lane));
      }
    });
  }

 private:
  [[gnu::noinline]] void touch_unwritten(const Block& block, const Request& request,
                                         const Touch& touch) {
    const Region& region = *touch.place.region;
    const std::size_t offset = touch.place.offset;
    if (region.layout.space == Space::constant) return;
    const bool stores = is_store(request.kind);
    const bool loads = !stores || (is_atomic(request.kind) && request.effect != Effect::overwrites);
    if (loads && !may_be_padding(region, offset, request)) report(block, request, touch);
    if (stores) unwritten_.mark(region, offset, request.bytes, true);
  }

  // A copy of a struct reads its padding too, together with a member or in a load of its own. An
  // atomic works on one number, except that a swap may stand in for an atomic on a single byte.
  bool may_be_padding(const Region& region, std::size_t offset, const Request& request) const {
    const bool updates_number = is_store(request.kind) && request.effect != Effect::swaps;
    if (!region.layout.may_have_padding || updates_number) return false;
    return request.purpose == Purpose::rest_of_struct ||
           !unwritten_.all(region, offset, request.bytes);
  }

  [[gnu::cold]] void report(const Block& block, const Request& request, Touch touch) {
    const Region& region = *touch.place.region;
    while (!unwritten_.any(region, touch.place.offset, 1)) ++touch.place.offset;
    findings_.add_touch(uninitialized_read, block, request, touch, "nothing has written",
                        advice(block, request, touch));
  }

  std::string advice(const Block& block, const Request& request, const Touch& touch) {
    const Region& region = *touch.place.region;
    if (region.is_shared()) {
      return "shared memory starts as garbage in each block; set it, then call __syncthreads()";
    }
    const std::size_t offset = touch.place.offset;
    const std::size_t size = region.is_untyped() ? request.bytes : region.layout.element_bytes;
    if (region.pitch != 0 && offset % region.pitch >= region.row_bytes) {
      const dim3 threads = block.grid.threads;
      const std::size_t x =
          coordinates(block.number, block.grid.blocks).x * threads.x + touch.thread % threads.x;
      const bool is_own_column = offset % region.pitch / size == x;
      return fmt::format("this is padding: a row has {} bytes, and rows start {} bytes apart; {}",
                         region.row_bytes, region.pitch,
                         is_own_column
                             ? "stay within the width, and step from row to row by the pitch"
                             : "the rows are indexed by their width, so use the pitch instead");
    }
    const std::size_t filled = last_fill_[region.slot];
    if (offset >= filled && filled * size == region.layout.bytes) {
      return fmt::format(
          "a copy or a memset wrote {} of it, but it has {}; give that call count * "
          "sizeof(element)",
          count_of(filled, "byte"), count_of(filled, "element"));
    }
    return region.is_buffer
               ? "write it first, or ask for the buffer with Device::zeroed"
               : "an allocation starts as garbage; write it first, or clear it with cudaMemset";
  }

  Findings& findings_;
  Unwritten& unwritten_;
  std::vector<const Region*> shared_;
  PerRegion<std::size_t> last_fill_;  // the bytes of the last copy or memset to a region's start
};

}  // namespace

std::unique_ptr<Analysis> check_initialisation(Scene& scene) {
  return std::make_unique<Initialisation>(scene);
}

}  // namespace gpuhost::emulator
