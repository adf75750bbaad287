#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "expect.cuh"

namespace groups {

namespace cg = cooperative_groups;

__device__ inline int sum_through_memory(const cg::thread_group& group, int* cells, int value) {
  const int rank = group.thread_rank();
  for (int half = group.size() / 2; half > 0; half /= 2) {
    cells[rank] = value;
    group.sync();
    if (rank < half) value += cells[rank + half];
    cg::sync(group);
  }
  return value;
}

__global__ void blocks_and_tiles() {
  __shared__ int cells[64];
  const cg::thread_block block = cg::this_thread_block();
  const unsigned own = threadIdx.y * 16 + threadIdx.x;
  EXPECT(block.thread_rank() == own && block.num_threads() == 64);
  EXPECT(block.group_index().x == blockIdx.x && block.thread_index().y == threadIdx.y);
  EXPECT(cg::this_grid().thread_rank() == 64 * blockIdx.x + own && cg::this_grid().size() == 192);
  EXPECT(sum_through_memory(block, cells, 1) == 64 || own != 0);
  EXPECT(sum_through_memory(cg::tiled_partition(block, 16), cells + own / 16 * 16, 1) == 16 ||
         own % 16 != 0);

  const cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
  const auto tile = cg::tiled_partition<8>(warp);
  const unsigned rank = own % 8;
  EXPECT(warp.meta_group_rank() == own / 32 && warp.meta_group_size() == 2);
  EXPECT(tile.thread_rank() == rank && tile.meta_group_rank() == own % 32 / 8 && tile.size() == 8);
  EXPECT(tile.shfl(own, 3) == own - rank + 3);
  EXPECT(tile.shfl_xor(own, 1) == (own ^ 1));
  EXPECT(tile.shfl_down(own, 2) == (rank < 6 ? own + 2 : own));
  EXPECT(tile.shfl_up(make_float3(0, 0, own), 2).z == (rank >= 2 ? own - 2 : own));
  EXPECT(tile.ballot(rank < 3) == 7);
  EXPECT(tile.any(own == 9) == (own / 8 == 1));
  EXPECT(tile.all(own < 60) == (own < 56));
  EXPECT(tile.match_any(rank / 4) == 0xFU << rank / 4 * 4);
  EXPECT(cg::reduce(warp, own % 32, cg::plus<unsigned>()) == 496);
  EXPECT(cg::reduce(tile, own + 0.5F, cg::greater<float>()) == own - rank + 7.5F);
  EXPECT(cg::inclusive_scan(tile, 2U) == 2 * rank + 2);
  EXPECT(cg::exclusive_scan(tile, 2U) == 2 * rank);

  const cg::coalesced_group third = cg::labeled_partition(warp, own % 32 % 3);
  EXPECT(third.thread_rank() == own % 32 / 3 && third.size() == (own % 32 % 3 == 2 ? 10 : 11));
  EXPECT(third.shfl(own % 32, 1) == own % 32 % 3 + 3);
  if (own % 4 == 0) {
    const cg::coalesced_group active = cg::coalesced_threads();
    EXPECT(cg::reduce(active, 1U, cg::plus<unsigned>()) == active.size() && active.size() <= 8);
  }
}

inline void run() { blocks_and_tiles<<<3, dim3(16, 4)>>>(); }

}  // namespace groups
