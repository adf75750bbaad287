// Masks of a warp's lanes, and the rules of its collectives that engines and analyses both need.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>

#include "host/modules/emulator/runtime/types.hpp"

namespace gpuhost::emulator {

// Calls `visit` with the position of each set bit, upward.
template <class Visit>
void for_each_bit(unsigned mask, Visit visit) {
  if (mask == ~0U) {  // the usual case, as a loop that can be vectorised
    for (int bit = 0; bit < 32; ++bit) visit(bit);
    return;
  }
  for (; mask != 0; mask &= mask - 1) visit(std::countr_zero(mask));
}

// "lanes 0-15, 20"
std::string describe_lanes(unsigned mask);

// "__shfl_sync"
const char* name_of(Collective kind);

inline bool is_shuffle(Collective kind) {
  return kind >= Collective::shuffle && kind <= Collective::shuffle_xor;
}

// The answer of `any`, `all` or `uniform`, where the lanes `yes` of the group have voted yes.
inline bool vote_passes(Collective kind, unsigned yes, unsigned group) {
  if (kind == Collective::any) return yes != 0;
  return yes == group || (kind == Collective::uniform && yes == 0);
}

// A reduction over a group. `value_of(lane)` gives 64 bits, so that it can keep its type's sign.
template <class ValueOf>
std::int64_t reduce_lanes(Collective kind, unsigned group, ValueOf value_of) {
  std::int64_t total = kind == Collective::min       ? INT64_MAX
                       : kind == Collective::max     ? INT64_MIN
                       : kind == Collective::bit_and ? -1
                                                     : 0;
  for_each_bit(group, [&](int lane) {
    const std::int64_t value = value_of(lane);
    // clang-format off
    switch (kind) {
      case Collective::add: total += value; break;
      case Collective::min: total = std::min(total, value); break;
      case Collective::max: total = std::max(total, value); break;
      case Collective::bit_and: total &= value; break;
      case Collective::bit_or: total |= value; break;
      default: total ^= value;
    }
    // clang-format on
  });
  return total;
}

// The lane that a shuffle reads, when `lane` makes it.
inline int source_of(WarpCall call, int lane) {
  const int within = (call.width - 1) & 31;
  const int first = lane & ~within;
  const int last = lane | within;
  // clang-format off
  switch (call.kind) {
    case Collective::shuffle_up: return lane - call.lane >= first ? lane - call.lane : lane;
    case Collective::shuffle_down: return lane + call.lane <= last ? lane + call.lane : lane;
    case Collective::shuffle_xor: return (lane ^ call.lane) <= last ? lane ^ call.lane : lane;
    default: return first | (call.lane & within);
  }
  // clang-format on
}

}  // namespace gpuhost::emulator
