// How the tuned float kernel's work is dealt out to blocks.
//
// A block normally works out one whole tile of c. But the tiles rarely fill the GPU's last wave:
// 1,089 tiles on a GPU that holds 264 blocks leave 33 for a fifth wave, while 231 places stand
// empty. So the last tiles are cut along k into pieces, with a block for each piece, and a second
// kernel adds the pieces up. That also spreads a small c with a long k over the whole GPU.
#pragma once

#include <gpuhost/rounding_up.hpp>

#include <cstddef>

namespace matmul {

using gpuhost::divide_up;

struct Schedule {
  unsigned tiles_across = 0;
  unsigned whole_tiles = 0;
  unsigned cut_tiles = 0;
  unsigned pieces = 0;  // of each cut tile
  int steps = 0;        // along k, in a whole tile
  int piece_steps = 0;  // in each piece but a tile's last, which has what remains
  double seconds = 0;   // a rough forecast, by which the sizes of tile are compared

  // The blocks start in this order: whole tiles, each cut tile's first piece, each one's second...
  unsigned blocks() const { return whole_tiles + cut_tiles * pieces; }
};

// What the forecast has to know about a kernel.
struct TileCost {
  int rows = 0, columns = 0, depth = 0;  // of one step
  bool is_packed = false;
  int resident = 0;        // the blocks that a multiprocessor holds
  double flops = 0;        // a second on one multiprocessor, when it is full
  double flops_alone = 0;  // the same for a single block
};

Schedule best_schedule(std::size_t m, std::size_t n, std::size_t k, const TileCost& tile,
                       int multiprocessors);

}  // namespace matmul
