// The launches of the teaching kernels, and the second pass that the first three of them need.
#include <gpuhost/rounding_up.hpp>

#include "launches.hpp"

#include "four.cuh"

namespace scan {
namespace {

// Adds to each tile but the first the sum of all tiles before it. A thread takes four elements.
__global__ void add_totals(unsigned* out, std::size_t n, const unsigned* scanned_totals) {
  const std::size_t first = 4 * ((std::size_t{blockIdx.x} + 1) * blockDim.x + threadIdx.x);
  store_four(out, first, n, add_to_each(load_four(out, first, n), scanned_totals[blockIdx.x]));
}

// Each level's totals start at a multiple of 16 bytes.
std::size_t padded(std::size_t totals) { return (totals + 3) / 4 * 4; }

}  // namespace

std::size_t count_totals(std::size_t n, std::size_t tile) {
  const std::size_t tiles = gpuhost::divide_up(n, tile);
  return tiles == 1 ? 1 : padded(tiles) + count_totals(tiles, tile);
}

// The tiles' totals are scanned in the same way, in place, until one tile holds them all.
void scan_in_levels(const TileScan& rung, unsigned threads, Arrays arrays, unsigned* totals) {
  const unsigned tile = threads * rung.per_thread;
  const std::size_t tiles = gpuhost::divide_up(arrays.n, tile);
  const std::size_t shared_bytes = sizeof(unsigned) * rung.words_per_warp * (threads / 32);
  rung.kernel<<<tiles, threads, shared_bytes>>>(arrays.in, arrays.out, arrays.n, totals);
  if (tiles == 1) return;
  scan_in_levels(rung, threads, {totals, totals, tiles}, totals + padded(tiles));
  add_totals<<<tiles - 1, tile / 4>>>(arrays.out, arrays.n, totals);
}

// One more notice serves as the counter of tiles, so that one call clears both.
std::size_t count_notices(std::size_t n, unsigned threads) {
  return gpuhost::divide_up(n, 4 * threads) + 1;
}

void scan_in_one_pass(unsigned threads, Arrays arrays, Notice* notices) {
  const std::size_t tiles = gpuhost::divide_up(arrays.n, 4 * threads);
  cudaMemsetAsync(notices, 0, count_notices(arrays.n, threads) * sizeof(Notice));
  scan_look_back<<<tiles, threads>>>(arrays.in, arrays.out, arrays.n, notices,
                                     reinterpret_cast<unsigned*>(notices + tiles));
}

}  // namespace scan
