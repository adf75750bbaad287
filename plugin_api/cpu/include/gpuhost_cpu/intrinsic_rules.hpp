// What a GPU computes for the intrinsics whose rules are odd or long. CUDA on the CPU and the PTX
// simulator both use these, so that they cannot disagree.
#pragma once

#include <cmath>
#include <limits>

namespace gpuhost::cpu {

// Rounds toward zero. A GPU clamps what is out of range, where C++ leaves it undefined. NaN gives
// 0, but the top bit alone where either type has 64 bits. It has no branch, to suit vector loops.
template <class To, class Real>
To truncated(Real a) {
  constexpr To lowest = std::numeric_limits<To>::min(), highest = std::numeric_limits<To>::max();
  constexpr Real limit = Real{2} * (To{1} << (std::numeric_limits<To>::digits - 1));
  constexpr To for_nan = sizeof(To) + sizeof(Real) > 8 ? To(To{1} << (8 * sizeof(To) - 1)) : 0;
  const Real above = a > Real{lowest} ? a : Real{lowest};
  const auto within = static_cast<To>(above < limit ? above : 0);
  const To number = a >= limit ? highest : within;
  return std::isnan(a) ? for_nan : number;
}

// Swaps neighbouring bits, then pairs, then groups of four, and so on.
template <class T, int group = 1>
T reversed(T a) {
  constexpr T even_groups = ~T{0} / ((T{1} << group) + 1);
  const T swapped = (a & even_groups) << group | (a >> group & even_groups);
  if constexpr (group < 4 * sizeof(T)) {
    return reversed<T, 2 * group>(swapped);
  } else {
    return swapped;
  }
}

// The position of the n-th set bit from `base` on, downward if n is negative; all ones for none.
inline unsigned nth_set_bit(unsigned mask, unsigned base, int n) {
  if (n == 0) return base < 32 && (mask >> base & 1) != 0 ? base : ~0U;
  const int step = n > 0 ? 1 : -1;
  for (unsigned bit = base; bit < 32; bit += step) {
    if ((mask >> bit & 1) != 0) n -= step;
    if (n == 0) return bit;
  }
  return ~0U;
}

}  // namespace gpuhost::cpu
