// The plain data in which a kernel describes its variables and its warp functions to the emulator.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gpuhost::cpu {

enum class Space { global, managed, device, constant, shared, dynamic_shared };

// What the checker needs to know of a variable's type.
struct Layout {
  Space space;
  std::size_t bytes;
  std::size_t element_bytes = 1;
  std::size_t inner_extents[2] = {};  // of an array of arrays
  bool is_array = true;
  bool is_real = false;
  bool may_have_padding = true;
};

// The emulator relies on this order: see name_of in runtime/lanes.cpp, and PTX's take_kind.
enum class Collective : std::uint8_t {
  sync,
  active_mask,
  ballot,
  any,
  all,
  uniform,
  match_any,
  match_all,
  shuffle,
  shuffle_up,
  shuffle_down,
  shuffle_xor,
  add,
  min,
  max,
  bit_and,
  bit_or,
  bit_xor,
  elect,  // only in PTX
};

// Small enough for one register.
struct WarpCall {
  unsigned mask;
  Collective kind;
  std::uint8_t lane = 0;  // or distance, for a shuffle
  std::uint8_t width = 32;
};

}  // namespace gpuhost::cpu
