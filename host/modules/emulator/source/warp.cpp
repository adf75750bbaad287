#include "host/modules/emulator/source/warp.hpp"

#include <algorithm>
#include <bit>

namespace gpuhost::emulator {
namespace {

// What a shuffle gets from a lane that takes no part. As a float or a double it is NaN.
constexpr std::uint64_t undefined_value = 0xFFF5'A5A5'FFA5'A5A5;

unsigned lanes_holding(const std::uint64_t* values, unsigned group, std::uint64_t value) {
  unsigned lanes = 0;
  for_each_bit(group,
               [&](int lane) { lanes |= static_cast<unsigned>(values[lane] == value) << lane; });
  return lanes;
}

// For the collectives that give every lane the same.
std::uint64_t common_result(Collective kind, const std::uint64_t* values, unsigned group) {
  const std::uint64_t first = values[std::countr_zero(group)];
  // clang-format off
  switch (kind) {
    case Collective::sync:
    case Collective::active_mask: return group;
    case Collective::ballot: return lanes_holding(values, group, 1);
    case Collective::any:
    case Collective::all:
    case Collective::uniform:
      return vote_passes(kind, lanes_holding(values, group, 1), group) ? 1 : 0;
    case Collective::match_all: return lanes_holding(values, group, first) == group ? group : 0;
    default: return reduce_lanes(kind, group, [&](int lane) { return values[lane]; });
  }
  // clang-format on
}

}  // namespace

unsigned Warp::complete_group(int lane) const {
  const WarpCall call = calls[lane];
  const unsigned group = call.mask & live;
  if ((group & ~at_collective) != 0) return 0;
  bool agreed = true;
  for_each_bit(group, [&](int other) {
    agreed &= calls[other].mask == call.mask && calls[other].kind == call.kind;
  });
  return agreed ? group : 0;
}

unsigned Warp::active_group() const {
  if (at_active_mask == 0 || (paused | at_barrier | at_collective | at_active_mask) != live) {
    return 0;
  }
  // The earliest line goes first, so that its lanes can join those that wait further down.
  SourceLine earliest = lines[std::countr_zero(at_active_mask)];
  for_each_bit(at_active_mask, [&](int lane) {
    if (lines[lane].line < earliest.line) earliest = lines[lane];
  });
  unsigned group = 0;
  for_each_bit(at_active_mask, [&](int lane) {
    if (lines[lane].line == earliest.line && lines[lane].file == earliest.file) group |= 1U << lane;
  });
  return group;
}

void Warp::exchange(unsigned group) {
  const Collective kind = calls[std::countr_zero(group)].kind;
  if (!is_shuffle(kind) && kind != Collective::match_any) {
    const std::uint64_t result = common_result(kind, values, group);
    for_each_bit(group, [&](int lane) { values[lane] = result; });
    return;
  }
  std::uint64_t given[32];
  std::copy_n(values, 32, given);
  for_each_bit(group, [&](int lane) {
    if (kind == Collective::match_any) {
      values[lane] = lanes_holding(given, group, given[lane]);
    } else {
      const int source = source_of(calls[lane], lane);
      values[lane] = (group >> source & 1) != 0 ? given[source] : undefined_value;
    }
  });
}

}  // namespace gpuhost::emulator
