// The rung `look-back`, brought close to the speed of a copy. The rung's weakness is that a tile
// which waits for earlier ones has no loads under way, so memory idles. Here a tile is eight times
// as large, which makes the waits rare and is most of the gain. Each tile also posts its sum before
// it scans anything, and a prefetch keeps memory busy during the waits that are left.
//
// Blocks draw no numbers. Like CUB's scan, this relies on their starting in order. GPUs do that,
// but CUDA does not promise it. The figures in the comments are for an H200.
#include <gpuhost/rounding_up.hpp>

#include <cstddef>

#include "four.cuh"
#include "launches.hpp"

// Try other values with --define or --search.
#ifndef THREADS
#define THREADS 512
#endif
#ifndef ROWS  // the 16-byte loads of a thread
#define ROWS 8
#endif
#ifndef AHEAD_MIB  // how far ahead of its own tile a block prefetches; 0 turns that off
#define AHEAD_MIB 8
#endif

namespace scan {
namespace {

constexpr unsigned all_lanes = 0xffffffff;
constexpr unsigned row = 4 * 32;  // the elements that a warp loads at once
constexpr unsigned tile = 4 * THREADS * ROWS;
constexpr std::size_t ahead = (std::size_t{AHEAD_MIB} << 20) / sizeof(unsigned);

__device__ unsigned warp_sum(unsigned value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(all_lanes, value);  // one instruction for five shuffles
#else
  for (int lanes = 16; lanes > 0; lanes /= 2) value += __shfl_xor_sync(all_lanes, value, lanes);
  return value;
#endif
}

// Has L2 fetch a tile that a later block will scan. That saves 2% on long vectors, since the reads
// from DRAM no longer stop when blocks wait. Older GPUs lack the instruction, and go without.
__device__ void prefetch_tile([[maybe_unused]] const unsigned* start) {
#if __CUDA_ARCH__ >= 900
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(start), "r"(4 * tile));
#endif
}

// A notice's state includes the serial number of its launch. Those of earlier launches then count
// as not posted, so nothing has to clear them first, as it must for the rung and for CUB.
class Noticeboard {
 public:
  Noticeboard(Notice* notices, unsigned serial) : notices_(notices), base_(2 * serial) {}

  __device__ void post(NoticeState state, unsigned sum) const {
    notices_[blockIdx.x].word = notice_word(base_ + state, sum);
  }

  // For the first warp: the sum of all tiles before this block's. Unlike the rung, it does not wait
  // for notices beyond the nearest sum from the start.
  __device__ unsigned look_back() const {
    const unsigned lane = threadIdx.x;
    unsigned sum = 0;
    for (unsigned distance = 1 + lane;;) {
      const unsigned long long word = distance <= blockIdx.x
                                          ? notices_[blockIdx.x - distance].word
                                          : notice_word(base_ + sum_from_start, 0);
      const unsigned state = static_cast<unsigned>(word >> 32) - base_;
      const unsigned from_start = __ballot_sync(all_lanes, state == sum_from_start);
      const bool is_needed = (from_start & ((1U << lane) - 1)) == 0;
      const bool is_posted = state == sum_of_tile || state == sum_from_start;
      if (__any_sync(all_lanes, is_needed && !is_posted)) continue;

      if (is_needed) sum += static_cast<unsigned>(word);
      if (from_start != 0) return warp_sum(sum);
      distance += 32;
    }
  }

 private:
  volatile Notice* notices_;
  unsigned base_;
};

// For a whole warp: scans a row, starting from `running`, and adds the row's sum to that.
__device__ uint4 scan_row(uint4 four, unsigned& running) {
  four.y += four.x;
  four.z += four.y;
  four.w += four.z;
  unsigned sum = four.w;
#pragma unroll
  for (unsigned reach = 1; reach < 32; reach *= 2) {
    const unsigned below = __shfl_up_sync(all_lanes, sum, reach);
    if (threadIdx.x % 32 >= reach) sum += below;
  }
  four = add_to_each(four, running + sum - four.w);
  running += __shfl_sync(all_lanes, sum, 31);
  return four;
}

// Each warp takes ROWS rows that follow each other, so every access is coalesced as it stands, and
// the elements never pass through shared memory. `left` counts the elements from `in` to the end
// of the vector. Only the last tile can reach past that, so the others have code without a test.
template <bool is_full>
__device__ void scan_tile(const unsigned* in, unsigned* out, std::size_t left,
                          const Noticeboard& board) {
  __shared__ unsigned warp_sums[THREADS / 32];
  __shared__ unsigned before_tile;
  const unsigned lane = threadIdx.x % 32;
  const unsigned warp = threadIdx.x / 32;
  const unsigned first = warp * ROWS * row + 4 * lane;

  uint4 rows[ROWS];
#pragma unroll
  for (unsigned r = 0; r < ROWS; ++r) {
    rows[r] = is_full ? *reinterpret_cast<const uint4*>(in + first + r * row)
                      : load_four(in, first + r * row, left);
  }
  if (ahead != 0 && threadIdx.x == 0 && ahead + tile <= left) prefetch_tile(in + ahead);

  // Other tiles wait for this one's sum, so that is posted before any scanning.
  unsigned sum = 0;
#pragma unroll
  for (const uint4& four : rows) sum += four.x + four.y + four.z + four.w;
  sum = warp_sum(sum);
  if (lane == 0) warp_sums[warp] = sum;
  __syncthreads();
  sum = lane < THREADS / 32 ? warp_sums[lane] : 0;
  const unsigned tile_sum = warp_sum(sum);
  if (threadIdx.x == 0) board.post(sum_of_tile, tile_sum);

  // The rows are scanned from the start of the tile, while the earlier tiles' notices arrive.
  unsigned running = warp_sum(lane < warp ? sum : 0);
#pragma unroll
  for (uint4& four : rows) four = scan_row(four, running);

  if (warp == 0) {
    const unsigned before = board.look_back();
    if (lane == 0) {
      board.post(sum_from_start, before + tile_sum);
      before_tile = before;
    }
  }
  __syncthreads();
  const unsigned before = before_tile;
#pragma unroll
  for (unsigned r = 0; r < ROWS; ++r) {
    const uint4 sums = add_to_each(rows[r], before);
    if constexpr (is_full) {
      *reinterpret_cast<uint4*>(out + first + r * row) = sums;
    } else {
      store_four(out, first + r * row, left, sums);
    }
  }
}

// The bounds leave a thread 64 registers, so that one block can load while another waits.
__global__ void __launch_bounds__(THREADS, 1024 / THREADS)
    scan_tiles(Arrays arrays, Noticeboard board) {
  const std::size_t start = std::size_t{blockIdx.x} * tile;
  const std::size_t left = arrays.n - start;
  if (left >= tile) {
    scan_tile<true>(arrays.in + start, arrays.out + start, left, board);
  } else {
    scan_tile<false>(arrays.in + start, arrays.out + start, left, board);
  }
}

}  // namespace

std::size_t count_tuned_notices(std::size_t n) { return gpuhost::divide_up(n, tile); }

void scan_tuned(Arrays arrays, Notice* notices, unsigned serial) {
  scan_tiles<<<gpuhost::divide_up(arrays.n, tile), THREADS>>>(arrays, Noticeboard(notices, serial));
}

}  // namespace scan
