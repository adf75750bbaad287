// The filter: a square of weights with an odd side, so that one weight is its centre.
#pragma once

#include <type_traits>

// The radius is the number of weights on each side of the centre. A 5 x 5 filter has radius 2.
constexpr int max_radius = 5;
constexpr int max_side = 2 * max_radius + 1;

// Calls use(fixed), where fixed() gives the radius as a constant that a template can take.
template <int tried = 0, class Use>
auto with_radius(int radius, Use use) {
  if constexpr (tried < max_radius) {
    if (radius > tried) return with_radius<tried + 1>(radius, use);
  }
  return use(std::integral_constant<int, tried>{});
}
