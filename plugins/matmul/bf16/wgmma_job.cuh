// What the host tells the wgmma kernel, and the order in which the blocks take their tiles.
#pragma once

#include <cuda.h>

#include "launch.hpp"
#include "side_kernels.cuh"
#include "tiling.hpp"

namespace matmul::bf16 {
namespace {

constexpr unsigned row_bytes = step_depth * 2;
constexpr unsigned most_stages = BF16_STAGES;

// A warp writes its 16 rows of a tile in patches of 64 columns, through two buffers in turn.
constexpr int patch_rows = 16;
constexpr unsigned patch_columns = 64;
constexpr unsigned patch_bytes = patch_rows * row_bytes;

struct Job {
  Product product;
  Tiling tiling;
  unsigned down, across, steps;  // as Tiling gives them
  unsigned stages, stage_bytes;
  unsigned rows_of_a;  // fewer than a stage has, if all of A is lower than a tile
  unsigned lead;       // of the first consumer over the second in the last tile, in steps
  Slices slices;
  CUtensorMap a, b;

  // C as rows of tiles' rows, in three dimensions, so that TMA cuts off a patch at its tile's edge.
  // The tiles at the right may be narrower, and then have a map of their own. TMA can write C only
  // if n is a multiple of 8.
  CUtensorMap c, c_at_right;
  unsigned whole_tiles;  // in a row
};

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

// A cluster has 1, 2 or 4 blocks, so these need no division.
__device__ unsigned rank(const Job& job) { return blockIdx.x & (job.tiling.cluster - 1); }
__device__ unsigned first_tile(const Job& job) { return blockIdx.x >> (job.tiling.cluster / 2); }
__device__ unsigned clusters(const Job& job) { return gridDim.x >> (job.tiling.cluster / 2); }

struct Tile {
  unsigned x;            // counts the tiles to its left
  unsigned row, column;  // of its corner in C
};

// Tiles are numbered column by column within a band of rows. Those that run at once then cover a
// square of C, and so need the least of A and B. Every other band runs from right to left, and
// starts with the rows of B that are still in L2.
__device__ Tile find_tile(const Job& job, unsigned number) {
  const unsigned full_height = BF16_BAND / job.tiling.cluster_rows();
  const unsigned band = number / (full_height * job.across);
  const unsigned within = number % (full_height * job.across);
  const unsigned height = min(full_height, job.down - band * full_height);
  const unsigned x = band % 2 == 0 ? within / height : job.across - 1 - within / height;
  const unsigned y = band * full_height + within % height;

  // That was the place of the cluster. Its blocks are numbered column by column too.
  const unsigned own_x = x * job.tiling.cluster_columns() + rank(job) / 2;
  const unsigned own_y = y * job.tiling.cluster_rows() + rank(job) % 2;
  return {own_x, own_y * job.tiling.height, own_x * job.tiling.width};
}

#endif

}  // namespace
}  // namespace matmul::bf16
