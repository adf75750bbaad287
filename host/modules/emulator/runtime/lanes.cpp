#include "host/modules/emulator/runtime/lanes.hpp"

#include <fmt/core.h>

namespace gpuhost::emulator {

std::string describe_lanes(unsigned mask) {
  std::string text = std::has_single_bit(mask) ? "lane" : "lanes";
  for (const char* separator = " "; mask != 0; separator = ", ") {
    const int first = std::countr_zero(mask);
    const int last = first + std::countr_one(mask >> first) - 1;
    text += fmt::format("{}{}", separator, first);
    if (last > first) text += fmt::format("-{}", last);
    mask &= ~1U << last;
  }
  return text;
}

const char* name_of(Collective kind) {
  static constexpr const char* names[] = {
      "__syncwarp",        "__activemask",      "__ballot_sync",     "__any_sync",
      "__all_sync",        "__uni_sync",        "__match_any_sync",  "__match_all_sync",
      "__shfl_sync",       "__shfl_up_sync",    "__shfl_down_sync",  "__shfl_xor_sync",
      "__reduce_add_sync", "__reduce_min_sync", "__reduce_max_sync", "__reduce_and_sync",
      "__reduce_or_sync",  "__reduce_xor_sync", "elect.sync"};
  return names[static_cast<int>(kind)];
}

}  // namespace gpuhost::emulator
