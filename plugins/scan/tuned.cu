// The rung `look-back`, brought close to the speed of a copy. Its weakness is that a tile which
// waits for earlier ones has no loads under way, so memory idles. Large tiles make the waits rare,
// notices that share no sector make them short, and a prefetch keeps memory busy during them.
//
// Like CUB's scan, this relies on blocks starting in order. GPUs do that, but CUDA does not promise
// it. The figures in the comments are for an H200.
#include <gpuhost/launch.hpp>

#include "four.cuh"
#include "launches.hpp"

// Try other values with --define or --search.
#ifndef THREADS
#define THREADS 512
#endif
#ifndef ROWS  // the 16-byte loads of a thread
#define ROWS 8
#endif
#ifndef AHEAD_KIB  // how far ahead of its own tile a block prefetches; 0 turns that off
#define AHEAD_KIB 4096
#endif
#ifndef NOTICE_BYTES  // from one notice to the next
#define NOTICE_BYTES 32
#endif

namespace scan {
namespace {

constexpr unsigned all_lanes = 0xffffffff;
constexpr unsigned row = 4 * 32;  // the elements that a warp loads at once
constexpr unsigned tile = 4 * THREADS * ROWS;

// Four notices in one sector would have many blocks read it while others write it. A sector for
// each saves 7% on long vectors.
constexpr std::size_t notice_stride = NOTICE_BYTES / sizeof(Notice);

__device__ unsigned warp_sum(unsigned value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(all_lanes, value);  // one instruction for five shuffles
#else
  for (int lanes = 16; lanes > 0; lanes /= 2) value += __shfl_xor_sync(all_lanes, value, lanes);
  return value;
#endif
}

// Has L2 fetch a tile that a later block will scan. That saves 8% on long vectors, since the reads
// from DRAM no longer stop when blocks wait. Older GPUs lack the instruction, and go without.
__device__ void prefetch_tile([[maybe_unused]] const unsigned* start) {
#if __CUDA_ARCH__ >= 900
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(start), "r"(4 * tile));
#endif
}

// A notice's state includes the serial number of its launch. Those of earlier launches then count
// as not posted, which saves the 2 us that it takes to clear them first.
class Noticeboard {
 public:
  Noticeboard(Notice* notices, unsigned serial) : notices_(notices), base_(2 * serial) {}

  __device__ void post(NoticeState state, unsigned sum) const {
    notices_[blockIdx.x * notice_stride] = make_notice(state, sum);
  }

  // For the first warp: the sum of all tiles before this block's. Unlike the rung, it does not wait
  // for notices beyond the nearest sum from the start.
  __device__ unsigned look_back() const {
    const unsigned lane = threadIdx.x;
    unsigned sum = 0;
    for (unsigned distance = 1 + lane;;) {
      const Notice notice = distance <= blockIdx.x
                                ? notices_[(blockIdx.x - distance) * notice_stride]
                                : make_notice(sum_from_start, 0);
      const unsigned state = static_cast<unsigned>(notice >> 32) - base_;
      const unsigned from_start = __ballot_sync(all_lanes, state == sum_from_start);
      const bool is_needed = (from_start & ((1U << lane) - 1)) == 0;
      const bool is_posted = state == sum_of_tile || state == sum_from_start;
      if (__any_sync(all_lanes, is_needed && !is_posted)) continue;

      if (is_needed) sum += static_cast<unsigned>(notice);
      if (from_start != 0) return warp_sum(sum);
      distance += 32;
    }
  }

 private:
  __device__ Notice make_notice(NoticeState state, unsigned sum) const {
    return Notice{base_ + state} << 32 | sum;
  }

  volatile Notice* notices_;
  unsigned base_;
};

// Scans a row, starting from `running`, and adds the row's sum to that.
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
// the elements never pass through shared memory. This is inlined twice: for a full tile, `count` is
// a constant, and the compiler drops every test of it.
__device__ __forceinline__ void scan_tile(const unsigned* in, unsigned* out, unsigned count,
                                          const Noticeboard& board) {
  __shared__ unsigned warp_sums[THREADS / 32];
  __shared__ unsigned before_tile;
  const unsigned lane = threadIdx.x % 32;
  const unsigned warp = threadIdx.x / 32;
  const unsigned first = warp * ROWS * row + 4 * lane;
  __builtin_assume(warp < THREADS / 32);

  uint4 rows[ROWS];
#pragma unroll
  for (unsigned r = 0; r < ROWS; ++r) rows[r] = load_four(in, first + r * row, count);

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
    store_four(out, first + r * row, count, add_to_each(rows[r], before));
  }
}

// The bounds leave a thread 64 registers, so that one block can load while another waits.
__global__ void __launch_bounds__(THREADS, 1024 / THREADS)
    scan_tiles(Arrays arrays, Noticeboard board) {
  const std::size_t start = std::size_t{blockIdx.x} * tile;
  const std::size_t left = arrays.n - start;
  constexpr std::size_t ahead = std::size_t{AHEAD_KIB} * 1024 / sizeof(unsigned);
  if (ahead != 0 && threadIdx.x == 0 && ahead + tile <= left) {
    prefetch_tile(arrays.in + start + ahead);
  }

  if (left >= tile) {
    scan_tile(arrays.in + start, arrays.out + start, tile, board);
  } else {
    scan_tile(arrays.in + start, arrays.out + start, static_cast<unsigned>(left), board);
  }
}

}  // namespace

std::size_t count_tuned_notices(std::size_t n) {
  return gpuhost::Launch::blocks_for(n, tile) * notice_stride;
}

void scan_tuned(Arrays arrays, Notice* notices, unsigned serial) {
  const unsigned tiles = gpuhost::Launch::blocks_for(arrays.n, tile);
  scan_tiles<<<tiles, THREADS>>>(arrays, Noticeboard(notices, serial));
}

}  // namespace scan
