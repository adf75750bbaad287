// The tuned kernel for Hopper. Only tuned.cu includes this.
//
// One block stays on each multiprocessor, and works on one tile of C after another. Its warps have
// different jobs. A producer has TMA copy steps of A and B into a ring of stages in shared memory.
// One or two consumers, each a warp group with 64 rows of the tile, multiply them with wgmma:
//
//   producer:  wait for empty[stage], start the loads         which end a phase of full[stage]
//   consumer:  wait for full[stage], multiply, then arrive    which ends a phase of empty[stage]
//
// No barrier stops the whole block, and the ring runs on from one tile into the next. The tensor
// cores are then so busy that the GPU lowers its clock, so whatever saves power saves time.
#pragma once

#include <cuda.h>
#include <cuda_bf16.h>

#include <cstddef>
#include <cstdint>

#include "hopper_ptx.cuh"
#include "launch.hpp"
#include "side_kernels.cuh"
#include "tensor_cores.cuh"
#include "tiling.hpp"

#ifndef BF16_BAND
#define BF16_BAND 16  // rows of tiles; even
#endif
#ifndef BF16_LEAD
#define BF16_LEAD 3  // steps; from 0 to 3
#endif
#ifndef BF16_PREFETCH
#define BF16_PREFETCH 4  // steps; from 1
#endif

namespace matmul::bf16 {
namespace {

constexpr unsigned row_bytes = step_depth * 2;
constexpr unsigned most_stages = 16;

// A warp writes its 16 rows of a tile in patches of 64 columns, through two buffers in turn.
constexpr unsigned patch_rows = 16;
constexpr unsigned patch_columns = 64;
constexpr unsigned patch_bytes = patch_rows * row_bytes;

struct Job {
  Product product;
  Tiling tiling;
  unsigned down, across, steps;  // as Tiling gives them
  unsigned stages, stage_bytes;
  unsigned loaded_bytes;  // fewer than a stage has, if all of A is lower than a tile
  Slices slices;
  CUtensorMap a, b, c;  // c only where n is a multiple of 8
};

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

// The stages, each with rows of A and then of B, and after them the patches. TMA swizzles by the
// bits of the address, in a pattern that repeats after 1,024 bytes.
extern __shared__ __align__(1024) unsigned char tiles[];
__shared__ std::uint64_t full[most_stages];
__shared__ std::uint64_t empty[most_stages];

// A place in the ring.
struct Turn {
  unsigned stage = 0;
  unsigned parity = 0;  // of the laps so far

