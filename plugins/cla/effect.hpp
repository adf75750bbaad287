#pragma once

#include <cstdint>

namespace cla {

// What a run of bits does with a carry. Once that is known, the first two are its carry-out.
enum Effect : unsigned { kills = 0, generates = 1, propagates = 2 };

__device__ inline Effect effect_of(std::uint64_t a, std::uint64_t b) {
  return a == ~b ? propagates : a > ~b ? generates : kills;
}

}  // namespace cla
