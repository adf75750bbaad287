// How each variant is started. All arrays are in device memory, and aligned to 16 bytes.
#pragma once

#include <cstddef>

#include "kernels.cuh"

namespace scan {

struct Arrays {
  const unsigned* in;
  unsigned* out;
  std::size_t n;  // at most 2^35, so that even tiles of 32 elements fit in a grid
};

// A rung whose kernel scans each tile by itself.
struct TileScan {
  void (*kernel)(const unsigned* in, unsigned* out, std::size_t n, unsigned* totals);
  unsigned per_thread;      // elements
  unsigned words_per_warp;  // of dynamic shared memory
};

// Each scan needs room for as many totals or notices as the function above it counts.
std::size_t count_totals(std::size_t n, std::size_t tile);
void scan_in_levels(const TileScan& rung, unsigned threads, Arrays arrays, unsigned* totals);

std::size_t count_notices(std::size_t n, unsigned threads);
void scan_in_one_pass(unsigned threads, Arrays arrays, Notice* notices);

// The notices are zero when they are new, and need no clearing after that. `serial` counts the
// launches that have used them, from 1.
std::size_t count_tuned_notices(std::size_t n);
void scan_tuned(Arrays arrays, Notice* notices, unsigned serial);

}  // namespace scan
