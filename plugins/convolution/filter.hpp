// The filter: a square of weights with an odd side, so that one weight is its centre.
#pragma once

#include <utility>

// The radius is the number of weights on each side of the centre. A 5 x 5 filter has radius 2.
constexpr int max_radius = 5;
constexpr int max_side = 2 * max_radius + 1;

// 0 to max_radius, for making a kernel for each.
using EveryRadius = std::make_integer_sequence<int, max_radius + 1>;
