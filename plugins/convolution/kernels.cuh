// The ladder. Each kernel filters `in` into `out`, which both have `rows` rows of `columns` floats.
// The first two get a thread for each pixel, and the third a block for each tile. The image may
// have more than 2^32 pixels.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>

#include "filter.hpp"

constexpr unsigned block_width = 32;
constexpr unsigned block_height = 8;
constexpr unsigned tile_side = block_width;

// `filter` is in global memory, and holds (2 * radius + 1)^2 weights, row by row.
using Kernel = void(const float* in, const float* filter, float* out, std::size_t rows,
                    std::size_t columns);

struct Ladder {
  Kernel* naive;
  Kernel* constant;
  Kernel* tiled;
};
Ladder ladder_for(int radius);

// This is handed the same weights in host memory, before `constant` or `tiled` runs.
void set_constant_filter(const float* filter, int radius);
