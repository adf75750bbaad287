// Softmax at the speed of a copy. A row is read once and held on the chip until its sum is known,
// so nothing moves but what a copy moves. Who holds a row depends on its length:
//
//   under 32, no multiple of 4   one thread, in shared memory
//   up to 512                    some lanes of a warp, in registers
//   up to 8,192                  a block
//   up to 262,144                a cluster of blocks (cluster.cuh)
//
// Without clusters, a block holds up to 32,768. A row that is longer still is read twice.
#include "tuned.hpp"

#include <gpuhost/launch.hpp>

#include <algorithm>
#include <bit>

#include "cluster.cuh"
#include "held.cuh"

// The threads of a block that holds several rows.
#ifndef SHORT_BLOCK
#define SHORT_BLOCK 128
#endif

// The floats that each block of a cluster holds, until the cluster is as large as it may be.
#ifndef PIECE
#define PIECE 4096
#endif

namespace softmax {
namespace {

using Kernel = Layout::Kernel;

constexpr unsigned short_block = SHORT_BLOCK;
constexpr unsigned most_quads = 8;  // with 16, too few threads fit to keep memory busy
static_assert(short_block % 32 == 0 && short_block <= 256 && PIECE >= 1024);

// The rows of a block of softmax_tiny: enough for about 4 KiB, or starting the blocks would take
// longer than moving their data.
unsigned tiny_rows(unsigned columns) { return short_block * (columns < 8 ? 8 / columns : 1); }

// Rows this short are mostly head and tail. So a block copies many of them to shared memory as one
// stretch, and a thread takes whole rows from there. Lanes are a row apart, and since that is no
// multiple of 4 words, at most two meet in a bank.
__global__ void softmax_tiny(const float* x, float* y, std::size_t count, unsigned columns,
                             unsigned tile_size) {
  extern __shared__ float tile[];
  const std::size_t start = std::size_t{blockIdx.x} * tile_size;
  const unsigned length = count - start < tile_size ? count - start : tile_size;
  for (unsigned first = threadIdx.x; first < length; first += 8 * short_block) {
    float loaded[8] = {};
#pragma unroll
    for (unsigned k = 0; k < 8; ++k) {
      if (first + k * short_block < length) loaded[k] = x[start + first + k * short_block];
    }
#pragma unroll
    for (unsigned k = 0; k < 8; ++k) {
      if (first + k * short_block < length) tile[first + k * short_block] = loaded[k];
    }
  }
  __syncthreads();

  for (unsigned first = threadIdx.x * columns; first < length; first += short_block * columns) {
    float* const row = &tile[first];
    float max = -FLT_MAX;
#pragma unroll 1
    for (unsigned i = 0; i < columns; ++i) max = fmaxf(max, row[i]);
    float sum = 0;
#pragma unroll 1
    for (unsigned i = 0; i < columns; ++i) sum += row[i] = fast_exp(row[i] - max);
    const float scale = __fdividef(1, sum);
#pragma unroll 1
    for (unsigned i = 0; i < columns; ++i) row[i] *= scale;
  }
  __syncthreads();

  for (unsigned i = threadIdx.x; i < length; i += short_block) y[start + i] = tile[i];
}

// A row for each y of the block. Its lanes need neither shared memory nor a barrier.
template <unsigned quads>
__global__ void softmax_lanes(const float* x, float* y, std::size_t rows, unsigned columns) {
  // Lanes past the last row stay and hold nothing, because the shuffles name all 32.
  const std::size_t row = std::size_t{blockIdx.x} * blockDim.y + threadIdx.y;
  Held<quads> held(x, row * columns, row < rows ? columns : 0);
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

std::size_t divided_up(std::size_t count, std::size_t size) { return (count + size - 1) / size; }

// The threads that it takes to hold `length` floats: a power of two, or whole warps.
unsigned threads_for(unsigned length, unsigned quads) {
  const unsigned threads =
      std::max<unsigned>(divided_up(length / 4, quads), length % 4 == 0 ? 1 : 6);
  return threads <= 32 ? std::bit_ceil(threads) : divided_up(threads, 32) * 32;
}

template <unsigned quads>
void launch_held(const float* x, float* y, gpuhost::MatrixShape shape, unsigned threads) {
  if (threads <= 32) {
    const dim3 block(threads, short_block / threads);
    softmax_lanes<quads><<<gpuhost::Launch::blocks_for(shape.rows, block.y), block>>>(
        x, y, shape.rows, shape.columns);
  } else {
    softmax_one_block<quads><<<shape.rows, threads>>>(x, y, shape.columns);
  }
}

}  // namespace

Layout tuned_layout(gpuhost::MatrixShape shape, const gpuhost::DeviceInfo& device) {
  const std::size_t columns = shape.columns;
  if (columns < 32 && columns % 4 != 0) return {Kernel::tiny};

  // DRAM is fastest when each thread has few loads under way, as in a copy. But two quads a thread
  // are too few where rounding up leaves many threads idle, or where the block would be large.
  if (columns <= 8192) {
    const unsigned threads = threads_for(columns, 2);
    const bool is_full = 4 * columns >= 3 * 8 * threads;
    const unsigned quads = is_full && threads <= 256 && columns > 8 ? 2 : 4;
    return {Kernel::held, quads, threads_for(columns, quads)};
  }

  // Small pieces let a multiprocessor hold several, so that some load while others wait.
  const unsigned largest = largest_cluster<most_quads>(512, device.compute_capability);
  if (largest > 1 && columns <= largest * 512 * 4 * most_quads) {
    const unsigned pieces = std::clamp<unsigned>(divided_up(columns, PIECE), 2, largest);
    return {Kernel::cluster, most_quads,
            threads_for(divided_up(columns, 32 * pieces) * 32, most_quads), pieces};
  }
  if (columns <= 1024 * 4 * most_quads) {
    return {Kernel::held, most_quads, threads_for(columns, most_quads)};
  }

  // Every block of the second pass merges all its row's partials, so those must stay few.
  const unsigned pieces = std::min<std::size_t>(divided_up(columns, chunk), 1024);
  return {Kernel::two_passes, most_quads, pass_block, pieces, shape.rows * pieces};
}

void launch_tuned(const float* x, float* y, gpuhost::MatrixShape shape, const Layout& layout,
                  Partial* partials) {
  if (layout.kernel == Kernel::tiny) {
    const unsigned tile = tiny_rows(shape.columns) * shape.columns;
    softmax_tiny<<<gpuhost::Launch::blocks_for(shape.count(), tile), short_block,
                   tile * sizeof(float)>>>(x, y, shape.count(), shape.columns, tile);
  } else if (layout.kernel == Kernel::held) {
    const auto launch = layout.quads == 2   ? launch_held<2>
                        : layout.quads == 4 ? launch_held<4>
                                            : launch_held<most_quads>;
    launch(x, y, shape, layout.threads);
  } else if (layout.kernel == Kernel::cluster) {
    launch_clusters<most_quads>(x, y, shape, layout);
  } else {
    softmax_sum_pass<<<layout.partials, pass_block>>>(x, shape.columns, layout.pieces, partials);
    softmax_write_pass<<<layout.partials, pass_block>>>(x, y, shape.columns, layout.pieces,
                                                        partials);
  }
}

}  // namespace softmax
