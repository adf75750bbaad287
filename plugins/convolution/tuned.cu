// A convolution at nearly the speed of a copy. The tiled rung makes a load from shared memory for
// every product. Here each thread works out a patch of pixels, 4 wide and a few high, and keeps
// both the pixels that it loads and its sums in registers:
//
//   - With a 5 x 5 filter, a patch of 4 x 4 takes 24 loads for 400 products.
//   - The filter's size is a template parameter, so all loops unroll and all indices are constants.
//   - The weights are a parameter of the kernel, and parameters lie in constant memory.
//   - The L1 cache serves the pixels that neighbouring threads share. So there is no barrier, and
//     one warp can load while another multiplies.
#include <gpuhost/tile_grid.hpp>

#include <utility>

#include "filter.hpp"
#include "tuned.hpp"

// The rows of a thread's patch, and the warps that a block stacks on top of each other.
#ifndef PATCH_ROWS
#define PATCH_ROWS 4
#endif
#ifndef WARPS
#define WARPS 4
#endif

// The blocks that a multiprocessor must have room for. Left to itself, the compiler saves registers
// by starting a thread's loads a few at a time. With this leeway it starts most of them at once.
#ifndef RESIDENT_BLOCKS
#define RESIDENT_BLOCKS 5
#endif

namespace convolution {
namespace {

template <int radius>
struct Weights {
  float at[2 * radius + 1][2 * radius + 1];
};

// `width` adjacent floats move in one instruction.
template <int width>
__device__ void load(const float* from, float* to) {
  if constexpr (width == 4) {
    const float4 four = *reinterpret_cast<const float4*>(from);
    to[0] = four.x, to[1] = four.y, to[2] = four.z, to[3] = four.w;
  } else {
    *to = *from;
  }
}

// With a plain assignment, nvcc splits this store into four.
template <int width>
__device__ void store(const float* from, float* to) {
  if constexpr (width == 4) {
    __stwb(reinterpret_cast<float4*>(to), make_float4(from[0], from[1], from[2], from[3]));
  } else {
    *to = *from;
  }
}

// The patch is `width` x `height`, and `columns` is a multiple of `width`.
template <int radius, int width, int height>
__global__ void __launch_bounds__(32 * WARPS, RESIDENT_BLOCKS)
    convolve_patches(const float* __restrict__ in, float* __restrict__ out, std::size_t rows,
                     std::size_t columns, Weights<radius> weights) {
  constexpr int side = 2 * radius + 1;
  constexpr int margin = (radius + width - 1) / width * width;  // the halo, in whole loads
  const std::size_t top = (gpuhost::tile_row() * WARPS + threadIdx.y) * height;
  const std::size_t left = (gpuhost::tile_column() * 32 + threadIdx.x) * width;
  if (top >= rows || left >= columns) return;

  float sums[height][width] = {};
#pragma unroll
  for (int y = -radius; y < height + radius; ++y) {
    // A row or column before the first wraps round to a huge number, so one comparison tests both
    // edges.
    float pixels[margin + width + margin] = {};
#pragma unroll
    for (int x = -margin; x < width + margin; x += width) {
      if (top + y < rows && left + x < columns) {
        load<width>(in + (top + y) * columns + left + x, &pixels[margin + x]);
      }
    }

    // This row of the image meets row i of the filter in one row of the patch.
#pragma unroll
    for (int i = 0; i < side; ++i) {
      const int row = y + radius - i;
      if (row < 0 || row >= height) continue;
#pragma unroll
      for (int j = 0; j < side; ++j) {
#pragma unroll
        for (int x = 0; x < width; ++x) {
          sums[row][x] += weights.at[i][j] * pixels[margin + x + j - radius];
        }
      }
    }
  }

#pragma unroll
  for (int y = 0; y < height; ++y) {
    if (top + y < rows) store<width>(sums[y], out + (top + y) * columns + left);
  }
}

template <int radius, int width, int height>
void launch_patches(const float* in, float* out, std::size_t rows, std::size_t columns,
                    const float* filter) {
  Weights<radius> weights;
  for (auto& row : weights.at) {
    for (float& weight : row) weight = *filter++;
  }
  const dim3 grid = gpuhost::tile_grid({rows, columns}, {WARPS * height, 32 * width});
  convolve_patches<radius, width, height>
      <<<grid, dim3(32, WARPS)>>>(in, out, rows, columns, weights);
}

// A load of 16 bytes must start at a multiple of 16, and every row does so only if `columns` is a
// multiple of 4. Other images get patches that are one pixel wide, and higher to make up for it.
template <int... radii>
auto launcher(int radius, std::size_t columns, std::integer_sequence<int, radii...> /*radii*/) {
  using Launcher = decltype(launch_patches<0, 4, PATCH_ROWS>);
  Launcher* const wide[] = {launch_patches<radii, 4, PATCH_ROWS>...};
  Launcher* const narrow[] = {launch_patches<radii, 1, 2 * PATCH_ROWS>...};
  return columns % 4 == 0 ? wide[radius] : narrow[radius];
}

}  // namespace

void launch_tuned(const float* in, float* out, std::size_t rows, std::size_t columns,
                  const float* filter, int radius) {
  launcher(radius, columns, EveryRadius{})(in, out, rows, columns, filter);
}

}  // namespace convolution
