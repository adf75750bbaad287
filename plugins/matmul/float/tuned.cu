// Puts the tuned float product together: it picks a tile, and runs the kernel of pipeline.cuh
// between two small ones that only some products need.
#include <gpuhost/device.hpp>
#include <gpuhost/extended_launch.hpp>
#include <gpuhost/ptx.hpp>
#include <gpuhost/tile_grid.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <functional>
#include <string>

#include "../kernels.cuh"
#include "../overlap.cuh"
#include "launch.hpp"
#include "pipeline.cuh"
#include "schedule.hpp"
#include "vector.cuh"

namespace matmul {
namespace {

constexpr int pack_side = 64;
constexpr int pack_threads = 256;

// Copies a matrix into a larger one, with zeros beyond its edges, and may transpose it on the way.
// A large product gains about 6% in all, since the main kernel then copies 16 bytes at once,
// whatever the sides are.
template <bool transpose>
__global__ void pack(const float* from, std::size_t rows, std::size_t columns, float* to,
                     std::size_t to_rows, std::size_t to_columns) {
  constexpr int apart = pack_threads / pack_side;
  constexpr int count = pack_side / apart;
  const std::size_t top = gpuhost::tile_row() * pack_side;
  const std::size_t left = gpuhost::tile_column() * pack_side;
  const unsigned x = threadIdx.x % pack_side;
  const unsigned y = threadIdx.x / pack_side;

  float values[count];
#pragma unroll
  for (int i = 0; i < count; ++i) {
    const std::size_t row = top + y + i * apart;
    values[i] = row < rows && left + x < columns ? from[row * columns + left + x] : 0;
  }
  if constexpr (transpose) {
    __shared__ float tile[pack_side][pack_side + 1];
#pragma unroll
    for (int i = 0; i < count; ++i) tile[y + i * apart][x] = values[i];
    __syncthreads();
#pragma unroll
    for (int i = 0; i < count; ++i) values[i] = tile[x][y + i * apart];
  }
#pragma unroll
  for (int i = 0; i < count; ++i) {
    const std::size_t row = (transpose ? left : top) + y + i * apart;
    const std::size_t column = (transpose ? top : left) + x;
    if (row < to_rows && column < to_columns) to[row * to_columns + column] = values[i];
  }
  // The main kernel waits only for this one, so this one must not end before those ahead of it.
  wait_for_kernel_ahead();
}

constexpr int add_threads = 128;

// A thread adds up four elements of a cut tile. The order is fixed, so unlike atomics this gives
// the same bits on every run.
__global__ void add_pieces(Product p, Schedule schedule, int rows, int columns,
                           const float4* pieces) {
  const Job job = job_of(schedule.whole_tiles + blockIdx.x, schedule, rows, columns);
  const unsigned four = blockIdx.y * add_threads + threadIdx.x;
  const std::size_t row = job.top + 4 * four / columns;
  const std::size_t column = job.left + 4 * four % columns;
  wait_for_kernel_ahead();
  if (row >= p.m || column >= p.n) return;

  // All the loads of a batch are under way before the first is used.
  constexpr unsigned batch = 8;
  const std::size_t fours = rows * columns / 4;
  float4 sum{};
  for (unsigned first = 0; first < schedule.pieces; first += batch) {
    float4 parts[batch] = {};
#pragma unroll
    for (unsigned i = 0; i < batch; ++i) {
      const unsigned piece = (first + i) * schedule.cut_tiles + blockIdx.x;
      if (first + i < schedule.pieces) parts[i] = pieces[piece * fours + four];
    }
#pragma unroll
    for (const float4& part : parts) {
      sum = {sum.x + part.x, sum.y + part.y, sum.z + part.z, sum.w + part.w};
    }
  }
  float* const to = &p.c[row * p.n + column];
  if (p.n % 4 == 0) return __stwb(reinterpret_cast<float4*>(to), sum);
  to[0] = sum.x;
  if (column + 1 < p.n) to[1] = sum.y;
  if (column + 2 < p.n) to[2] = sum.z;
  if (column + 3 < p.n) to[3] = sum.w;
}

// Code that was compiled for a GPU before Hopper cannot wait, whichever GPU runs it.
bool can_start_early() { return gpuhost::ptx_version(add_pieces) >= 90; }

gpuhost::ExtendedLaunch start(dim3 grid, dim3 block, bool early) {
  return {.grid = grid, .block = block, .starts_early = early};
}

// Where there are too few results to fill the GPU, each is made in parts. The same kernel then adds
// those up, as a product with a vector of ones.
std::function<void()> prepare_vector(gpuhost::Device& device, VectorProduct p, bool by_rows) {
  // A thread should have a full batch to load, and a warp should read 32 adjacent floats.
  const std::size_t fewest_teams = by_rows ? 1 : std::min<std::size_t>(32, std::bit_ceil(p.count));
  const std::size_t team =
      std::min(vector_threads / fewest_teams, std::bit_ceil(divide_up(p.k, vector_batch)));
  const std::size_t teams = vector_threads / team;
  const std::size_t blocks = divide_up(p.count, teams);
  const std::size_t batches = divide_up(p.k, team * vector_batch);
  const std::size_t places = std::size_t{4} * device.info().multiprocessors;
  const bool adds_parts = p.vector == nullptr;
  const std::size_t parts =
      adds_parts || batches <= 2 ? 1 : std::clamp<std::size_t>(places / blocks, 1, batches);

  std::function<void()> add_parts = [] {};
  if (parts > 1) {
    float* const sums = device.scratch<float>("parts", p.count * parts).data();
    add_parts = prepare_vector(device, {sums, nullptr, p.results, p.count, parts}, true);
    p.results = sums;
  }
  return [=, early = adds_parts && can_start_early()] {
    start(dim3(blocks, parts), by_rows ? dim3(team, teams) : dim3(teams, team), early)(
        by_rows ? matmul_vector<true> : matmul_vector<false>, p);
    add_parts();
  };
}

// One shape of tile, as values.
struct Candidate {
  const char* name;
  void (*kernel)(Product, Source, Source, Schedule, float*);
  int threads;
  TileCost tile;
};

// A packed b always allows wide copies, and a very narrow tile never does.
template <class T>
Candidate candidate(const Product& p, const char* name, double gigaflops, double gigaflops_alone) {
  constexpr bool can_be_aligned = T::columns >= 4 * T::threads / T::depth;
  const auto kernel =
      p.n % 4 == 0 ? matmul_pipelined<T, can_be_aligned> : matmul_pipelined<T, T::is_packed>;
  int resident = 0;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, T::threads, 0);
  return {name,
          kernel,
          T::threads,
          {T::rows, T::columns, T::depth, T::is_packed, resident, gigaflops * 1e9,
           gigaflops_alone * 1e9}};
}

std::function<void()> prepare(gpuhost::Device& device, const Product& p, const Candidate& chosen,
                              const Schedule& schedule) {
  const TileCost tile = chosen.tile;
  const std::size_t m = gpuhost::round_up(p.m, tile.rows);
  const std::size_t n = gpuhost::round_up(p.n, tile.columns);
  const auto scratch = [&device](bool is_needed, const char* name, std::size_t count) {
    return is_needed ? device.scratch<float>(name, count).data() : nullptr;
  };
  float* const packed_a = scratch(tile.is_packed, "packed a", p.k * m);
  float* const packed_b = scratch(tile.is_packed && n != p.n, "packed b", p.k * n);
  const std::size_t tile_size = std::size_t(tile.rows) * tile.columns;
  float* const pieces =
      scratch(schedule.cut_tiles > 0, "pieces", tile_size * schedule.cut_tiles * schedule.pieces);
  const std::size_t a_stride = packed_a ? m : p.k;
  const std::size_t b_stride = packed_b ? n : p.n;
  const std::size_t step = sizeof(float) * tile.depth;
  const Source a{packed_a ? packed_a : p.a, a_stride, step * a_stride};
  const Source b{packed_b ? packed_b : p.b, b_stride, step * b_stride};

  const bool early = can_start_early();
  return [=] {
    if (packed_a) {
      start(gpuhost::tile_grid({m, p.k}, {pack_side, pack_side}), pack_threads, false)(
          pack<true>, p.a, p.m, p.k, packed_a, p.k, m);
    }
    if (packed_b) {
      start(gpuhost::tile_grid({p.k, n}, {pack_side, pack_side}), pack_threads, early)(
          pack<false>, p.b, p.k, p.n, packed_b, p.k, n);
    }
    start(schedule.blocks(), chosen.threads, early && packed_a)(chosen.kernel, p, a, b, schedule,
                                                                pieces);
    if (pieces) {
      start(dim3(schedule.cut_tiles, tile_size / 4 / add_threads), add_threads, early)(
          add_pieces, p, schedule, tile.rows, tile.columns,
          reinterpret_cast<const float4*>(pieces));
    }
  };
}

}  // namespace

