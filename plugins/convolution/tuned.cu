// A convolution at nearly the speed of a copy. The tiled rung makes a load from shared memory for
// every product. Here each thread works out a patch of pixels, 4 wide and a few high, and keeps
// both the pixels that it loads and its sums in registers:
//
//   - With a 5 x 5 filter, a patch of 4 x 4 takes 24 loads for 400 products.
//   - The filter's size is a template parameter, so all loops unroll and all indices are constants.
//   - The weights are a parameter of the kernel, and parameters lie in constant memory.
//
// There are two kernels, which differ in where a patch finds its pixels. `convolve_direct` loads
// them straight from the image, and is the faster where it can use loads of 16 bytes.
// `convolve_staged` goes through shared memory, and takes images of any width and large filters.
#include "tuned.hpp"

#include <gpuhost/rounding_up.hpp>
#include <gpuhost/tile_grid.hpp>

#include <algorithm>

#include "filter.hpp"

// The rows of a thread's patch in `convolve_direct`. Higher patches load less, but need more
// registers.
#ifndef PATCH_ROWS
#define PATCH_ROWS 4
#endif

#ifndef WARPS
#define WARPS 4
#endif

// The warps that a multiprocessor must have room for, which sets the registers that a thread may
// use. With more registers, the compiler starts more of a thread's loads at once.
#ifndef RESIDENT_WARPS
#define RESIDENT_WARPS 32
#endif

