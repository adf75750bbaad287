// Gathers a fragment's elements from the lanes into an ordinary array, and spreads them again.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "host/modules/emulator/ptx/instructions/matrix/fragments.hpp"
#include "host/modules/emulator/runtime/narrow_floats.hpp"

namespace gpuhost::emulator::ptx::matrix {

// Loops here count with std::size_t: where an int may wrap around, as it may in this library, g++
// does not see that the elements are adjacent.

// Indexed as [index][line], so that a loop over the lines can be vectorised. T is float for all
// narrower floats, and a 32-bit integer for all integers.
template <class T>
struct alignas(64) Tile : std::array<std::array<T, most_lines>, longest_line> {};

// The `part`th element in each lane of a register.
template <class T>
void widen(Each<T>& values, const Warp& warp, Slot slot, const Fragment& fragment, int part) {
  const int shift = part * fragment.bits;
  const Each<std::uint32_t>& words = warp.lanes<std::uint32_t>(slot);
  const auto convert = [&](auto function) {
    for (int lane = 0; lane < warp_size; ++lane) values[lane] = function(words[lane] >> shift);
  };
  if constexpr (std::is_same_v<T, float>) {
    switch (fragment.element) {
      case Element::f16:
        return convert([](std::uint32_t bits) { return from_half(bits); });
      case Element::bf16:
        return convert([](std::uint32_t bits) { return from_bfloat(bits); });
      case Element::e4m3:
        return convert([](std::uint32_t bits) { return from_e4m3(bits); });
      case Element::e5m2:
        return convert([](std::uint32_t bits) { return from_e5m2(bits); });
      default:
        // The low bits of a tf32 are ignored, even where that turns a NaN into infinity.
        const std::uint32_t kept = fragment.element == Element::tf32 ? ~0x1FFFU : ~0U;
        return convert([kept](std::uint32_t bits) { return std::bit_cast<float>(bits & kept); });
    }
  } else {
    const std::uint32_t kept = ~0U >> (32 - fragment.bits);
    const bool is_signed = fragment.element == Element::s8 || fragment.element == Element::s4;
    const std::uint32_t sign = is_signed ? 1U << (fragment.bits - 1) : 0;
    convert([=](std::uint32_t bits) { return static_cast<T>(((bits & kept) ^ sign) - sign); });
  }
}

template <class T>
void gather(Tile<T>& tile, const Warp& warp, const Slot* slots, const Fragment& fragment) {
  const std::size_t apart = fragment.run * most_lines;  // the elements of adjacent lanes
  const Place* first = fragment.firsts.data();
  for (int i = 0; i < fragment.registers; ++i) {
    for (int part = 0; part < fragment.per_register; ++part, ++first) {
      alignas(64) Each<T> values;
      widen(values, warp, slots[i], fragment, part);
      T* const to = &tile[first->index][first->line];
#pragma GCC ivdep
#pragma GCC unroll 1  // unrolled, it would not be vectorised
      for (std::size_t line = 0; line < 8; ++line) {
        for (std::size_t lane = 0; lane < 4; ++lane) {
          to[lane * apart + line] = values[4 * line + lane];
        }
      }
    }
  }
}

// The `index`th element of each lane's part of D.
template <class T>
Each<T> picked(const Tile<T>& tile, const Fragment& fragment, int index) {
  const Place first = fragment.firsts[index];
  const T* const from = &tile[first.index][first.line];
  Each<T> values;
#pragma GCC unroll 1
  for (std::size_t line = 0; line < 8; ++line) {
    for (std::size_t lane = 0; lane < 4; ++lane) {
      values[4 * line + lane] = from[2 * lane * most_lines + line];
    }
  }
  return values;
}

inline Each<std::uint32_t> packed_halves(const Each<float>& low, const Each<float>& high) {
  Each<std::uint32_t> words;
  for (int lane = 0; lane < warp_size; ++lane) {
    words[lane] = float_to_half(low[lane]) | float_to_half(high[lane]) << 16;
  }
  return words;
}

template <class T>
void spread(const Tile<T>& tile, Warp& warp, const Slot* slots, const Fragment& fragment,
            Mask lanes) {
  for (int i = 0; i < fragment.registers; ++i) {
    if constexpr (std::is_same_v<T, float>) {
      if (fragment.element == Element::f16) {
        const Each<float> low = picked(tile, fragment, 2 * i);
        warp.write(slots[i], packed_halves(low, picked(tile, fragment, 2 * i + 1)), lanes);
        continue;
      }
    }
    warp.write(slots[i], picked(tile, fragment, i), lanes);
  }
}

}  // namespace gpuhost::emulator::ptx::matrix
