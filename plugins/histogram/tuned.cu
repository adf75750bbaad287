// The rung `coarsened`, brought close to the speed of a read, in one launch. A thread loads 16
// bytes at a time, and its atomics go to a copy of the bins that lies in its own bank of shared
// memory. The figures in the comments are for an H200.
#include <cuda/atomic>

#include <gpuhost/rounding_up.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "launches.hpp"

// Try other values with --define or --search.
#ifndef THREADS
#define THREADS 1024
#endif
#ifndef LOADS  // the 16-byte loads that a thread has under way at once
#define LOADS 2
#endif

namespace histogram {
namespace {

// A block counts in a table with a row for each bin and a column for each copy of the bins. With 32
// copies, a column is a bank and each lane has its own, so no values can cause a bank conflict.
// With one copy, random bytes take over 3 wavefronts for each atomic, and nearly twice the time.
// More than 256 bins leave room for fewer copies: the largest power of two that fits.
template <class Value>
struct Table {
  static constexpr unsigned bits = 8 * sizeof(Value);
  unsigned* counters;
  unsigned bins;

  // Bytes get a row for each value whatever the bins are, and are sorted into bins only when the
  // rows are merged. That keeps the work for each byte small.
  __device__ unsigned rows() const { return bits == 8 ? 256 : bins; }
  __device__ unsigned copies() const {
    return rows() <= 256 ? 32 : most_bins >> (32 - __clz(rows() - 1));
  }

  __device__ void clear() const {
    for (unsigned i = threadIdx.x; 4 * i < rows() * copies(); i += THREADS) {
      reinterpret_cast<uint4*>(counters)[i] = {};
    }
  }

  // Counts the value that starts at bit `shift` of a word.
  __device__ void count(unsigned word, unsigned shift) const {
    const unsigned column = threadIdx.x & (copies() - 1);
    if constexpr (bits == 8) {
      // A row is 128 bytes long. __dp4a multiplies the bytes of two words in pairs and adds them
      // up, so it finds the counter in one instruction. That saves 5%.
      const unsigned offset = __dp4a(word, 128U << shift, 4 * column);
      atomicAdd(reinterpret_cast<unsigned*>(reinterpret_cast<char*>(counters) + offset), 1);
    } else {
      const unsigned row = static_cast<Value>(word >> shift) * bins >> bits;
      atomicAdd(&counters[row * copies() + column], 1);
    }
  }

  __device__ void count_all(uint4 loaded) const {
#pragma unroll
    for (const unsigned word : {loaded.x, loaded.y, loaded.z, loaded.w}) {
#pragma unroll
      for (unsigned shift = 0; shift < 32; shift += bits) count(word, shift);
    }
  }

  // A thread sums a row. Each starts in another column, or all lanes would read from one bank.
  __device__ void merge(unsigned* counts) const {
    for (unsigned row = threadIdx.x; row < rows(); row += THREADS) {
      unsigned sum = 0;
      // Unrolled in full, this would take so many registers that only one block fits at a time.
#pragma unroll 8
      for (unsigned k = 0; k < copies(); ++k) {
        sum += counters[row * copies() + ((row + k) & (copies() - 1))];
      }
      if (sum != 0) atomicAdd(&counts[bits == 8 ? row * bins >> bits : row], sum);
    }
  }
};

// Block 0 clears the counts while the others are counting, which saves a cudaMemset and up to 1 us.
// It then writes this launch's serial number to *cleared, and the others wait for that before they
// merge. Like CUB's scan, this relies on block 0 starting first, unless all blocks fit at once.
template <class Value>
__global__ void __launch_bounds__(THREADS)
    count_values(Values values, unsigned* counts, unsigned* cleared, unsigned serial) {
  __shared__ __align__(16) unsigned counters[most_bins];
  const Table<Value> table{counters, values.bins};
  const cuda::atomic_ref<unsigned, cuda::thread_scope_device> flag(*cleared);
  constexpr unsigned per_load = sizeof(uint4) / sizeof(Value);
  const auto* const data = static_cast<const uint4*>(values.data);
  const std::size_t loads = values.n / per_load;
  const std::size_t start = std::size_t{blockIdx.x} * THREADS * LOADS + threadIdx.x;
  const std::size_t stride = std::size_t{gridDim.x} * THREADS * LOADS;

  // Two loads at a time save 3% over one. The first ones are under way while the table is cleared.
  uint4 loaded[LOADS] = {};
  const auto load_from = [&](std::size_t first) {
#pragma unroll
    for (unsigned k = 0; k < LOADS; ++k) {
      if (first + k * THREADS < loads) loaded[k] = __ldg(data + first + k * THREADS);
    }
  };
  load_from(start);
  if (blockIdx.x == 0) {
    for (unsigned bin = threadIdx.x; bin < values.bins; bin += THREADS) counts[bin] = 0;
  }
  table.clear();
  __syncthreads();
  if (start == 0 && gridDim.x > 1) flag.store(serial, cuda::memory_order_release);

#pragma unroll 1
  for (std::size_t first = start; first < loads; first += stride) {
#pragma unroll
    for (unsigned k = 0; k < LOADS; ++k) {
      if (first + k * THREADS < loads) table.count_all(loaded[k]);
    }
    load_from(first + stride);
  }

  // The last few values fill no load.
  if (const std::size_t i = loads * per_load + start; i < values.n) {
    table.count(static_cast<const Value*>(values.data)[i], 0);
  }

  if (blockIdx.x != 0 && threadIdx.x == 0) {
    while (flag.load(cuda::memory_order_acquire) != serial) continue;
  }
  __syncthreads();
  table.merge(counts);
}

auto kernel_for(Values values) {
  return values.bits == 8 ? count_values<std::uint8_t> : count_values<std::uint16_t>;
}

}  // namespace

// No more blocks than run at once, since each one has a table to clear and to merge.
unsigned tuned_blocks(Values values, const gpuhost::DeviceInfo& device) {
  int at_once = 0;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&at_once, kernel_for(values), THREADS, 0);
  const std::size_t resident = device.multiprocessors * std::max(at_once, 1);
  constexpr std::size_t per_block = sizeof(uint4) * LOADS * THREADS;
  const std::size_t needed = gpuhost::divide_up(values.n * (values.bits / 8), per_block);
  return static_cast<unsigned>(std::min(needed, resident));
}

void count_tuned(Values values, unsigned* counts, unsigned* cleared, unsigned serial,
                 unsigned blocks) {
  const auto kernel = kernel_for(values);
  kernel<<<blocks, THREADS>>>(values, counts, cleared, serial);
}

}  // namespace histogram
