// The tuned kernel for Hopper. Only tuned.cu includes this.
//
// One block stays on each multiprocessor, and works on one tile of C after another. Its warps have
// different jobs. Two producers have TMA copy steps of A and B into a ring of stages in shared
// memory. One or two consumers multiply them with wgmma, each 64 rows of the tile with four warps:
//
//   producer:  wait for empty[stage], start the loads         which end a phase of full[stage]
//   consumer:  wait for full[stage], multiply, then arrive    which ends a phase of empty[stage]
//
// No barrier stops the whole block, and the ring runs on from one tile into the next. The tensor
// cores are then so busy that the GPU lowers its clock, so whatever saves power saves time.
//
// Start at matmul_wgmma, at the end. hopper_ptx.cuh explains each instruction, and wgmma_job.cuh
// has the order of the tiles.
#pragma once

#include <cuda.h>
#include <cuda_bf16.h>

#include <cstddef>
#include <cstdint>

#include "hopper_ptx.cuh"
#include "launch.hpp"
#include "side_kernels.cuh"
#include "tensor_cores.cuh"
#include "wgmma_job.cuh"

namespace matmul::bf16 {
namespace {

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

// The stages, each with rows of A and then of B, and after them the patches. TMA swizzles by the
// bits of the address, in a pattern that repeats after 1,024 bytes.
extern __shared__ __align__(1024) unsigned char tiles[];
__shared__ std::uint64_t full[most_stages];
__shared__ std::uint64_t empty[most_stages];

// For a value that all lanes share. After a shuffle the compiler knows that they do, and it keeps
// the value in a register where it would otherwise work it out again in every step.
__device__ unsigned keep(unsigned value) { return __shfl_sync(0xffffffff, value, 0); }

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

// TMA cannot start before the barriers are set up and its maps have come from DRAM. Meanwhile each
// thread asks for one line at the start of some row of A or B, which saves 0.2 us.
__device__ void prefetch_first_steps(const Job& job, unsigned warp) {
  constexpr unsigned lines_of_row = 4;
  const auto [a, b, c, m, n, k] = job.product;
  const unsigned line = (warp * gridDim.x + blockIdx.x) * 32 + threadIdx.x % 32;
  const unsigned row = line / lines_of_row;
  const unsigned p = (blockIdx.y * job.steps + line % lines_of_row) * step_depth;
  if (k % 8 != 0 || row >= m + n || p >= k) return;
  asm volatile("prefetch.global.L2 [%0];" ::"l"(row < m ? a + row * k + p : b + (row - m) * k + p));
}

// One warp does this for A and another for B, since a single thread cannot start the loads of a
// small tile as fast as they are used. If a wait fails it only returns, and the consumers then
// trap. With a trap here too, ptxas would not let the consumers have more registers than the
// producers.
__device__ void produce(const Job& job, Tile tile, bool is_b) {
  const CUtensorMap& map = is_b ? job.b : job.a;
  const unsigned rows = is_b ? job.tiling.width : job.rows_of_a;

  // Two blocks need the same rows if their ranks differ only in this bit. Each loads half for both.
  const unsigned bit = is_b ? 1 : 2;
  const bool is_shared = bit < job.tiling.cluster;
  const unsigned both = keep(1 << rank(job) | 1 << (rank(job) ^ bit));
  const unsigned first_row = (rank(job) & bit) != 0 ? rows / 2 : 0;

  const unsigned rows_before = (is_b ? job.tiling.height : 0) + first_row;
  const unsigned first_to = keep(shared_address(&tiles[rows_before * row_bytes]));
  const unsigned first_full = keep(shared_address(full));
  const unsigned first_empty = keep(shared_address(empty));
  if (!is_elected()) return;
  wait_for_kernel_ahead();

  Turn turn;
  // Every other tile goes backwards along k, and so starts with what is still in L2.
  unsigned p = blockIdx.y * job.steps * step_depth;
  unsigned stride = step_depth;
  for (unsigned number = first_tile(job);;) {
    const unsigned row = (is_b ? tile.column : tile.row) + first_row;
#pragma unroll 1
    for (unsigned step = 0; step < job.steps; ++step, p += stride, turn.advance(job)) {
      const unsigned to = first_to + turn.stage * job.stage_bytes;
      const unsigned barrier = first_full + 8 * turn.stage;
      if (!wait_for_phase(first_empty + 8 * turn.stage, turn.parity ^ 1)) return;
      arrive_and_announce(barrier, rows * row_bytes);
      if (is_shared) {
        start_shared_load(both, to, map, row, p, barrier);
      } else {
        start_load(to, map, row, p, barrier);
      }
    }
    number += clusters(job);
    if (number >= job.down * job.across) break;
    tile = find_tile(job, number);
    stride = -stride;
    p += stride;
  }
  if (job.product.n % 8 == 0) prefetch_map(tile.x < job.whole_tiles ? job.c : job.c_at_right);

  // The block must stay until the others' last arrivals have landed in its shared memory.
  if (job.tiling.cluster == 1) return;
#pragma unroll 1
  for (unsigned i = 0; i < job.stages; ++i, turn.advance(job)) {
    if (!wait_for_phase(first_empty + 8 * turn.stage, turn.parity ^ 1)) return;
  }
}

// Takes a warp's 16 rows of a tile to C, a patch at a time. TMA's stores save 1% to 2%.
class Writer {
 public:
  __device__ Writer(const Job& job, unsigned warp) : job_(job), warp_(warp) {}