  __device__ void advance(const Job& job) {
    if (++stage != job.stages) return;
    stage = 0;
    parity ^= 1;
  }
};

// A cluster has 1 or 2 blocks, so these need no division.
__device__ unsigned rank(const Job& job) { return blockIdx.x & (job.tiling.cluster - 1); }
__device__ unsigned first_tile(const Job& job) { return blockIdx.x >> (job.tiling.cluster - 1); }
__device__ unsigned clusters(const Job& job) { return gridDim.x >> (job.tiling.cluster - 1); }

// Tiles are numbered column by column within a band of rows. Those that run at once then cover a
// square of C, and so need the least of A and B. Every other band runs from right to left, and
// starts with the rows of B that are still in L2. The result is the first column and row.
__device__ uint2 corner_of(const Job& job, unsigned tile) {
  const unsigned full_height = BF16_BAND >> (job.tiling.cluster - 1);
  const unsigned band = tile / (full_height * job.across);
  const unsigned within = tile - band * full_height * job.across;
  const unsigned height = min(full_height, job.down - band * full_height);
  const unsigned x = within / height;
  const unsigned y = band * full_height + within - x * height;
  return {(band % 2 == 0 ? x : job.across - 1 - x) * job.tiling.width,
          (y * job.tiling.cluster + rank(job)) * job.tiling.height};
}

// TMA cannot start before the barriers are set up and its maps have come from DRAM. Meanwhile each
// thread asks for one line at the start of some row of A or B, which saves 0.2 us.
__device__ void prefetch_first_steps(const Job& job, unsigned warp) {
  const auto [a, b, c, m, n, k] = job.product;
  const unsigned line = (warp * gridDim.x + blockIdx.x) * 32 + threadIdx.x % 32;
  const unsigned row = line / BF16_PREFETCH;
  const unsigned p = (blockIdx.y * job.steps + line % BF16_PREFETCH) * step_depth;
  if (k % 8 != 0 || row >= m + n || p >= k) return;
  asm volatile("prefetch.global.L2 [%0];" ::"l"(row < m ? a + row * k + p : b + (row - m) * k + p));
}

// One thread does this.
__device__ void produce(const Job& job, uint2 corner) {
  const bool is_pair = job.tiling.cluster == 2;
  const unsigned own_half =
      rank(job) * job.tiling.width / 2;  // each block loads half of B for both
  wait_for_previous_kernel();

  Turn turn;
  // Every other tile goes backwards along k, and so starts with what is still in L2.
  unsigned p = blockIdx.y * job.steps * step_depth;
  unsigned stride = step_depth;
  for (unsigned tile = first_tile(job);;) {
#pragma unroll 1
    for (unsigned step = 0; step < job.steps; ++step, p += stride, turn.advance(job)) {
      const unsigned barrier = shared_address(&full[turn.stage]);
      const unsigned to_a = shared_address(tiles) + turn.stage * job.stage_bytes;
      const unsigned to_b = to_a + (job.tiling.height + own_half) * row_bytes;
      if (!wait_for_phase(shared_address(&empty[turn.stage]), turn.parity ^ 1)) return;
      arrive_and_announce(barrier, job.loaded_bytes);
      start_load(to_a, job.a, corner.y, p, barrier);
      if (is_pair) {
        start_load_for_both(to_b, job.b, corner.x + own_half, p, barrier);
      } else {
        start_load(to_b, job.b, corner.x, p, barrier);
      }
    }
    tile += clusters(job);
    if (tile >= job.down * job.across) break;
    corner = corner_of(job, tile);
    stride = -stride;
    p += stride;
  }
  if (job.product.n % 8 == 0) prefetch_map(job.c);

    // The block must stay until the other one's last arrivals have landed in its shared memory.
#pragma unroll 1
  for (unsigned i = 0; is_pair && i < job.stages; ++i, turn.advance(job)) {
    if (!wait_for_phase(shared_address(&empty[turn.stage]), turn.parity ^ 1)) return;
  }
}

// Takes a warp's 16 rows of a tile to C, a patch at a time.
class Writer {
 public:
  __device__ Writer(const Job& job, unsigned warp)
      : job_(job), buffers_(job.stages * job.stage_bytes + warp * 2 * patch_bytes) {}

  __device__ void begin(unsigned row, unsigned column) {
    row_ = row;
    column_ = column;
    end_ = min(column + job_.tiling.width, static_cast<unsigned>(job_.product.n));
    patch_ = 0;
  }
  __device__ bool has_more() const { return column_ < end_; }

  // `word(i)` gives this lane's sums 2 * i and 2 * i + 1, rounded.
  template <class Word>
  __device__ void write_next(const Word& word) {
    const unsigned lane = threadIdx.x % 32;
    second_ ^= patch_bytes;
    wait_for_stores_except<1>();
    // Registers cannot be indexed at run time, so each patch has its own few instructions.
#pragma unroll
    for (unsigned patch = 0; patch < 4; ++patch) {
      if (patch != patch_) continue;
#pragma unroll
      for (unsigned i = 0; i < 4; ++i) {
        const unsigned first = 16 * patch + 4 * i;
        const unsigned words[] = {word(first), word(first + 1), word(first + 2), word(first + 3)};
        store_four_matrices(shared_address(place(lane % 16, 16 * i + lane / 16 * 8)), words);
      }
    }
    if (job_.product.n % 8 != 0) {
      copy_out<std::uint16_t>();
    } else if (column_ + patch_columns > end_) {
      copy_out<uint4>();  // TMA would write on into the next tile
    } else {
      start_store(job_.c, row_, column_, shared_address(place(0, 0)));  // 2% faster than copy_out
    }
    close_group_of_stores();
    column_ += patch_columns;
    ++patch_;
  }

 private:
  // TMA's swizzle: each of 8 rows keeps its pieces of 16 bytes in another order.
  __device__ unsigned char* place(unsigned row, unsigned column) const {
    return &tiles[buffers_ + second_ + row * row_bytes + ((2 * column) ^ (row % 8 * 16))];
  }

