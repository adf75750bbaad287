// The tuned float kernel. It is `wide-loads` with all of the waiting taken out.
//
// A multiprocessor can start a multiply-add in every cycle, and whatever else it does is lost time.
// So the factors are fetched well before they are needed, at two levels. Shared memory is a ring of
// stages, and the copies run a few steps ahead of the multiplying. Registers hold two terms, and
// the next is read while this one is multiplied. A step needs only one barrier.
#pragma once

#include <cstddef>

#include "../kernels.cuh"
#include "../overlap.cuh"
#include "copier.cuh"
#include "results.cuh"
#include "tile.cuh"

namespace matmul {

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
// free if the instruction before used it too. So the order goes along the shorter side of the sums,
// and back along the next line, which keeps that true at the turns.
template <int rows, int columns>
__device__ inline void add_products(float (&sums)[rows][columns], const float (&a)[rows],
                                    const float (&b)[columns]) {
  constexpr int length = rows > columns ? columns : rows;
#pragma unroll
  for (int i = 0; i < rows * columns; ++i) {
    const int line = i / length;
    const int along = line % 2 == 0 ? i % length : length - 1 - i % length;
    const int row = rows > columns ? line : along;
    const int column = rows > columns ? along : line;
    sums[row][column] += a[row] * b[column];
  }
}

// A block with a whole tile writes to c. One with a piece writes to its own tile in `pieces`.
template <class T, bool is_aligned>
__global__ void __launch_bounds__(T::threads, T::resident)
    matmul_pipelined(Product p, Source from_a, Source from_b, Schedule schedule, float* pieces) {
  __shared__ Stage<T> stages[T::stages];
  const Job job = job_of(blockIdx.x, schedule, T::rows, T::columns);
  Copier<T, is_aligned> copier(p, from_a, from_b, job);
  wait_for_kernel_ahead();
#pragma unroll 1
  for (int step = 0; step < T::stages - 1; ++step) copier.copy_next_step(stages[step]);

  const Place<T> place;
  constexpr int terms = T::depth / T::slices;
  constexpr int stage_bytes = sizeof(Stage<T>);
  constexpr int last_stage = (T::stages - 1) * stage_bytes;
  float sums[T::thread_rows][T::thread_columns] = {};
  float a[2][T::thread_rows];
  float b[2][T::thread_columns];
  int reading = 0;
  int writing = last_stage;
  const auto read = [&](int term) {
    const Stage<T>& stage = *bytes_after(stages, reading);
    const int i = place.slice * terms + term;
    read_fours(a[term % 2], &stage.a[i][place.row], T::lanes_down);
    read_fours(b[term % 2], &stage.b[i][place.column], T::lanes_across);
  };
  wait_for_copies<T::stages - 2>();
  __syncthreads();
  read(0);

#pragma unroll 1
  for (int steps_left = job.steps; steps_left > 0; --steps_left) {
    copier.copy_next_step(*bytes_after(stages, writing));
#pragma unroll
    for (int term = 0; term < terms; ++term) {
      // The barrier comes one term early, so that the first read of the next stage is hidden too.
      // It says both that the next stage is full, and that this one may be overwritten.
      if (term == terms - 1) {
        wait_for_copies<T::stages - 2>();
        __syncthreads();
        writing = reading;
        reading = reading == last_stage ? 0 : reading + stage_bytes;
      }
      read((term + 1) % terms);
      add_products(sums, a[term % 2], b[term % 2]);
    }
  }
  let_next_kernel_start();
  wait_for_copies<0>();  // those past the last step, which write only zeros

  if constexpr (T::slices > 1) {
    static_assert(sizeof stages >= sizeof(float) * (T::slices - 1) * T::rows * T::columns);
    add_slices(sums, place, reinterpret_cast<float*>(stages));
    if (place.slice > 0) return;
  }
  const bool is_piece = blockIdx.x >= schedule.whole_tiles;
  const std::size_t piece = blockIdx.x - schedule.whole_tiles;
  store_tile(sums, place,
             {is_piece ? pieces + piece * T::rows * T::columns : p.c + job.top * p.n + job.left,
              is_piece ? T::columns : p.n, static_cast<int>(p.m - job.top),
              static_cast<int>(p.n - job.left)});
}

}  // namespace matmul
