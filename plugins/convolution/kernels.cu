// Three ways to filter an image. With i and j from 0 to 2 * radius,
//
//   out[row][column] = the sum of filter[i][j] * in[row + i - radius][column + j - radius]
//
// and a pixel outside the image counts as 0. A block has 32 x 8 threads. The blocks at the right
// and at the bottom may reach past the image.
//
// The radius is a template parameter, so that the compiler can unroll the loops over the filter.
#include "kernels.cuh"

#include <gpuhost/tile_grid.hpp>

// In the first two kernels each thread works out one pixel, which is this one.
__device__ inline std::size_t own_row() { return gpuhost::tile_row() * block_height + threadIdx.y; }
__device__ inline std::size_t own_column() {
  return gpuhost::tile_column() * block_width + threadIdx.x;
}

// In the third, a block works out a tile of 32 x 32 pixels, which starts here.
__device__ inline std::size_t tile_top() { return gpuhost::tile_row() * tile_side; }
__device__ inline std::size_t tile_left() { return gpuhost::tile_column() * tile_side; }

// This is the place for a function that several kernels use.
// BEGIN SOLUTION
// The indices have no sign, so one before the first wraps round to a huge number, and a single
// comparison tests both edges.
__device__ inline float pixel_or_zero(const float* in, std::size_t rows, std::size_t columns,
                                      std::size_t row, std::size_t column) {
  return row < rows && column < columns ? in[row * columns + column] : 0;
}
// END SOLUTION

// Each product takes two loads from global memory: one for the pixel and one for the weight.
template <int radius>
__global__ void convolve_naive(const float* in, const float* filter, float* out, std::size_t rows,
                               std::size_t columns) {
  // BEGIN SOLUTION
  const std::size_t row = own_row();
  const std::size_t column = own_column();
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
                                  std::size_t rows, std::size_t columns) {
  // BEGIN SOLUTION
  const std::size_t row = own_row();
  const std::size_t column = own_column();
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
                               std::size_t rows, std::size_t columns) {
  // BEGIN SOLUTION
  constexpr unsigned with_halo = tile_side + 2 * radius;
  __shared__ float tile[with_halo][with_halo];
  const std::size_t top = tile_top();
  const std::size_t left = tile_left();

  // There are more pixels than threads, so the threads take them in several rounds.
  const unsigned thread = threadIdx.y * block_width + threadIdx.x;
  for (unsigned k = thread; k < with_halo * with_halo; k += block_height * block_width) {
    const unsigned y = k / with_halo;
    const unsigned x = k % with_halo;
    tile[y][x] = pixel_or_zero(in, rows, columns, top + y - radius, left + x - radius);
  }
  __syncthreads();

  // Only now may a thread outside the image leave, since it had a part of the halo to load.
  const unsigned x = threadIdx.x;
  if (left + x >= columns) return;

  constexpr int side = 2 * radius + 1;
  for (unsigned y = threadIdx.y; y < tile_side && top + y < rows; y += block_height) {
    float sum = 0;
    for (int i = 0; i < side; ++i) {
      for (int j = 0; j < side; ++j) sum += constant_filter[i * side + j] * tile[y + i][x + j];
    }
    out[(top + y) * columns + left + x] = sum;
  }
  // END SOLUTION
}

// Picks the kernels for a radius that is known only at run time.
Ladder ladder_for(int radius) {
  return with_radius(radius, [](auto fixed) {
    return Ladder{convolve_naive<fixed()>, convolve_constant<fixed()>, convolve_tiled<fixed()>};
  });
}
