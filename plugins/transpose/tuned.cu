// The padded rung, brought to the speed of a copy. Four things set it apart:
//
//   - A thread starts all its loads before it uses any, so DRAM always has enough to do.
//   - Consecutive blocks go down `in`, and so along `out`. DRAM minds scattered writes more than
//     scattered reads, and this order gains 3% on a large matrix.
//   - Where the rows of `out` start in the middle of a sector, the tiles are cut so that no sector
//     is written by two blocks. That gains 11% at a side of 4,097, and 14% at 8,191.
//   - A matrix with one short side gets tiles of that shape, so that no thread is idle.
//
// Loads and stores of 16 bytes would gain about 1% more, and only where both sides are multiples
// of 4, so they are left out.
#include "tuned.hpp"

#include <gpuhost/tile_grid.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>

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

constexpr int sector = 8;  // floats

static_assert(THREADS % TILE_COLUMNS == 0 && THREADS % (sector * TILE_ROWS) == 0 &&
                  TILE_ROWS % sector == 0 && TILE_ROWS * TILE_COLUMNS % THREADS == 0,
              "take powers of two, with THREADS from 8 * TILE_ROWS to TILE_ROWS * TILE_COLUMNS");

// Each row of `out` is cut into pieces of TILE_ROWS floats, one for each block. With `skewed`, the
// cuts move back by up to 7 floats, to where a sector starts. How far differs from row to row, so
// the block loads 8 more rows of `in`, above its tile. The block before has just brought those into
// the L2 cache.
template <bool skewed>
__global__ void __launch_bounds__(THREADS)
    transpose_tiles(const float* __restrict__ in, float* __restrict__ out, std::int64_t rows,
                    std::int64_t columns, bool downwards) {
  constexpr int above = skewed ? sector : 0;
  constexpr int height = above + TILE_ROWS;
  __shared__ float tile[height][TILE_COLUMNS + 1];

  const std::int64_t fast = gpuhost::tile_column();
  const std::int64_t slow = gpuhost::tile_row();
  const std::int64_t top = (downwards ? fast : slow) * TILE_ROWS - above;
  const std::int64_t left = (downwards ? slow : fast) * TILE_COLUMNS;

  // The part of the tile that is inside the matrix. From here on the tests take 32 bits, not 64.
  const int first_y = top < 0 ? above : 0;
  const int end_y = rows - top < height ? rows - top : height;
  const int end_x = columns - left < TILE_COLUMNS ? columns - left : TILE_COLUMNS;

  {
    constexpr int step = THREADS / TILE_COLUMNS;
    constexpr int loads = (height + step - 1) / step;
    const int x = threadIdx.x % TILE_COLUMNS;
    const int y = threadIdx.x / TILE_COLUMNS;
    const float* from = in + (top + y) * columns + left + x;
    float values[loads] = {};
#pragma unroll
    for (int k = 0; k < loads; ++k, from += step * columns) {
      if (x < end_x && y + k * step >= first_y && y + k * step < end_y) values[k] = *from;
    }
#pragma unroll
    for (int k = 0; k < loads; ++k) {
      if (y + k * step < height) tile[y + k * step][x] = values[k];
    }
  }
  __syncthreads();

  // A thread's rows of `out` are a multiple of 8 apart, so they all have the same skew.
  constexpr int step = THREADS / TILE_ROWS;
  const int x = threadIdx.x / TILE_ROWS;
  const std::int64_t row_start = (left + x) * rows;
  const int y = threadIdx.x % TILE_ROWS + (skewed ? above - (row_start & (sector - 1)) : 0);
  if (y < first_y || y >= end_y) return;
  float* to = out + row_start + top + y;
#pragma unroll
  for (int k = 0; k < TILE_COLUMNS; k += step, to += step * rows) {
    if (x + k < end_x) *to = tile[y][x + k];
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
  if (width <= 28) {
    const unsigned span = std::bit_floor(thin_tile / width);
    const auto kernel = rows > columns ? transpose_thin<true> : transpose_thin<false>;
    const dim3 grid = gpuhost::tile_grid({1, length}, {1, span});
    kernel<<<grid, thin_threads>>>(in, out, length, width, std::countr_zero(span));
    return;
  }

  // Skewing pays only where a row of `out` has several cuts.
  const bool skewed = rows % sector != 0 && rows > 2 * TILE_ROWS;
  const auto kernel = skewed ? transpose_tiles<true> : transpose_tiles<false>;
  const std::size_t covered = skewed ? rows + sector - 1 : rows;

  // Short rows of `in` share many of their sectors with the next tile across, so that one goes
  // next.
  const bool downwards = columns > 1024;
  const dim3 grid = downwards ? gpuhost::tile_grid({columns, covered}, {TILE_COLUMNS, TILE_ROWS})
                              : gpuhost::tile_grid({covered, columns}, {TILE_ROWS, TILE_COLUMNS});
  kernel<<<grid, THREADS>>>(in, out, rows, columns, downwards);
}

}  // namespace transpose
