// The tuned float kernel. It is `wide-loads` with all of the waiting taken out.
//
// A multiprocessor can start a multiply-add in every cycle, and whatever else it does is lost time.
// So the factors are fetched well before they are needed, at two levels. Shared memory is a ring of
// stages, and the copies run a few steps ahead of the multiplying. Registers hold two terms, and
// the next is read while this one is multiplied. A step needs only one barrier.
#pragma once

#include <cstddef>

#include "../kernels.cuh"
#include "copier.cuh"
#include "tile.cuh"

namespace matmul {

// A kernel may be started before the one ahead of it has ended; see `start` in tuned.cu.
__device__ inline void wait_for_kernel_ahead() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

__device__ inline void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// A thread's rows and columns come in fours. Between two fours lie those of the other lanes.
template <int count>
__device__ inline void read_fours(float (&values)[count], const float* from, int lanes) {
#pragma unroll
  for (int i = 0; i < count; i += 4) {
    const float4 four = *reinterpret_cast<const float4*>(from + i * lanes);
    values[i] = four.x;
    values[i + 1] = four.y;
    values[i + 2] = four.z;
    values[i + 3] = four.w;
  }
}

// The registers can supply two operands in a cycle, and a multiply-add has three. The third comes
// free if the instruction before used it too. Going down one column and up the next keeps that true
// at the turns.
template <int rows, int columns>
__device__ inline void add_products(float (&sums)[rows][columns], const float (&a)[rows],
                                    const float (&b)[columns]) {
#pragma unroll
  for (int column = 0; column < columns; ++column) {
#pragma unroll
    for (int i = 0; i < rows; ++i) {
      const int row = column % 2 == 0 ? i : rows - 1 - i;
      sums[row][column] += a[row] * b[column];
    }
  }
}

// Stores as many of four adjacent sums as there is room for.
__device__ inline void store_sums(float* to, float4 sums, int room, bool is_aligned) {
  if (room <= 0) return;
  if (is_aligned) {
    *reinterpret_cast<float4*>(to) = sums;
    return;
  }
  to[0] = sums.x;
  if (room > 1) to[1] = sums.y;
  if (room > 2) to[2] = sums.z;
  if (room > 3) to[3] = sums.w;
}

// A block with a whole tile writes to c. One with a piece writes to its own tile in `pieces`.
template <class T>
__global__ void __launch_bounds__(T::threads, T::resident)
    matmul_pipelined(Product p, Sources sources, Schedule schedule, float* pieces) {
  __shared__ Stage<T> stages[T::stages];
  const Job job = job_of(blockIdx.x, schedule, T::rows, T::columns);
  Copier<T> copier(p, sources, job);
  wait_for_kernel_ahead();
#pragma unroll 1
  for (int step = 0; step < T::stages - 1; ++step) {
    if (step < job.steps) copier.copy(stages[step]);
    copier.advance();
    end_group_of_copies();
  }

  // Each four lanes form a square of 2 x 2. A read of 16 bytes then takes two wavefronts instead of
  // four, because pairs of neighbours want the same address.
  const unsigned lane = threadIdx.x % 32;
  const unsigned warp = threadIdx.x / 32;
  const unsigned row = warp / T::warps_across * T::thread_rows * T::lanes_down +
                       4 * (lane % 2 + lane / (2 * T::lanes_across) * 2);
  const unsigned column = warp % T::warps_across * T::thread_columns * T::lanes_across +
                          4 * (lane / 2 % T::lanes_across);

  float sums[T::thread_rows][T::thread_columns] = {};
  float a[2][T::thread_rows];
  float b[2][T::thread_columns];
  int reading = 0;
  int writing = T::stages - 1;
  const auto read = [&](int term) {
    read_fours(a[term % 2], &stages[reading].a[term][row], T::lanes_down);
    read_fours(b[term % 2], &stages[reading].b[term][column], T::lanes_across);
  };
  wait_for_copies<T::stages - 2>();
  __syncthreads();
  read(0);

#pragma unroll 1
  for (int steps_left = job.steps; steps_left > 0; --steps_left) {
    if (steps_left >= T::stages) copier.copy(stages[writing]);
    copier.advance();
    end_group_of_copies();
#pragma unroll
    for (int term = 0; term < T::depth; ++term) {
      // The barrier comes one term early, so that the first read of the next stage is hidden too.
      // It says both that the next stage is full, and that this one may be overwritten.
      if (term == T::depth - 1) {
        wait_for_copies<T::stages - 2>();
        __syncthreads();
        writing = reading;
        reading = reading == T::stages - 1 ? 0 : reading + 1;
      }
      read((term + 1) % T::depth);
      add_products(sums, a[term % 2], b[term % 2]);
    }
  }
  let_next_kernel_start();

  const bool is_piece = blockIdx.x >= schedule.whole_tiles;
  const std::size_t piece = blockIdx.x - schedule.whole_tiles;
  const std::size_t stride = is_piece ? T::columns : p.n;
  float* const corner =
      is_piece ? pieces + piece * T::rows * T::columns : p.c + job.top * p.n + job.left;
  float* const to = corner + (row * stride + column);
  const auto rows_left = static_cast<int>(p.m - job.top - row);
  const auto columns_left = static_cast<int>(p.n - job.left - column);
#pragma unroll
  for (int r = 0; r < T::thread_rows; ++r) {
    const int down = r / 4 * 4 * T::lanes_down + r % 4;
#pragma unroll
    for (int c = 0; c < T::thread_columns; c += 4) {
      // A wide store needs four adjacent registers. Adding zero moves the sums there, and so leaves
      // the compiler free to keep them where the multiply-adds meet no conflict of register banks.
      const float* const s = &sums[r][c];
      const float4 four{s[0] + 0.0F, s[1] + 0.0F, s[2] + 0.0F, s[3] + 0.0F};
      const int across = c * T::lanes_across;
      if (down < rows_left) {
        store_sums(to + down * stride + across, four, columns_left - across, stride % 4 == 0);
      }
    }
  }
}

}  // namespace matmul
