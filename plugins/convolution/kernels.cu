// Three ways to filter an image. With i and j from 0 to 2 * radius,
//
//   out[row][column] = the sum of filter[i][j] * in[row + i - radius][column + j - radius]
//
// and a pixel outside the image counts as 0. A block of 32 x 16 threads works out a tile of as many
// pixels. The tiles at the right and at the bottom may reach past the image.
//
// The radius is a template parameter, so that the compiler can unroll the loops over the filter.
#include "kernels.cuh"

#include <gpuhost/tile_grid.hpp>

#include <utility>

// The first row and the first column of this block's tile.
__device__ inline std::int64_t tile_top() { return gpuhost::tile_row() * tile_height; }
__device__ inline std::int64_t tile_left() { return gpuhost::tile_column() * tile_width; }

// BEGIN SOLUTION
__device__ inline float pixel_or_zero(const float* in, std::int64_t rows, std::int64_t columns,
                                      std::int64_t row, std::int64_t column) {
  const bool inside = row >= 0 && row < rows && column >= 0 && column < columns;
  return inside ? in[row * columns + column] : 0;
}
// END SOLUTION

// Each product takes two loads from global memory: one for the pixel and one for the weight.
template <int radius>
__global__ void convolve_naive(const float* in, const float* filter, float* out, std::int64_t rows,
                               std::int64_t columns) {
  // BEGIN SOLUTION
  const std::int64_t row = tile_top() + threadIdx.y;
  const std::int64_t column = tile_left() + threadIdx.x;
  if (row >= rows || column >= columns) return;

  constexpr int side = 2 * radius + 1;
  float sum = 0;
  for (int i = 0; i < side; ++i) {
    for (int j = 0; j < side; ++j) {
      sum += filter[i * side + j] *
             pixel_or_zero(in, rows, columns, row + i - radius, column + j - radius);
    }
  }
  out[row * columns + column] = sum;
  // END SOLUTION
}

// All the lanes of a warp want the same weight at the same time. That is what constant memory is
// for: it has a cache of its own, which hands one value to a whole warp.
__constant__ float constant_filter[max_side * max_side];

// Fills `constant_filter` from host memory.
void set_constant_filter(const float* filter, int radius) {
  // BEGIN SOLUTION
  const int side = 2 * radius + 1;
  cudaMemcpyToSymbol(constant_filter, filter, sizeof(float) * side * side);
  // END SOLUTION
}

// With the weights in `constant_filter`, half of the loads from global memory are gone.
template <int radius>
__global__ void convolve_constant(const float* in, const float* /*filter*/, float* out,
                                  std::int64_t rows, std::int64_t columns) {
  // BEGIN SOLUTION
  const std::int64_t row = tile_top() + threadIdx.y;
  const std::int64_t column = tile_left() + threadIdx.x;
  if (row >= rows || column >= columns) return;

  constexpr int side = 2 * radius + 1;
  float sum = 0;
  for (int i = 0; i < side; ++i) {
    for (int j = 0; j < side; ++j) {
      sum += constant_filter[i * side + j] *
             pixel_or_zero(in, rows, columns, row + i - radius, column + j - radius);
    }
  }
  out[row * columns + column] = sum;
  // END SOLUTION
}

// Neighbouring threads need nearly the same pixels, so the block loads them into shared memory
// once: its tile, and a halo of `radius` pixels all round it. What lies outside the image is stored
// as 0, so the sums need no test of the edges.
template <int radius>
__global__ void convolve_tiled(const float* in, const float* /*filter*/, float* out,
                               std::int64_t rows, std::int64_t columns) {
  // BEGIN SOLUTION
  constexpr int height = tile_height + 2 * radius;
  constexpr int width = tile_width + 2 * radius;
  __shared__ float tile[height][width];
  const std::int64_t top = tile_top();
  const std::int64_t left = tile_left();

  // With the halo there are more pixels than threads, so the threads take them in several rounds.
  for (int first = 0; first < height * width; first += tile_height * tile_width) {
    const unsigned index = first + threadIdx.y * tile_width + threadIdx.x;
    const unsigned y = index / width;
    const unsigned x = index % width;
    if (y < height) tile[y][x] = pixel_or_zero(in, rows, columns, top + y - radius, left + x - radius);
  }
  __syncthreads();

  // Only now may a thread outside the image leave, since it had a part of the halo to load.
  const std::int64_t row = top + threadIdx.y;
  const std::int64_t column = left + threadIdx.x;
  if (row >= rows || column >= columns) return;

  constexpr int side = 2 * radius + 1;
  float sum = 0;
  for (int i = 0; i < side; ++i) {
    for (int j = 0; j < side; ++j) {
      sum += constant_filter[i * side + j] * tile[threadIdx.y + i][threadIdx.x + j];
    }
  }
  out[row * columns + column] = sum;
  // END SOLUTION
}

// Picks the kernels for a radius that is known only at run time.
template <int... radii>
Ladder ladder_among(int radius, std::integer_sequence<int, radii...> /*radii*/) {
  const Ladder all[] = {
      {convolve_naive<radii>, convolve_constant<radii>, convolve_tiled<radii>}...};
  return all[radius];
}

Ladder ladder_for(int radius) { return ladder_among(radius, EveryRadius{}); }