  __device__ void begin(const Tile& tile) {
    tile_ = tile;
    const auto n = static_cast<unsigned>(job_.product.n);
    width_ = tile.column < n ? min(job_.tiling.width, n - tile.column) : 0;
    done_ = 0;
  }
  __device__ bool has_more() const { return done_ < width_; }

  // `word(i)` gives this lane's sums 2 * i and 2 * i + 1, rounded.
  template <class Word>
  __device__ void write_next(const Word& word) {
    const unsigned lane = threadIdx.x % 32;
    buffer_ ^= 1;
    wait_for_stores_except<1>();
    // Registers cannot be indexed at run time, so each patch has its own few instructions.
#pragma unroll
    for (unsigned patch = 0; patch < 4; ++patch) {
      if (patch * patch_columns != done_) continue;
#pragma unroll
      for (unsigned i = 0; i < 4; ++i) {
        const unsigned first = 16 * patch + 4 * i;
        const unsigned words[] = {word(first), word(first + 1), word(first + 2), word(first + 3)};
        store_four_matrices(shared_address(place(lane % 16, 16 * i + lane / 16 * 8)), words);
      }
    }
    const unsigned row = tile_.row + warp_ * patch_rows;
    if (job_.product.n % 8 == 0) {
      const bool is_whole = tile_.x < job_.whole_tiles;
      start_store(is_whole ? job_.c : job_.c_at_right, {done_, is_whole ? tile_.x : 0, row},
                  shared_address(place(0, 0)));
    } else {
      __syncwarp();
#pragma unroll 1
      for (unsigned x = lane; x < patch_columns; x += 32) copy_column(row, x);
    }
    close_group_of_stores();
    done_ += patch_columns;
  }

 private:
  // TMA's swizzle: each of 8 rows keeps its pieces of 16 bytes in another order.
  __device__ unsigned char* place(unsigned row, unsigned column) const {
    const unsigned patch = job_.stages * job_.stage_bytes + (2 * warp_ + buffer_) * patch_bytes;
    return &tiles[patch + row * row_bytes + ((2 * column) ^ (row % 8 * 16))];
  }

  // With ordinary stores. All the reads come first, so that they wait for shared memory together.
  __device__ void copy_column(unsigned row, unsigned x) const {
    const auto [a, b, c, m, n, k] = job_.product;
    __nv_bfloat16 values[patch_rows];
#pragma unroll
    for (int y = 0; y < patch_rows; ++y) values[y] = *reinterpret_cast<__nv_bfloat16*>(place(y, x));
    const int rows = done_ + x < width_ ? static_cast<int>(m - row) : 0;
    __nv_bfloat16* to = c + row * n + tile_.column + done_ + x;
#pragma unroll
    for (int y = 0; y < patch_rows; ++y, to += n) {
      if (y < rows) *to = values[y];
    }
  }

  const Job& job_;
  const unsigned warp_;
  unsigned buffer_ = 0;
  Tile tile_{};
  unsigned width_ = 0, done_ = 0;  // in columns
};

// One warp of a consumer: it multiplies the steps of each tile as they come, and writes its 16
// rows.
class Consumer {
 public:
  // The warps are counted from the first consumer's first.
  __device__ Consumer(const Job& job, unsigned warp) : job_(job), warp_(warp) {}

