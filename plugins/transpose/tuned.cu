// The padded rung, brought to the speed of a copy. Four things set it apart:
//
//   - A thread starts all its loads before it uses any, so DRAM always has enough to do.
//   - Consecutive blocks go down `in`, and so along `out`. DRAM minds scattered writes more than
//     scattered reads, and this order gains 3% on a large matrix.
//   - Where the rows of `out` start in the middle of a sector, the tiles are cut so that no sector
//     is written by two blocks. That gains 8% at a side of 4,097, and 15% at 8,191.
//   - A matrix with one short side gets tiles of that shape, so that no thread is idle.
//
// Loads and stores of 16 bytes would gain under 1% more, and only where both sides are multiples
// of 4, so they are left out.
#include <gpuhost/launch.hpp>
#include <gpuhost/tile_grid.hpp>

#include <algorithm>
#include <bit>

#include "tuned.hpp"

// The tile's rows and columns in `in`, and the block's threads. Each is a power of two.
#ifndef TILE_ROWS
#define TILE_ROWS 64
#endif
#ifndef TILE_COLUMNS
#define TILE_COLUMNS 64
#endif
#ifndef THREADS
#define THREADS 512
#endif

namespace transpose {
namespace {

constexpr unsigned sector = 8;  // floats

// Each row of `out` is cut into pieces of TILE_ROWS floats, one for each block. With `skewed`, the
// cuts move back by up to 7 floats, to where a sector starts. How far differs from row to row, so
// the block loads 8 more rows of `in`, above its tile. The block before has just brought those into
// the L2 cache.
template <bool skewed>
__global__ void __launch_bounds__(THREADS)
    transpose_tiles(const float* __restrict__ in, float* __restrict__ out, std::size_t rows,
                    std::size_t columns) {
  constexpr unsigned above = skewed ? sector : 0;
  constexpr unsigned height = above + TILE_ROWS;
  __shared__ float tile[height][TILE_COLUMNS + 1];

  // The grid lies over `out`. A row above the matrix wraps round to a huge number, so one
  // comparison with `rows` tests both edges. Most tiles are inside, and skip the comparisons.
  const std::size_t top = gpuhost::tile_column() * TILE_ROWS - above;
  const std::size_t left = gpuhost::tile_row() * TILE_COLUMNS;
  const bool inside = top < rows && top + height <= rows && left + TILE_COLUMNS <= columns;

  {
    constexpr unsigned step = THREADS / TILE_COLUMNS;
    constexpr unsigned loads = (height + step - 1) / step;
    const unsigned x = threadIdx.x % TILE_COLUMNS;
    const unsigned first_y = threadIdx.x / TILE_COLUMNS;
    const std::size_t first = (top + first_y) * columns + left + x;
    float values[loads];
#pragma unroll
    for (unsigned k = 0; k < loads; ++k) {
      const unsigned y = first_y + k * step;
      const bool wanted = y < height && (inside || (top + y < rows && left + x < columns));
      values[k] = wanted ? in[first + k * step * columns] : 0;
    }
#pragma unroll
    for (unsigned k = 0; k < loads; ++k) {
      if (first_y + k * step < height) tile[first_y + k * step][x] = values[k];
    }
  }
  __syncthreads();

  constexpr unsigned step = THREADS / TILE_ROWS;
#pragma unroll
  for (unsigned k = 0; k < TILE_COLUMNS / step; ++k) {
    const unsigned x = threadIdx.x / TILE_ROWS + k * step;
    const std::size_t row_start = (left + x) * rows;
    const unsigned y = threadIdx.x % TILE_ROWS + (skewed ? above - row_start % sector : 0);
    if (inside || (top + y < rows && left + x < columns)) out[row_start + top + y] = tile[y][x];
  }
}

constexpr unsigned thin_threads = 256;
constexpr unsigned thin_loads = 8;
constexpr unsigned thin_tile = thin_threads * thin_loads;  // floats

// For a matrix with a short side. Of `in` and `out`, one is tall and has `length` rows of `width`
// floats, and the other is wide. A block takes 2^span_bits whole rows of the tall one, which are
// one run of memory, and `width` runs of the wide one.
template <bool in_is_tall>
__global__ void __launch_bounds__(thin_threads)
    transpose_thin(const float* __restrict__ in, float* __restrict__ out, std::size_t length,
                   unsigned width, unsigned span_bits) {
  // The tile is in the tall matrix's order. If `width` is odd, a column of it lies in all the
  // banks. If not, a gap after every 32 floats spreads it out.
  __shared__ float tile[thin_tile + thin_tile / 32];
  const auto in_tile = [width](unsigned i) { return width % 2 == 1 ? i : i + i / 32; };
  const std::size_t first = std::size_t{blockIdx.x} << span_bits;
  const unsigned span = 1U << span_bits;
  const unsigned count = length - first < span ? length - first : span;

  // Calls move(k, place in the matrix, place in the tile) for each of this thread's floats.
  const auto for_each_float = [&](bool tall, auto move) {
#pragma unroll
    for (unsigned k = 0; k < thin_loads; ++k) {
      const unsigned i = threadIdx.x + k * thin_threads;
      const unsigned run = i >> span_bits;
      const unsigned along = i & (span - 1);
      if (tall ? i < count * width : run < width && along < count) {
        move(k, tall ? first * width + i : run * length + first + along,
             in_tile(tall ? i : along * width + run));
      }
    }
  };

  float values[thin_loads] = {};
  for_each_float(in_is_tall, [&](unsigned k, std::size_t from, unsigned) { values[k] = in[from]; });
  for_each_float(in_is_tall, [&](unsigned k, std::size_t, unsigned to) { tile[to] = values[k]; });
  __syncthreads();
  for_each_float(!in_is_tall,
                 [&](unsigned, std::size_t to, unsigned from) { out[to] = tile[from]; });
}

}  // namespace

void launch_tuned(const float* in, float* out, std::size_t rows, std::size_t columns) {
  const std::size_t width = std::min(rows, columns);
  const std::size_t length = std::max(rows, columns);
  if (width <= 32) {
    const unsigned span = std::bit_floor(thin_tile / width);
    const auto kernel = rows > columns ? transpose_thin<true> : transpose_thin<false>;
    kernel<<<gpuhost::Launch::blocks_for(length, span), thin_threads>>>(in, out, length, width,
                                                                        std::countr_zero(span));
    return;
  }

  // Skewing pays only where a row of `out` has several cuts.
  const bool skewed = rows % sector != 0 && rows > 2 * TILE_ROWS;
  const auto kernel = skewed ? transpose_tiles<true> : transpose_tiles<false>;
  const dim3 grid =
      gpuhost::tile_grid({columns, skewed ? rows + sector - 1 : rows}, {TILE_COLUMNS, TILE_ROWS});
  kernel<<<grid, THREADS>>>(in, out, rows, columns);
}

}  // namespace transpose