std::function<void()> prepare_tuned(gpuhost::Device& device, const Product& p,
                                    const std::string& tile) {
  if (tile == "auto" && p.n == 1) return prepare_vector(device, {p.a, p.b, p.c, p.m, p.k}, true);
  if (tile == "auto" && p.m == 1) return prepare_vector(device, {p.b, p.a, p.c, p.n, p.k}, false);

  // The GFLOP/s of one multiprocessor, when it is full and with a single block, as fitted to an
  // H200's times.
  const Candidate candidates[] = {
      candidate<LargeTile>(p, "large", 448, 354),   candidate<MediumTile>(p, "medium", 388, 386),
      candidate<SquareTile>(p, "square", 374, 306), candidate<SmallTile>(p, "small", 285, 170),
      candidate<WideTile>(p, "wide", 150, 140),     candidate<TallTile>(p, "tall", 125, 110)};

  const Candidate* best = nullptr;
  Schedule schedule;
  for (const Candidate& each : candidates) {
    if (tile != "auto" && tile != each.name) continue;
    const Schedule own = best_schedule(p.m, p.n, p.k, each.tile, device.info().multiprocessors);
    if (best == nullptr || own.seconds < schedule.seconds) {
      best = &each;
      schedule = own;
    }
  }
  return prepare(device, p, *best, schedule);
}

}  // namespace matmul
