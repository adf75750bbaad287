#pragma once

#include <cstdint>

// 32 KiB of values, which fit both constant memory and a block's shared memory.
inline constexpr unsigned max_values = 16'384;

// The search's constants. Thread t has the `span` values from index t * span on.
struct Search {
  unsigned span;
  unsigned target;  // from 0 to 65,535
};
