// Finds the length of piece with which the last wave ends soonest. The costs are an H200's. On
// another GPU they may pick a slower schedule, but never a wrong one.
#include "schedule.hpp"

#include <algorithm>

namespace matmul {
namespace {

// In seconds.
constexpr double each_block = 0.2e-6;
constexpr double each_kernel = 1e-6;     // that packs, or adds pieces
constexpr double each_packed = 1.9e-12;  // float
constexpr double each_added = 0.9e-12;   // float
constexpr double each_piece = 0.11e-6;   // of one tile, since one thread adds them all

constexpr double extra_terms = 24;            // what a block's first loads and its stores cost
constexpr double without_wide_copies = 1.07;  // a factor on the whole time

// One block's time for so many steps, where `sharing` blocks take turns on its multiprocessor. The
// more there are, the more of a block's waiting is filled by the others.
double seconds_for(const TileCost& tile, std::size_t steps, std::size_t sharing) {
  const double flops = 2.0 * tile.rows * tile.columns * (tile.depth * double(steps) + extra_terms);
  const double working = flops / tile.flops;
  const double waiting = flops / tile.flops_alone - working;
  const auto blocks = static_cast<double>(sharing);
  return each_block + working * blocks + waiting / blocks;
}

double packing_seconds(std::size_t m, std::size_t n, std::size_t k, const TileCost& tile) {
  const bool fits_b = n % tile.columns == 0;
  const std::size_t floats = (m + (fits_b ? 0 : n)) * k;
  return (fits_b ? 1 : 2) * each_kernel + each_packed * static_cast<double>(floats);
}

}  // namespace

Schedule best_schedule(std::size_t m, std::size_t n, std::size_t k, const TileCost& tile,
                       int multiprocessors) {
  const std::size_t across = divide_up(n, tile.columns);
  const std::size_t tiles = divide_up(m, tile.rows) * across;
  const std::size_t steps = divide_up(k, tile.depth);
  const std::size_t places = std::size_t(multiprocessors) * tile.resident;
  const std::size_t waves = tiles / places;
  const std::size_t last = tiles % places;

  // A first wave is spread evenly. A later one goes to whichever multiprocessors are free first.
  const auto sharing = [&](std::size_t blocks) {
    return divide_up(waves == 0 ? std::min(blocks, places) : places, multiprocessors);
  };
  Schedule best{.tiles_across = static_cast<unsigned>(across),
                .whole_tiles = static_cast<unsigned>(tiles),
                .steps = static_cast<int>(steps),
                .seconds = last == 0 ? 0 : seconds_for(tile, steps, sharing(last))};

  // The long pieces all start at once. The short ones take turns in the places that are left.
  for (std::size_t length = steps - 1; last > 0 && length > 0; length -= 1 + length / 256) {
    const std::size_t pieces = divide_up(steps, length);
    const std::size_t long_ones = last * (pieces - 1);
    if (long_ones >= places) break;
    const auto turns = static_cast<double>(divide_up(last, places - long_ones));
    const double long_one = seconds_for(tile, length, sharing(last * pieces));
    const double short_one =
        seconds_for(tile, steps - (pieces - 1) * length, sharing(last * pieces));
    const double adding = each_piece + each_added * tile.rows * tile.columns * double(last);
    const double seconds =
        std::max(long_one, turns * short_one) + each_kernel + adding * double(pieces);
    if (seconds >= best.seconds) continue;
    best.whole_tiles = static_cast<unsigned>(tiles - last);
    best.cut_tiles = static_cast<unsigned>(last);
    best.pieces = static_cast<unsigned>(pieces);
    best.piece_steps = static_cast<int>(length);
    best.seconds = seconds;
  }

  best.seconds += static_cast<double>(waves) * seconds_for(tile, steps, tile.resident);
  if (tile.is_packed) {
    best.seconds += packing_seconds(m, n, k, tile);
  } else if (n % 4 != 0) {
    best.seconds *= without_wide_copies;
  }
  return best;
}

}  // namespace matmul
