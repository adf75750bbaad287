// What an instruction sees of the warp that executes it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "host/modules/emulator/ptx/machine/op.hpp"

namespace gpuhost::emulator::ptx {

// What a register holds a T in.
template <class T>
using Stored = std::conditional_t<(sizeof(T) < 4), std::uint32_t, T>;

// The simulator keeps more about a warp; see resident.hpp.
struct Warp {
  std::array<std::byte*, Slot::bank_count> banks;

  // T has 4 or 8 bytes. The lanes are aligned to 64 bytes.
  template <class T>
  Each<T>& lanes(Slot slot) const {
    return *reinterpret_cast<Each<T>*>(banks[slot.bank] + slot.offset);
  }

  Mask& predicate(Slot slot) const {
    return *reinterpret_cast<Mask*>(banks[slot.bank] + slot.offset);
  }

  // The other lanes must keep their values: they may be waiting in another branch.
  template <class T>
  void write(Slot slot, const Each<T>& values, Mask which) const {
    Each<T>& target = lanes<T>(slot);
    if (which == all_lanes) {
      target = values;
      return;
    }
    for (int lane = 0; lane < warp_size; ++lane) {
      target[lane] = (which & lane_bits[lane]) != 0 ? values[lane] : target[lane];
    }
  }

  void write_predicate(Slot slot, Mask values, Mask which) const {
    predicate(slot) = (values & which) | (predicate(slot) & ~which);
  }

  // A loop that takes 1 << lane from here can be vectorised without variable shifts.
  static constexpr Each<Mask> lane_bits = [] {
    Each<Mask> bits{};
    for (int lane = 0; lane < warp_size; ++lane) bits[lane] = Mask{1} << lane;
    return bits;
  }();
};

// The handler that writes a predicate from another. Op::mode is the mask of the lanes to flip.
inline const Op* copy_predicate(Warp& warp, const Op& op, Mask lanes) {
  warp.write_predicate(op[0], warp.predicate(op[1]) ^ op.mode, lanes);
  return op.next();
}

}  // namespace gpuhost::emulator::ptx
