// The tuned adder. It reads each operand once and writes the sum once, 3/8 of a byte for each bit,
// where the eleven steps move about 13. A thread block adds one tile of the numbers.
#include "packed.hpp"
#include "word.hpp"

namespace cla {
namespace {

constexpr unsigned warp_size = 32;
constexpr unsigned all_lanes = 0xFFFFFFFF;
constexpr unsigned tile_threads = 256;
constexpr unsigned tile_warps = tile_threads / warp_size;
constexpr unsigned rows = 4;  // words a thread
constexpr std::size_t tile_words = tile_threads * rows;

// The effects of 32 neighbours, as two ballots. One integer addition ripples a carry through them
// all, which makes the processor's own adder the lookahead unit.
struct Chain {
  unsigned generate;
  unsigned propagate;

  // The carry into a lane, or with lane 32 the carry out of them all.
  __device__ unsigned carry_into(unsigned lane, unsigned carry_in) const {
    const std::uint64_t total = std::uint64_t{generate | propagate} + generate + carry_in;
    return (total ^ propagate) >> lane & 1;
  }

  // The effect of these lanes together with what lies below them.
  __device__ Effect after(Effect below) const {
    return propagate == all_lanes ? below : static_cast<Effect>(carry_into(warp_size, 0));
  }
};

__device__ Chain chain_of(Effect effect) {
  return {__ballot_sync(all_lanes, effect == generates),
          __ballot_sync(all_lanes, effect == propagates)};
}

// A notice holds an effect and the serial number of its launch in one word. So it needs no fence,
// and those of earlier launches need no kernel to clear them.
class Noticeboard {
 public:
  Noticeboard(Notice* notices, std::uint64_t serial) : notices_(notices), serial_(serial) {}

  __device__ void post(Effect effect) const { notices_[blockIdx.x] = serial_ << 2 | effect; }

  // A warp finds the carry into its tile: that of the nearest tile below that does not propagate.
  // Like CUB's scan, it relies on thread blocks starting in order. GPUs do that, but CUDA does not
  // promise it.
  __device__ Effect look_back(unsigned lane) const {
    for (int nearest = static_cast<int>(blockIdx.x) - 1;;) {
      const int tile = nearest - static_cast<int>(lane);
      const Notice notice = tile >= 0 ? notices_[tile] : serial_ << 2 | kills;
      const unsigned stops = __ballot_sync(all_lanes, notice != (serial_ << 2 | propagates));
      if (stops == 0) {
        nearest -= warp_size;
        continue;
      }
      const int distance = __ffs(stops) - 1;
      const Notice found = __shfl_sync(all_lanes, notice, distance);
      if (found >> 2 == serial_) return static_cast<Effect>(found & 3);
      nearest -= distance;  // that tile has yet to post
    }
  }

 private:
  volatile Notice* notices_;
  std::uint64_t serial_;
};

__global__ void __launch_bounds__(tile_threads)
    add_tiles(const Word* a, const Word* b, Word* sum, std::size_t words, Noticeboard board) {
  __shared__ Effect warp_effects[tile_warps];
  __shared__ Effect limb_below;
  __shared__ Effect found_carry;
  const unsigned lane = threadIdx.x % warp_size;
  const unsigned warp = threadIdx.x / warp_size;
  const std::size_t tile_start = blockIdx.x * tile_words;
  const std::size_t first = tile_start + warp * warp_size * rows + lane;

  // All loads are under way before the first is used.
  Word x[rows]{};
  Word y[rows]{};
  for (unsigned row = 0; row < rows; ++row) {
    if (const std::size_t i = first + row * warp_size; i < words) {
      x[row] = __ldg(a + i);
      y[row] = __ldg(b + i);
    }
  }

  // The limb below the tile settles its carry-in, unless all 64 bits propagate. So on ordinary
  // numbers no tile waits for another.
  if (threadIdx.x == 0) {
    const std::uint64_t p = tile_start > 0 ? a[tile_start - 1].y : 0;
    const std::uint64_t q = tile_start > 0 ? b[tile_start - 1].y : 0;
    limb_below = p == ~q ? propagates : p > ~q ? generates : kills;
  }

  // Upward: words, rows, warps, the tile.
  Chain row_chains[rows];
  Effect warp_effect = propagates;
  for (unsigned row = 0; row < rows; ++row) {
    const WordSum word = add_words(x[row], y[row]);
    x[row] = word.value;
    row_chains[row] = chain_of(word.effect);
    warp_effect = row_chains[row].after(warp_effect);
  }
  if (lane == 0) warp_effects[warp] = warp_effect;
  __syncthreads();
  const Chain tile = chain_of(lane < tile_warps ? warp_effects[lane] : propagates);
  Effect carry_in = limb_below;
  if (threadIdx.x == 0) board.post(tile.after(carry_in));

  if (carry_in == propagates) {
    if (warp == 0) {
      const Effect carry = board.look_back(lane);
      if (lane == 0) {
        board.post(tile.after(carry));  // spares the tiles above the rest of the search
        found_carry = carry;
      }
    }
    __syncthreads();
    carry_in = found_carry;
  }

  // Downward again.
  unsigned carry = tile.carry_into(warp, carry_in);
  for (unsigned row = 0; row < rows; ++row) {
    if (const std::size_t i = first + row * warp_size; i < words) {
      sum[i] = with_carry(x[row], row_chains[row].carry_into(lane, carry));
    }
    carry = row_chains[row].carry_into(warp_size, carry);
  }
}

constexpr unsigned floor_threads = 256;

__global__ void xor_words(const Word* a, const Word* b, Word* sum, std::size_t words) {
  const std::size_t i = std::size_t{blockIdx.x} * floor_threads + threadIdx.x;
  if (i >= words) return;
  const Word x = __ldg(a + i);
  const Word y = __ldg(b + i);
  sum[i] = {x.x ^ y.x, x.y ^ y.y};
}

}  // namespace

std::size_t packed_tiles(std::size_t limbs) {
  return (limbs / limbs_per_word + tile_words - 1) / tile_words;
}

void add_packed(const std::uint64_t* a, const std::uint64_t* b, std::uint64_t* sum,
                std::size_t limbs, Notice* notices, std::uint64_t serial) {
  const auto tiles = static_cast<unsigned>(packed_tiles(limbs));
  add_tiles<<<tiles, tile_threads>>>(as_words(a), as_words(b), as_words(sum),
                                     limbs / limbs_per_word, Noticeboard(notices, serial));
}

void add_floor(const std::uint64_t* a, const std::uint64_t* b, std::uint64_t* sum,
               std::size_t limbs) {
  const std::size_t words = limbs / limbs_per_word;
  const auto blocks = static_cast<unsigned>((words + floor_threads - 1) / floor_threads);
  xor_words<<<blocks, floor_threads>>>(as_words(a), as_words(b), as_words(sum), words);
}

}  // namespace cla
