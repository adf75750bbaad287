// The ladder. Each kernel filters `in` into `out`, which both have `rows` rows of `columns` floats.
// It gets a block for each tile of the image, with a thread for each pixel of the tile. The image
// may have more than 2^32 pixels.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#include "filter.hpp"

constexpr int tile_width = 32;
constexpr int tile_height = 16;

// `filter` is in global memory, and holds (2 * radius + 1)^2 weights, row by row.
using Kernel = void(const float* in, const float* filter, float* out, std::int64_t rows,
                    std::int64_t columns);

struct Ladder {
  Kernel* naive;
  Kernel* constant;
  Kernel* tiled;
};
Ladder ladder_for(int radius);

// This is handed the same weights in host memory, before `constant` or `tiled` runs.
void set_constant_filter(const float* filter, int radius);
