// How the wgmma kernel cuts a product into tiles. The largest tile is the most efficient, but 132
// multiprocessors take as long for 133 tiles as for 264. So each way to cut is given a cost, and
// the cheapest wins.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>

namespace matmul::bf16 {

constexpr unsigned step_depth = 64;  // of k: 128 bytes, which is the widest swizzle

constexpr std::size_t divide_up(std::size_t a, std::size_t b) { return (a + b - 1) / b; }

struct Tiling {
  unsigned height;   // 64 or 128: one consumer, or two
  unsigned width;    // a multiple of 16, up to 256
  unsigned cluster;  // 1 or 2 blocks, whose tiles lie one above the other and share their rows of B
  unsigned slices;   // of k, each for a block of its own, where C has too few tiles to fill the GPU

  // These count the tiles of a cluster as one.
  std::size_t down(std::size_t m) const { return divide_up(m, std::size_t{height} * cluster); }
  std::size_t across(std::size_t n) const { return divide_up(n, width); }
  std::size_t tiles(std::size_t m, std::size_t n) const { return down(m) * across(n); }

  // How many tiles a block works on, one after the other.
  std::size_t rounds(std::size_t m, std::size_t n, unsigned multiprocessors) const {
    return divide_up(tiles(m, n) * slices, multiprocessors / cluster);
  }
  std::size_t steps(std::size_t k) const { return divide_up(k, std::size_t{step_depth} * slices); }
};

// Roughly in cycles. The constants are fitted to the times of an H200.
inline double cost_of(const Tiling& t, std::size_t m, std::size_t n, std::size_t k,
                      unsigned multiprocessors) {
  const double area = t.height * t.width;
  const unsigned rows_loaded = t.height + t.width / t.cluster;
  // TMA is slower on rows that straddle lines of 128 bytes. An odd k is padded, and has none.
  const bool straddles = k % 8 == 0 && k % step_depth != 0;
  const double loading = (straddles ? 3.6 : 3.1) * rows_loaded;
  const double multiplying = area / 32 + 0.17 * rows_loaded;
  const double tile = t.steps(k) * std::max(loading, multiplying) + 1500;
  const double adding_slices = t.slices > 1 ? 4000 + 0.34 * area : 0;
  const double blocks = t.tiles(m, n) * t.cluster * t.slices;
  return t.rounds(m, n, multiprocessors) * tile + 0.043 * area + adding_slices + 5.7 * blocks;
}

inline Tiling choose_tiling(std::size_t m, std::size_t n, std::size_t k, unsigned multiprocessors) {
  Tiling best{};
  double least = std::numeric_limits<double>::infinity();
  const auto consider = [&](const Tiling& tiling) {
    const double cost = cost_of(tiling, m, n, k, multiprocessors);
    if (cost >= least) return;
    least = cost;
    best = tiling;
  };
  for (const unsigned height : {64, 128}) {
    for (unsigned width = 16; width <= 256; width += 16) {
      for (unsigned cluster = 1; cluster <= std::min(2U, multiprocessors); ++cluster) {
        if (m <= height * cluster / 2 && height * cluster > 64) continue;  // half would be idle
        Tiling tiling{height, width, cluster, 1};
        consider(tiling);
        tiling.slices = std::min(multiprocessors / cluster / tiling.tiles(m, n), k / 256);
        if (tiling.slices > 1) consider(tiling);
      }
    }
  }
  return best;
}

}  // namespace matmul::bf16
