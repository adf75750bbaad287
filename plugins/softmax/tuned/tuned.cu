// Softmax at the speed of a copy. A row is read once and held in registers until its sum is known,
// so nothing moves but what a copy moves. Who holds a row depends on its length:
//
//   under 32, no multiple of 4   some lanes of a warp, a float each
//   up to 512                    some lanes of a warp, several floats each
//   up to 8,192                  a block
//   up to 262,144                a cluster of blocks (cluster.cuh)
//
// Without clusters, a block holds up to 32,768. A row that is longer still is read twice.
#include "tuned.hpp"

#include <gpuhost/rounding_up.hpp>

#include <algorithm>
#include <bit>

#include "cluster.cuh"
#include "held.cuh"

// The fewest threads in a block that holds several rows. 64 are 1% to 2% faster than 256.
#ifndef SHORT_BLOCK
#define SHORT_BLOCK 64
#endif

// The floats that each block of a cluster holds, until the cluster is as large as it may be.
#ifndef PIECE
#define PIECE 4096
#endif

namespace softmax {
namespace {

using Kernel = Layout::Kernel;

constexpr unsigned short_block = SHORT_BLOCK;
constexpr unsigned most_quads = 8;  // 32 floats; a thread of the largest block has 64 registers
static_assert(short_block % 32 == 0 && short_block <= 512 && PIECE >= 2048);

// Rows this short would be mostly head and tail, so a lane takes a single float. It takes one from
// each of several rows, since 4 bytes a thread are too few to keep memory busy.
constexpr unsigned tiny_block = 256;
constexpr unsigned tiny_rows = 4;

template <unsigned lanes>
__global__ void softmax_tiny(const float* x, float* y, std::size_t count, unsigned columns) {
  const unsigned lane = threadIdx.x % lanes;
  const unsigned step = tiny_block / lanes * columns;
  const std::size_t first =
      std::size_t{blockIdx.x} * tiny_rows * step + threadIdx.x / lanes * columns + lane;
  const auto exists = [&](unsigned k) { return lane < columns && first + k * step < count; };

  float values[tiny_rows];
#pragma unroll
  for (unsigned k = 0; k < tiny_rows; ++k) values[k] = exists(k) ? x[first + k * step] : -INFINITY;
#pragma unroll
  for (unsigned k = 0; k < tiny_rows; ++k) {
    const float term = fast_exp(values[k] - group_max(values[k], lanes));
    values[k] = __fdividef(term, group_sum(term, lanes));
  }
#pragma unroll
  for (unsigned k = 0; k < tiny_rows; ++k) {
    if (exists(k)) y[first + k * step] = values[k];
  }
}

// A row for each y of the block. Its lanes need neither shared memory nor a barrier.
template <unsigned quads>
__global__ void softmax_lanes(const float* x, float* y, std::size_t rows, unsigned columns) {
  // Lanes past the last row stay and hold nothing, because the shuffles name all 32.
  const std::size_t row = std::size_t{blockIdx.x} * blockDim.y + threadIdx.y;
  Held<quads, 4> held(x, row * columns, row < rows ? columns : 0);
  held.store(y, held.exponentiate(blockDim.x));
}

// Maxima and sums travel together, so one barrier serves for both.
template <unsigned quads>
__global__ void __launch_bounds__(1024)
    softmax_one_block(const float* x, float* y, unsigned columns) {
  Held<quads> held(x, std::size_t{blockIdx.x} * columns, columns);
  held.store(y, merge_warps(held.exponentiate(32)));
}

// The next two kernels read a row twice. It is cut into chunks, which `pieces` blocks take in turn.
constexpr unsigned pass_block = 256;
constexpr unsigned chunk = 4 * most_quads * pass_block;

template <class Visit>
__device__ void for_each_chunk(const float* x, std::size_t columns, unsigned pieces, unsigned block,
                               Visit visit) {
  for (std::size_t first = block % pieces * chunk; first < columns; first += pieces * chunk) {
    Held<most_quads> held(x, block / pieces * columns + first,
                          columns - first < chunk ? columns - first : chunk);
    visit(held, held.exponentiate(32));
  }
}

__global__ void softmax_sum_pass(const float* x, std::size_t columns, unsigned pieces,
                                 Partial* partials) {
  Partial own = nothing();
  for_each_chunk(x, columns, pieces, blockIdx.x,
                 [&](const Held<most_quads>&, Partial of_chunk) { own = merge(own, of_chunk); });
  own = merge_warps(own);
  if (threadIdx.x == 0) partials[blockIdx.x] = own;
}

// It goes through the blocks backwards, since what the first pass read last is still in L2.
__global__ void softmax_write_pass(const float* x, float* y, std::size_t columns, unsigned pieces,
                                   const Partial* partials) {
  const unsigned block = gridDim.x - 1 - blockIdx.x;
  Partial row = nothing();
  for (unsigned i = threadIdx.x; i < pieces; i += pass_block) {
    row = merge(row, partials[block / pieces * pieces + i]);
  }
  row = merge_warps(merge_lanes(row));
  for_each_chunk(x, columns, pieces, block,
                 [&](const Held<most_quads>& held, Partial) { held.store(y, row); });
}

using gpuhost::divide_up;

// The threads that it takes to hold `length` floats: a power of two, or whole warps.
unsigned threads_for(unsigned length, unsigned quads) {
  const unsigned threads =
      std::max<unsigned>(divide_up(length / 4, quads), length % 4 == 0 ? 1 : 6);
  return threads <= 32 ? std::bit_ceil(threads) : divide_up(threads, 32) * 32;
}

// Takes the fewest lanes that hold a row.
template <unsigned lanes>
void launch_tiny(const float* x, float* y, gpuhost::MatrixShape shape) {
  if constexpr (lanes > 1) {
    if (shape.columns <= lanes / 2) return launch_tiny<lanes / 2>(x, y, shape);
  }
  const unsigned blocks = divide_up(shape.rows, tiny_block / lanes * tiny_rows);
  softmax_tiny<lanes><<<blocks, tiny_block>>>(x, y, shape.count(), shape.columns);
}

}  // namespace

Layout tuned_layout(gpuhost::MatrixShape shape, const gpuhost::DeviceInfo& device) {
  const std::size_t columns = shape.columns;
  if (columns < 32 && columns % 4 != 0) return {Kernel::tiny};

  // DRAM is fastest when each thread has few loads under way, as in a copy. But two quads a thread
  // are too few where rounding up to a power of two leaves many lanes idle.
  if (columns <= 512) {
    const unsigned lanes = threads_for(columns, 2);
    const bool is_full = 3 * columns >= 2 * 8 * lanes;  // two thirds of 8 floats a lane
    const unsigned quads = lanes <= 8 || (is_full && lanes <= 32) ? 2 : 4;
    return {Kernel::lanes, quads, threads_for(columns, quads)};
  }
  if (columns <= 8192) return {Kernel::block, 4, std::max(64U, threads_for(columns, 4))};

  // Small pieces let a multiprocessor hold several, so that some load while others wait.
  const unsigned largest = largest_cluster<most_quads>(512, device.compute_capability);
  if (largest > 1 && columns <= largest * 512 * 4 * most_quads) {
    const unsigned pieces = std::clamp<unsigned>(divide_up(columns, PIECE), 2, largest);
    return {Kernel::cluster, most_quads,
            threads_for(divide_up(columns, 32 * pieces) * 32, most_quads), pieces};
  }
  if (columns <= 1024 * 4 * most_quads) {
    return {Kernel::block, most_quads, threads_for(columns, most_quads)};
  }

  // Every block of the second pass merges all its row's partials, so those must stay few.
  const unsigned pieces = std::min<std::size_t>(divide_up(columns, chunk), 1024);
  return {Kernel::two_passes, most_quads, pass_block, pieces, shape.rows * pieces};
}

void launch_tuned(const float* x, float* y, gpuhost::MatrixShape shape, const Layout& layout,
                  Partial* partials) {
  if (layout.kernel == Kernel::tiny) {
    launch_tiny<32>(x, y, shape);
  } else if (layout.kernel == Kernel::lanes) {
    // A GPU cannot start blocks of less than 2 KiB as fast as memory serves them.
    dim3 block(layout.threads, short_block / layout.threads);
    while (block.y * shape.columns < 512) block.y *= 2;
    const auto kernel = layout.quads == 2 ? softmax_lanes<2> : softmax_lanes<4>;
    kernel<<<divide_up(shape.rows, block.y), block>>>(x, y, shape.rows, shape.columns);
  } else if (layout.kernel == Kernel::block) {
    const auto kernel = layout.quads == 4 ? softmax_one_block<4> : softmax_one_block<most_quads>;
    kernel<<<shape.rows, layout.threads>>>(x, y, shape.columns);
  } else if (layout.kernel == Kernel::cluster) {
    launch_clusters<most_quads>(x, y, shape, layout);
  } else {
    softmax_sum_pass<<<layout.partials, pass_block>>>(x, shape.columns, layout.pieces, partials);
    softmax_write_pass<<<layout.partials, pass_block>>>(x, y, shape.columns, layout.pieces,
                                                        partials);
  }
}

}  // namespace softmax