  template <class Piece>
  __device__ void copy_out() const {
    constexpr unsigned in_row = row_bytes / sizeof(Piece);
    const auto [a, b, c, m, n, k] = job_.product;
    __nv_bfloat16* const corner = c + row_ * n + column_;
    __syncwarp();
#pragma unroll 4
    for (unsigned first = 0; first < patch_rows * in_row; first += 32) {
      const unsigned y = (first + threadIdx.x % 32) / in_row;
      const unsigned x = (first + threadIdx.x % 32) % in_row * (patch_columns / in_row);
      const Piece piece = *reinterpret_cast<const Piece*>(place(y, x));
      if (row_ + y < m && column_ + x < end_) *reinterpret_cast<Piece*>(corner + y * n + x) = piece;
    }
  }

  const Job& job_;
  const unsigned buffers_;
  unsigned second_ = 0;  // 0 for the first buffer
  unsigned row_ = 0, column_ = 0, end_ = 0, patch_ = 0;
};

class Consumer {
 public:
  // The warps are counted from the first consumer's first.
  __device__ Consumer(const Job& job, unsigned warp) : job_(job), warp_(warp) {}

  __device__ __forceinline__ void run(uint2 corner) {
    Writer writer(job_, warp_);
    // The sums of the tile before. They are written between the first steps of this one, so that
    // the tensor cores need not wait for that, which saves 2%.
    unsigned rounded[64];
    for (unsigned tile = first_tile(job_);;) {
      tile += clusters(job_);
      const bool is_last = tile >= job_.down * job_.across;

      // Nothing hides the writing of the last tile. So the second consumer lets the first take the
      // lead, and multiplies while that one writes, which saves 0.5 us.
      const bool staggers = is_last && job_.tiling.height == 128 && job_.steps > BF16_LEAD;
      const unsigned pause = staggers && warp_ >= 4 ? job_.steps - BF16_LEAD : job_.steps;
      for (step_ = 0; step_ < job_.steps || writer.has_more();) {
        if (step_ < job_.steps) {
          if (step_ == pause) asm volatile("bar.sync 1, 256;" ::: "memory");
          multiply_until<16, 256>(writer.has_more() ? step_ + 1
                                  : step_ < pause   ? pause
                                                    : job_.steps);
        }
        if (writer.has_more()) writer.write_next([&](unsigned i) { return rounded[i]; });
      }
      if (BF16_LEAD > 0 && staggers && warp_ < 4) asm volatile("bar.arrive 1, 256;" ::: "memory");

      writer.begin(corner.y + warp_ * patch_rows, corner.x);
      if (is_last) break;
      corner = corner_of(job_, tile);
      finish_tile();
#pragma unroll
      for (unsigned i = 0; i < 64; ++i) rounded[i] = round_pair(i);
    }

    finish_tile();
    if (job_.slices.count > 1) return write_slice(corner);
#pragma unroll 1
    while (writer.has_more()) writer.write_next([&](unsigned i) { return round_pair(i); });
    wait_for_stores_except<0>();  // shared memory ends with the block
  }

 private:
  // The width is part of wgmma's name, so each width has a loop of its own, which a binary search
  // finds. All else in the kernel is shared by the widths, and so is compiled only once.
  template <unsigned least, unsigned most>
  __device__ __forceinline__ void multiply_until(unsigned end) {
    constexpr unsigned middle = (least + most) / 32 * 16;
    if constexpr (least == most) {
#pragma unroll 1
      do {
        multiply_step<least>();
      } while (++step_ < end);
    } else if (job_.tiling.width <= middle) {
      multiply_until<least, middle>(end);
    } else {
      multiply_until<middle + 16, most>(end);
    }
  }

