// How the wgmma kernel cuts a product into tiles. The largest tile is the most efficient, but 132
// multiprocessors take as long for 133 tiles as for 264. So each way to cut is given a cost, and
// the cheapest wins.
#pragma once

#include <gpuhost/rounding_up.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

// For `--define` and `--search`.
#ifndef BF16_WIDTH
#define BF16_WIDTH 0  // of a tile; 0 leaves it to the costs
#endif
#ifndef BF16_STAGES
#define BF16_STAGES 16  // at most; wide tiles leave room for only 4
#endif
#ifndef BF16_BAND
#define BF16_BAND 16  // rows of tiles that are worked on together
#endif
#ifndef BF16_LEAD
#define BF16_LEAD 3  // steps by which one consumer finishes before the other
#endif
static_assert(BF16_WIDTH >= 0 && BF16_WIDTH <= 256 && BF16_WIDTH % 16 == 0,
              "BF16_WIDTH must be a multiple of 16, from 0 to 256");
static_assert(BF16_STAGES >= 2 && BF16_STAGES <= 64, "BF16_STAGES must be from 2 to 64");
static_assert(BF16_BAND >= 2 && BF16_BAND <= 64 && BF16_BAND % 2 == 0,
              "BF16_BAND must be even, from 2 to 64");
static_assert(BF16_LEAD >= 0, "BF16_LEAD must not be negative");

namespace matmul::bf16 {

using gpuhost::divide_up;

constexpr unsigned step_depth = 64;  // of k: 128 bytes, which is the widest swizzle

// How many blocks the GPU runs at once, in clusters of each size. A cluster must lie within one
// group of multiprocessors, so clusters of 4 leave some over.
struct Capacity {
  unsigned multiprocessors;
  unsigned clusters_of_4;

  unsigned clusters(unsigned size) const {
    return size == 4 ? clusters_of_4 : multiprocessors / size;
  }
};

// The blocks of a cluster share their loads. In a cluster of 2 the tiles lie one above the other
// and have the same rows of B. In one of 4 they form a square, and also share A with a neighbour.
struct Tiling {
  unsigned height;   // 64 or 128: one consumer, or two
  unsigned width;    // a multiple of 16, up to 256
  unsigned cluster;  // 1, 2 or 4 blocks
  unsigned slices;   // of k, each for a block of its own, where C has too few tiles to fill the GPU

  constexpr unsigned cluster_rows() const { return cluster >= 2 ? 2 : 1; }
  constexpr unsigned cluster_columns() const { return cluster == 4 ? 2 : 1; }

  // These count the tiles of a cluster as one.
  std::size_t down(std::size_t m) const {
    return divide_up(m, std::size_t{height} * cluster_rows());
  }
  std::size_t across(std::size_t n) const {
    return divide_up(n, std::size_t{width} * cluster_columns());
  }
  std::size_t tiles(std::size_t m, std::size_t n) const { return down(m) * across(n); }

  // How many tiles a block works on, one after the other.
  std::size_t rounds(std::size_t m, std::size_t n, const Capacity& gpu) const {
    return divide_up(tiles(m, n) * slices, gpu.clusters(cluster));
  }
  std::size_t steps(std::size_t k) const { return divide_up(k, std::size_t{step_depth} * slices); }
};

// A step of a row is one line of 128 bytes only if k is a multiple of 64, or is padded to one.
// Other rows load more slowly, and those are the ones for which a cluster pays.
struct Loading {
  double slowness;
  double saved;  // of that, for rows that two blocks share
};

inline Loading loading_of_rows(std::size_t k) {
  if (k % 16 == 8) return {1.7, 0.44};
  if (k % 32 == 16) return {1.2, 0.35};
  if (k % 64 == 32) return {1.25, 0.2};
  return {1, 0.05};
}

// Roughly in cycles. The constants are fitted to the times of an H200 at some 500 sizes.
inline double cost_of(const Tiling& t, std::size_t m, std::size_t n, std::size_t k,
                      const Capacity& gpu) {
  const double area = t.height * t.width;
  const std::size_t rounds = t.rounds(m, n, gpu);
  const double blocks = divide_up(t.tiles(m, n) * t.slices, rounds) * t.cluster;

  const auto [slowness, saved] = loading_of_rows(k);
  const double rows =
      t.height * (t.cluster == 4 ? 1 - saved : 1) + t.width * (t.cluster >= 2 ? 1 - saved : 1);
  const double crowding = 0.5 + 1.5 * blocks / gpu.multiprocessors;  // the blocks share L2
  const double loading = rows * slowness * crowding;
  const double multiplying = area / 32 + 0.04 * (t.height + t.width);
  // The two overlap, so a step takes a little longer than the slower one.
  const double step =
      std::max(std::sqrt(std::hypot(loading * loading, multiplying * multiplying)), 180.0);

  const double starting = 5 * blocks + 260 * (t.cluster / 2);
  const double last_writing = (n % 8 == 0 ? 3.3 : 8) * t.height * divide_up(t.width, 64);
  const double adding_slices = t.slices > 1 ? 3200 + 0.18 * area : 0;
  return starting + rounds * (t.steps(k) * step + 1000) + last_writing + adding_slices;
}

inline Tiling choose_tiling(std::size_t m, std::size_t n, std::size_t k, const Capacity& gpu) {
  Tiling best{};
  double least = std::numeric_limits<double>::infinity();
  const auto consider = [&](const Tiling& tiling) {
    const double cost = cost_of(tiling, m, n, k, gpu);
    if (cost >= least) return;
    least = cost;
    best = tiling;
  };
  for (const unsigned height : {64, 128}) {
    for (unsigned width = 16; width <= 256; width += 16) {
      if (BF16_WIDTH != 0 && width != BF16_WIDTH) continue;
      for (const unsigned cluster : {1, 2, 4}) {
        if (gpu.clusters(cluster) == 0 || (cluster > 1 && m <= height)) continue;
        if (m <= 64 && height > 64) continue;  // half would be idle
        Tiling tiling{height, width, cluster, 1};
        consider(tiling);
        tiling.slices = std::min(gpu.clusters(cluster) / tiling.tiles(m, n), k / 256);
        for (; tiling.slices > 1; tiling.slices /= 2) consider(tiling);
      }
    }
  }
  return best;
}

}  // namespace matmul::bf16
