#include "host/modules/emulator/analyses/overrun.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

#include "host/modules/emulator/runtime/device.hpp"

namespace gpuhost::emulator {
namespace {

constexpr std::ptrdiff_t range_of_32_bits = std::ptrdiff_t{1} << 32;

// A stencil reaches back by a row at most. An index that is further off has another cause.
constexpr std::ptrdiff_t longest_reach_back = 65536;

constexpr const char* below_zero =
    "an index went below zero (an unsigned one wraps around); guard the first threads";

bool is_last_block(const Block& block) {
  const dim3 size = block.grid.blocks;
  const uint3 index = coordinates(block.number, size);
  const auto ends = [](unsigned at, unsigned count) { return count > 1 && at == count - 1; };
  return volume(size) == 1 || ends(index.x, size.x) || ends(index.y, size.y) ||
         ends(index.z, size.z);
}

}  // namespace

Overrun::Overrun(const Region& region, std::size_t access_bytes)
    : region_(region),
      size_(region.is_untyped() ? std::max<std::size_t>(access_bytes, 1)
                                : region.layout.element_bytes) {}

void Overrun::add(const Block& block, std::ptrdiff_t offset) {
  lowest_ = std::min(lowest_, offset);
  highest_ = std::max(highest_, offset);
  only_last_blocks_ &= is_last_block(block);
}

std::string Overrun::advice(const Grid& grid) const {
  if (lowest_ < 0) return advice_below();
  const std::ptrdiff_t short_of_wrapping = range_of_32_bits - highest_ / size_;
  if (short_of_wrapping > 0 && short_of_wrapping <= longest_reach_back) return below_zero;
  if (region_.is_shared()) {
    if (highest_ >= static_cast<std::ptrdiff_t>(shared_bytes_on_request)) return "";
    if (region_.layout.space == Space::dynamic_shared) {
      return "pass its size in bytes as the third value in <<<blocks, threads, bytes>>>";
    }
    return volume(grid.threads) * size_ > region_.layout.bytes
               ? "the block has more threads than it has elements; make it larger, or guard the "
                 "index"
               : "see that each loop and guard stops before the array's size, as with < and not <=";
  }
  if (takes_pitch_for_elements()) {
    return "the pitch counts bytes, not elements; row y starts at (char*)start + y * pitch";
  }
  const std::string guard = "guard the access, as in `if (i < n)`";
  if (takes_count_for_bytes(grid)) {
    return fmt::format(
        "it has {} bytes, but the kernel uses about that many elements of {} bytes each; allocate "
        "count * sizeof(element){}",
        region_.layout.bytes, size_,
        lacks_guard(grid) ? ", or if its size is right, " + guard : "");
  }
  if (!lacks_guard(grid)) return "";
  return guard + "; the last block usually has threads to spare, and `x[i + 1]` needs `i + 1 < n`";
}

// An int that overflows comes out 2^32 too low. It may have counted elements or bytes.
std::string Overrun::advice_below() const {
  if (lowest_ >= -longest_reach_back * size_) return below_zero;
  for (const std::ptrdiff_t unit : {size_, std::ptrdiff_t{1}}) {
    if (!region_.holds(lowest_ + range_of_32_bits * unit, 1)) continue;
    return fmt::format(
        "an index overflowed 32 bits: {} came out as {}; compute it in 64 bits, as in "
        "size_t(row) * width",
        lowest_ / unit + range_of_32_bits, lowest_ / unit);
  }
  return "";
}

// The furthest access would have been in the last row, had rows been so far apart.
bool Overrun::takes_pitch_for_elements() const {
  if (region_.pitch == 0 || size_ == 1) return false;
  const std::size_t step = region_.pitch * size_;
  const std::size_t last_row = region_.layout.bytes / region_.pitch - 1;
  return last_row > 0 && highest_ / step == last_row && highest_ % step < region_.row_bytes;
}

bool Overrun::takes_count_for_bytes(const Grid& grid) const {
  const Space space = region_.layout.space;
  const bool is_allocation =
      !region_.is_buffer && (space == Space::global || space == Space::managed);
  if (!is_allocation || !region_.is_untyped() || region_.pitch != 0 || size_ == 1) return false;
  // A launch that was stopped did not get as far as it would have, so its threads are counted.
  const std::uint64_t block = volume(grid.threads);
  const std::uint64_t used = grid.stopped ? volume(grid.blocks) * block : highest_ / size_ + 1;
  const std::uint64_t bytes = region_.layout.bytes;
  return used >= bytes && used - bytes <= std::min(bytes / 8, std::max(block, bytes / 32));
}

// Only the grid's last blocks stray, and by no more elements than they have threads.
bool Overrun::lacks_guard(const Grid& grid) const {
  const dim3 blocks = grid.blocks;
  const std::uint64_t layers = blocks.z > 1 ? blocks.z : blocks.y > 1 ? blocks.y : blocks.x;
  const std::ptrdiff_t surplus = (highest_ - std::ptrdiff_t(region_.layout.bytes)) / size_;
  return only_last_blocks_ &&
         surplus < static_cast<std::ptrdiff_t>(volume(blocks) / layers * volume(grid.threads));
}

}  // namespace gpuhost::emulator