  template <unsigned width>
  __device__ __forceinline__ void multiply_step() {
    // In units of 16 bytes, and without the high bits, which name the block within its cluster.
    const unsigned stage =
        shared_address(tiles) % 0x40000 / 16 + turn_.stage * (job_.stage_bytes / 16);
    const unsigned a = stage + warp_ / 4 * (64 * row_bytes / 16);
    const unsigned b = stage + job_.tiling.height * (row_bytes / 16);
    if (!wait_for_phase(shared_address(&full[turn_.stage]), turn_.parity)) __trap();
    open_group_of_wgmma();
#pragma unroll
    for (unsigned i = 0; i < 4; ++i) {
      start_wgmma<width>(sums_, describe_rows(a + 2 * i), describe_rows(b + 2 * i),
                         step_ > 0 || i > 0);
    }
    close_group_of_wgmma();
    // Waiting only for the step before leaves the tensor cores with work in hand.
    wait_for_wgmma_except_latest();
    if (step_ > 0) hand_back_stage();
    held_ = turn_.stage;
    turn_.advance(job_);
  }

  // Both producers of a cluster write into a stage, so both must hear that it is free.
  __device__ void hand_back_stage() const {
    const unsigned lane = threadIdx.x % 32;
    if (lane < job_.tiling.cluster) arrive_in_block(shared_address(&empty[held_]), lane);
  }

  __device__ __forceinline__ void finish_tile() {
    wait_for_all_wgmma(sums_);
    hand_back_stage();
  }

  // As `volatile`, this stays where it is written. Else all 64 are made before the first patch.
  __device__ __forceinline__ unsigned round_pair(unsigned i) const {
    unsigned word = 0;
    asm volatile("cvt.rn.bf16x2.f32 %0, %2, %1;"
                 : "=r"(word)
                 : "f"(sums_[2 * i]), "f"(sums_[2 * i + 1]));
    return word;
  }

  // With slices, a block has only one tile.
  __device__ __forceinline__ void write_slice(uint2 corner) const {
    const auto [a, b, c, m, n, k] = job_.product;
    const unsigned row = corner.y + warp_ * patch_rows + threadIdx.x % 32 / 4;
    const unsigned column = corner.x + threadIdx.x % 4 * 2;
    const unsigned end = min(corner.x + job_.tiling.width, static_cast<unsigned>(n));
    float2* const upper =
        job_.slices.sums + (blockIdx.y * m + row) * job_.slices.pairs + column / 2;
    float2* const lower = upper + 8 * job_.slices.pairs;
#pragma unroll
    for (unsigned i = 0; i < 32; ++i) {
      if (column + 8 * i >= end) break;
      if (row < m) upper[4 * i] = {sums_[4 * i], sums_[4 * i + 1]};
      if (row + 8 < m) lower[4 * i] = {sums_[4 * i + 2], sums_[4 * i + 3]};
    }
  }

  const Job& job_;
  const unsigned warp_;
  float sums_[128];
  Turn turn_;
  unsigned step_ = 0;
  unsigned held_ = 0;  // the stage that the latest wgmma reads
};

#endif

__global__ void __launch_bounds__(384, 1) matmul_wgmma(const __grid_constant__ Job job) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  // The shuffle shows the compiler that all lanes have the same number.
  const unsigned warp = __shfl_sync(0xffffffff, threadIdx.x / 32, 0);
  if (warp >= 4) prefetch_first_steps(job, warp - 4);
  if (is_elected()) {
    if (warp == 0) prefetch_map(job.a);
    if (warp == 1) prefetch_map(job.b);
      // Barriers are slow to set up, so the warps share that out.
#pragma unroll 1
    for (unsigned stage = warp; stage < job.stages; stage += blockDim.x / 32) {
      set_up_barrier(shared_address(&full[stage]), 1);
      set_up_barrier(shared_address(&empty[stage]), job.tiling.height / 16 * job.tiling.cluster);
    }
  }
  publish_barriers();
  let_next_kernel_start();

  // Each thread starts with 168 registers. The producer's warp group gives up most of its own, so
  // that a consumer has room for 128 sums and 64 rounded pairs.
  if (warp < 4) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    const uint2 corner = corner_of(job, first_tile(job));
    asm volatile("" ::"r"(corner.x), "r"(corner.y));  // divide before the wait, and not after it
    wait_for_cluster();
    if (warp == 0 && is_elected()) produce(job, corner);
  } else {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
    const uint2 corner = corner_of(job, first_tile(job));
    wait_for_cluster();
    Consumer(job, warp - 4).run(corner);
  }
#endif
}

}  // namespace
}  // namespace matmul::bf16