  __device__ __forceinline__ void run(Tile tile) {
    Writer writer(job_, warp_);
    // The sums of the tile before. They are written between the first steps of this one, so that
    // the tensor cores need not wait for that, which saves 1%.
    unsigned rounded[64];
    for (unsigned number = first_tile(job_);;) {
      number += clusters(job_);
      const bool is_last = number >= job_.down * job_.across;

      // Nothing hides the writing of the last tile. So the second consumer lets the first take the
      // lead, and multiplies while that one writes, which saves 0.5 us.
      const bool staggers = is_last && job_.lead > 0;
      const unsigned pause = staggers && warp_ >= 4 ? job_.steps - job_.lead : job_.steps;

      // While there is something to write, a step and a patch take turns.
      for (step_ = 0; step_ < job_.steps || writer.has_more();) {
        if (step_ < job_.steps) {
          if (step_ == pause) asm volatile("bar.sync 1, 256;" ::: "memory");
          const unsigned stop = step_ < pause ? pause : job_.steps;
          multiply_until<16, 256>(writer.has_more() ? step_ + 1 : stop);
        }
        if (writer.has_more()) writer.write_next([&](unsigned i) { return rounded[i]; });
      }
      if (staggers && warp_ < 4) asm volatile("bar.arrive 1, 256;" ::: "memory");

      writer.begin(tile);
      if (is_last) break;
      tile = find_tile(job_, number);
      finish_tile();
#pragma unroll
      for (unsigned i = 0; i < 64; ++i) rounded[i] = round_pair(i);
    }

    finish_tile();
    if (job_.slices.count > 1) return write_slice(tile);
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
    const unsigned a = a_ + turn_.stage * (job_.stage_bytes / 16);
    const unsigned b = b_ + turn_.stage * (job_.stage_bytes / 16);
    if (!wait_for_phase(full_ + 8 * turn_.stage, turn_.parity)) __trap();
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

  // Other producers of the cluster write into a stage too, so all must hear that it is free.
  __device__ void hand_back_stage() const {
    const unsigned lane = threadIdx.x % 32;
    if (lane < job_.tiling.cluster) arrive_in_block(empty_ + 8 * held_, lane);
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
  __device__ __forceinline__ void write_slice(Tile tile) const {
    const auto [a, b, c, m, n, k] = job_.product;
    const unsigned row = tile.row + warp_ * patch_rows + threadIdx.x % 32 / 4;
    const unsigned column = tile.column + threadIdx.x % 4 * 2;
    const unsigned end = min(tile.column + job_.tiling.width, static_cast<unsigned>(n));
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
  const unsigned full_ = keep(shared_address(full));
  const unsigned empty_ = keep(shared_address(empty));
  const unsigned a_ = keep(place_for_wgmma(&tiles[warp_ / 4 * 64 * row_bytes]));
  const unsigned b_ = keep(place_for_wgmma(&tiles[job_.tiling.height * row_bytes]));
  float sums_[128];
  Turn turn_;
  unsigned step_ = 0;
  unsigned held_ = 0;  // the stage that the latest wgmma reads
};

#endif

__global__ void __launch_bounds__(384, 1) matmul_wgmma(const __grid_constant__ Job job) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  const unsigned warp = keep(threadIdx.x / 32);
  if (warp >= 4) prefetch_first_steps(job, warp - 4);
  // Barriers are slow to set up, so the warps share that out.
  if (is_elected()) {
    if (warp == 0) prefetch_map(job.a);
    if (warp == 1) prefetch_map(job.b);
#pragma unroll 1
    for (unsigned stage = warp; stage < job.stages; stage += blockDim.x / 32) {
      set_up_barrier(shared_address(&full[stage]), 2);
      set_up_barrier(shared_address(&empty[stage]), job.tiling.height / 16 * job.tiling.cluster);
    }
  }
  publish_barriers();
  let_next_kernel_start();

  // Each thread starts with 168 registers. The producers' warp group gives up most of its own, so
  // that a consumer has room for 128 sums and 64 rounded pairs.
  if (warp < 4) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    const Tile tile = find_tile(job, first_tile(job));
    asm volatile("" ::"r"(tile.column), "r"(tile.row));  // divide before the wait, and not after it
    wait_for_cluster();
    if (warp < 2) produce(job, tile, warp == 1);
  } else {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
    const Tile tile = find_tile(job, first_tile(job));
    wait_for_cluster();
    Consumer(job, warp - 4).run(tile);
  }
#endif
}

}  // namespace
}  // namespace matmul::bf16
