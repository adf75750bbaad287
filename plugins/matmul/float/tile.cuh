// The shapes of the tuned float kernel's tiles, and which part of the product a block works on.
#pragma once

#include <cstddef>

#include "schedule.hpp"

// `gpuhost --search` can try others in place of these.
#ifndef LARGE_ROWS
#define LARGE_ROWS 16
#endif
#ifndef LARGE_STAGES
#define LARGE_STAGES 4
#endif
#ifndef MEDIUM_SLICES
#define MEDIUM_SLICES 2
#endif
static_assert(LARGE_ROWS == 8 || LARGE_ROWS == 16, "LARGE_ROWS must be 8 or 16");
static_assert(LARGE_STAGES >= 2 && LARGE_STAGES <= 4, "LARGE_STAGES must be from 2 to 4");
static_assert(MEDIUM_SLICES == 1 || MEDIUM_SLICES == 2, "MEDIUM_SLICES must be 1 or 2");

namespace matmul {

// A tile of c is shared out three times: among warps, among each warp's lanes, and among each
// lane's registers. A block may have several such sets of warps, or slices, which each take a part
// of every step's terms. That gives a multiprocessor enough warps when it has few tiles.
template <int warps_down_, int warps_across_, int lanes_down_, int thread_rows_,
          int thread_columns_, int slices_ = 1>
struct Tile {
  static constexpr int warps_across = warps_across_;
  static constexpr int lanes_down = lanes_down_;
  static constexpr int lanes_across = 32 / lanes_down;
  static constexpr int thread_rows = thread_rows_;
  static constexpr int thread_columns = thread_columns_;
  static constexpr int rows = warps_down_ * lanes_down * thread_rows;
  static constexpr int columns = warps_across * lanes_across * thread_columns;
  static constexpr int slices = slices_;
  static constexpr int slice_threads = 32 * warps_down_ * warps_across;
  static constexpr int threads = slices * slice_threads;

  // A shape may hide these with its own.
  static constexpr int depth = 16;    // the terms of one step along k
  static constexpr int stages = 4;    // the steps that shared memory holds
  static constexpr int resident = 3;  // the blocks that a multiprocessor must have registers for
  static constexpr bool is_packed = false;  // see `pack` in tuned.cu
};

// 128 x 128. Six reads of shared memory feed 128 multiply-adds. A step is short, since 16 terms
// would be more than 32 KiB of machine code.
struct LargeTile : Tile<2, 2, 64 / LARGE_ROWS, LARGE_ROWS, 128 / LARGE_ROWS> {
  static constexpr int depth = 8;
  static constexpr int stages = LARGE_STAGES;
  static constexpr int resident = 2;
  static constexpr bool is_packed = true;
};

// 64 x 128, for products on which packing would cost more than it gains. At 1024 a multiprocessor
// gets one such tile, and the second slice saves a tenth of the time.
struct MediumTile : Tile<2, 2, 4, 8, 8, MEDIUM_SLICES> {
  static constexpr int stages = 3;
  static constexpr int resident = 2;
};

// 64 x 64 and 32 x 32, so that a small product still has blocks for the whole GPU.
struct SquareTile : Tile<2, 1, 4, 8, 8, 2> {};
struct SmallTile : Tile<1, 1, 4, 8, 4, 2> {};

// 8 x 128 and 128 x 8. Where c is little more than a vector, a square tile would spend most of its
// time on zeros.
struct WideTile : Tile<1, 2, 2, 4, 4> {};
struct TallTile : Tile<2, 1, 16, 4, 4> {};

// Where a thread's sums start in the tile. Its rows and its columns come in fours, and between two
// fours lie those of the warp's other lanes.
//
// Each four lanes form a square of 2 x 2. A read of 16 bytes then takes two wavefronts instead of
// four, because pairs of neighbours want the same address.
template <class T>
struct Place {
  unsigned slice = T::slices > 1 ? threadIdx.x / T::slice_threads : 0;
  unsigned thread = T::slices > 1 ? threadIdx.x % T::slice_threads : threadIdx.x;
  unsigned warp = thread / 32, lane = thread % 32;
  unsigned warp_row = warp / T::warps_across * T::thread_rows * T::lanes_down;
  unsigned warp_column = warp % T::warps_across * T::thread_columns * T::lanes_across;
  unsigned lane_down = lane % 2 + lane / (2 * T::lanes_across) * 2;
  unsigned lane_across = lane / 2 % T::lanes_across;
  unsigned row = warp_row + 4 * lane_down;
  unsigned column = warp_column + 4 * lane_across;
};

struct Job {
  std::size_t top, left;  // the tile's corner in c
  int first_step, steps;
};

__device__ inline Job job_of(unsigned block, const Schedule& s, int rows, int columns) {
  unsigned tile = block;
  int first_step = 0;
  int steps = s.steps;
  if (block >= s.whole_tiles) {
    const unsigned piece = block - s.whole_tiles;
    tile = s.whole_tiles + piece % s.cut_tiles;
    first_step = static_cast<int>(piece / s.cut_tiles) * s.piece_steps;
    steps = min(s.piece_steps, s.steps - first_step);
  }
  return {std::size_t{tile / s.tiles_across} * rows, std::size_t{tile % s.tiles_across} * columns,
          first_step, steps};
}

}  // namespace matmul