namespace convolution {
namespace {

constexpr unsigned threads = 32 * WARPS;

// Beyond 5 x 5, a patch's halo takes so many registers that shared memory is the faster way.
__host__ __device__ constexpr bool is_small(int radius) { return radius <= 2; }

template <int radius>
struct Weights {
  float at[2 * radius + 1][2 * radius + 1];
};

// Adds all that one row of pixels gives to a patch. `y` counts from the top of the patch's halo,
// and `pixels` starts at the halo's left edge.
template <int radius, int height, int width>
__device__ void add_row(float (&sums)[height][width], int y, const float* pixels,
                        const Weights<radius>& weights) {
#pragma unroll
  for (int row = 0; row < height; ++row) {
    const int i = y - row;
    if (i < 0 || i > 2 * radius) continue;
#pragma unroll
    for (int j = 0; j <= 2 * radius; ++j) {
#pragma unroll
      for (int x = 0; x < width; ++x) sums[row][x] += weights.at[i][j] * pixels[x + j];
    }
  }
}

// Loads 1, 2 or 4 adjacent floats in one instruction. `from` must be aligned to their total size.
template <int count>
__device__ void load(const float* from, float* to) {
  if constexpr (count == 4) {
    const float4 four = *reinterpret_cast<const float4*>(from);
    to[0] = four.x, to[1] = four.y, to[2] = four.z, to[3] = four.w;
  } else if constexpr (count == 2) {
    const float2 two = *reinterpret_cast<const float2*>(from);
    to[0] = two.x, to[1] = two.y;
  } else {
    *to = *from;
  }
}

__device__ float4 as_float4(const float* values) {
  return make_float4(values[0], values[1], values[2], values[3]);
}

// The L1 cache serves the pixels that neighbouring threads share. So there is no barrier, and one
// warp can load while another multiplies. `width` is 1 or 4, and `columns` is a multiple of it.
template <int radius, int height, int width>
__global__ void __launch_bounds__(threads, (is_small(radius) ? RESIDENT_WARPS : 16) / WARPS)
    convolve_direct(const float* __restrict__ in, float* __restrict__ out, std::size_t rows,
                    std::size_t columns, Weights<radius> weights) {
  const std::size_t top = (gpuhost::tile_row() * blockDim.y + threadIdx.y) * height;
  const std::size_t left = (gpuhost::tile_column() * blockDim.x + threadIdx.x) * width;
  if (top >= rows || left >= columns) return;

  float sums[height][width] = {};
#pragma unroll
  for (int y = 0; y < height + 2 * radius; ++y) {
    // A row or column before the first wraps round to a huge number, so one comparison tests both
    // edges.
    const std::size_t row = top + y - radius;
    const float* const from = in + (row * columns + left);
    float pixels[radius + width + radius] = {};

    // Loading only what the halo needs, and not 16 bytes on each side, gains about 2%.
    constexpr int step = width == 4 && radius % 2 == 0 ? 2 : 1;
#pragma unroll
    for (int x = -radius; x < 0; x += step) {
      if (row < rows && left + x < columns) load<step>(from + x, &pixels[radius + x]);
    }
    if (row < rows) load<width>(from, &pixels[radius]);
#pragma unroll
    for (int x = width; x < width + radius; x += step) {
      if (row < rows && left + x < columns) load<step>(from + x, &pixels[radius + x]);
    }
    add_row(sums, y, pixels, weights);
  }

#pragma unroll
  for (int y = 0; y < height; ++y) {
    if (top + y >= rows) continue;
    float* const to = out + (top + y) * columns + left;
    if constexpr (width == 4) {
      __stwb(reinterpret_cast<float4*>(to), as_float4(sums[y]));  // nvcc splits a plain assignment
    } else {
      *to = sums[y][0];
    }
  }
}

constexpr int staged_columns = 32 * 4;  // of a tile: a patch for each lane of a warp

// A load of 16 bytes must start at a multiple of 16, which rows of an odd length do not. So the
// block copies its tile and halo to shared memory a float at a time, and there every row does. Each
// warp takes a band of `height` rows.
template <int radius, int height>
__global__ void __launch_bounds__(threads)
    convolve_staged(const float* __restrict__ in, float* __restrict__ out, std::size_t rows,
                    std::size_t columns, Weights<radius> weights) {
  constexpr int halo = (2 * radius + 3) / 4 * 4;  // left and right together, in whole loads
  constexpr int tile_rows = WARPS * height + 2 * radius;
  constexpr int tile_columns = staged_columns + halo;
  __shared__ __align__(16) float tile[tile_rows][tile_columns];
  const std::size_t top = gpuhost::tile_row() * WARPS * height;
  const std::size_t left = gpuhost::tile_column() * staged_columns;
  const unsigned lane = threadIdx.x % 32;
  const unsigned warp = threadIdx.x / 32;

  // All of a thread's loads start before it waits for any. Those of one row differ only by
  // constants, which cost no instruction.
  constexpr int down = (tile_rows + WARPS - 1) / WARPS;
  constexpr int across = (tile_columns + 31) / 32;
  const auto in_tile = [&](int i, int j) {
    return ((i + 1) * WARPS <= tile_rows || i * WARPS + warp < tile_rows) &&
           ((j + 1) * 32 <= tile_columns || j * 32 + lane < tile_columns);
  };
  const std::size_t column = left + lane - radius;
  float loaded[down][across];
#pragma unroll
  for (int i = 0; i < down; ++i) {
    const std::size_t row = top + warp - radius + i * WARPS;
    const std::size_t start = row * columns + column;
#pragma unroll
    for (int j = 0; j < across; ++j) {
      const bool wanted = in_tile(i, j) && row < rows && column + j * 32 < columns;
      loaded[i][j] = wanted ? in[start + j * 32] : 0;
    }
  }
#pragma unroll
  for (int i = 0; i < down; ++i) {
#pragma unroll
    for (int j = 0; j < across; ++j) {
      if (in_tile(i, j)) tile[i * WARPS + warp][j * 32 + lane] = loaded[i][j];
    }
  }
  __syncthreads();

  const unsigned band = warp * height;
  float sums[height][4] = {};
#pragma unroll
  for (int y = 0; y < height + 2 * radius; ++y) {
    float pixels[4 + halo];
#pragma unroll
    for (int x = 0; x < 4 + halo; x += 4) load<4>(&tile[band + y][4 * lane + x], &pixels[x]);
    add_row(sums, y, pixels, weights);
  }
  __syncthreads();

  // The sums go back through the tile, so that neighbouring lanes store neighbouring pixels.
#pragma unroll
  for (int y = 0; y < height; ++y) {
    *reinterpret_cast<float4*>(&tile[band + y][4 * lane]) = as_float4(sums[y]);
  }
  __syncwarp();
#pragma unroll
  for (int y = 0; y < height; ++y) {
    if (top + band + y >= rows) break;
    float* const to = out + (top + band + y) * columns + left + lane;
#pragma unroll
    for (int x = 0; x < staged_columns; x += 32) {
      if (left + lane + x < columns) to[x] = tile[band + y][lane + x];
    }
  }
}

// A block is a warp wide, unless the image is so narrow or so low that threads would be idle.
template <int radius, int height, int width>
void launch_direct(const float* in, float* out, std::size_t rows, std::size_t columns,
                   const Weights<radius>& weights) {
  const auto patches = [](std::size_t length, unsigned each, unsigned most) {
    return static_cast<unsigned>(std::min<std::size_t>(gpuhost::divide_up(length, each), most));
  };
  const unsigned down = patches(rows, height, threads / patches(columns, width, 32));
  const unsigned across = patches(columns, width, threads / down);
  const dim3 grid = gpuhost::tile_grid({rows, columns}, {down * height, across * width});
  convolve_direct<radius, height, width>
      <<<grid, dim3(across, down)>>>(in, out, rows, columns, weights);
}

template <int radius>
void launch(const float* in, float* out, std::size_t rows, std::size_t columns,
            const float* filter) {
  Weights<radius> weights;
  for (auto& row : weights.at) {
    for (float& weight : row) weight = *filter++;
  }

  if constexpr (is_small(radius)) {
    if (columns % 4 == 0) {
      return launch_direct<radius, PATCH_ROWS, 4>(in, out, rows, columns, weights);
    }
  }

  // A thin image would leave most of each tile empty.
  if (rows < 8 || columns < 48) {
    return launch_direct < radius, is_small(radius) ? 4 : 2, 1 > (in, out, rows, columns, weights);
  }

  constexpr int height = is_small(radius) ? 6 : 4;
  const dim3 grid = gpuhost::tile_grid({rows, columns}, {WARPS * height, staged_columns});
  convolve_staged<radius, height><<<grid, threads>>>(in, out, rows, columns, weights);
}

}  // namespace

void launch_tuned(const float* in, float* out, std::size_t rows, std::size_t columns,
                  const float* filter, int radius) {
  with_radius(radius, [&](auto fixed) { launch<fixed()>(in, out, rows, columns, filter); });
}

}  // namespace convolution
