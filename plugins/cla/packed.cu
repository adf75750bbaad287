// The tuned adder. It reads each operand once and writes the sum once, 3/8 of a byte for each bit,
// where the eleven steps move about 13. A thread block adds one tile of the numbers.
#include <gpuhost/rounding_up.hpp>

#include "adders.hpp"
#include "effect.hpp"

namespace cla {
namespace {

using Word = ulonglong2;  // the widest load and store that a thread has
constexpr std::size_t limbs_per_word = 2;

const Word* as_words(const Limb* limbs) { return reinterpret_cast<const Word*>(limbs); }
Word* as_words(Limb* limbs) { return reinterpret_cast<Word*>(limbs); }

constexpr unsigned warp_size = 32;
constexpr unsigned all_lanes = 0xFFFFFFFF;
constexpr unsigned tile_threads = 256;
constexpr unsigned tile_warps = tile_threads / warp_size;
constexpr unsigned rows = 4;  // words a thread: fewer ballots and barriers for each byte
constexpr std::size_t tile_words = tile_threads * rows;
constexpr unsigned team_tiles = 4;  // see Noticeboard; larger teams are slow on short numbers

struct WordSum {
  Word value;  // with no carry-in
  Effect effect;
};

__device__ WordSum add_words(Word a, Word b) {
  const __uint128_t x = static_cast<__uint128_t>(a.y) << 64 | a.x;
  const __uint128_t sum = x + (static_cast<__uint128_t>(b.y) << 64 | b.x);
  const Word value{static_cast<std::uint64_t>(sum), static_cast<std::uint64_t>(sum >> 64)};
  return {value, ~sum == 0 ? propagates : sum < x ? generates : kills};
}

__device__ Word with_carry(Word word, unsigned carry) {
  word.x += carry;
  word.y += word.x < carry ? 1 : 0;
  return word;
}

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

struct Lookback {
  Effect carry;
  unsigned abandoned;  // tiles just below this one, whose sum it must write
};

// How tiles learn of a carry that comes from afar.
//
// A tile that waits has no loads in flight, and if all tiles waited, memory would idle. But a tile
// in which every bit propagates has a sum of all ones or all zeros, which another can write. So it
// posts a notice and leaves. Only the last of a team stays, and its notice is for the whole team.
// Where one carry runs through a long number, that saves a quarter of the time.
//
// A notice holds an effect and the serial number of its launch in one word. So it needs no fence,
// and those of earlier launches need no kernel to clear them.
//
// Like CUB's scan, this relies on thread blocks starting in order. GPUs do that, but CUDA does not
// promise it.
class Noticeboard {
 public:
  Noticeboard(Notice* notices, std::uint64_t serial) : notices_(notices), serial_(serial) {}

  __device__ void post(Effect effect) const { notices_[blockIdx.x] = notice_of(effect); }

  // For the first warp of a tile.
  __device__ Lookback look_back(const Chain& tile) const {
    const unsigned mates = blockIdx.x % team_tiles;
    Lookback found = search(blockIdx.x - 1, 1, mates);
    if (found.carry == propagates) {
      // Lets later teams search past this one meanwhile, which is ten times as fast as a queue.
      if (threadIdx.x == 0) post(tile.after(propagates));
      found.carry = search(blockIdx.x - 1 - mates, team_tiles, blockIdx.x / team_tiles).carry;
    }
    if (threadIdx.x == 0) post(tile.after(found.carry));  // spares later tiles this search
    return found;
  }

 private:
  __device__ Notice notice_of(Effect effect) const { return serial_ << 2 | effect; }

  // Goes down `count` notices, a warp's width at a time, to the first that does not propagate.
  __device__ Lookback search(unsigned nearest, unsigned stride, unsigned count) const {
    for (unsigned passed = 0; passed < count;) {
      const unsigned distance = passed + threadIdx.x;
      const Notice notice =
          distance < count ? notices_[nearest - distance * stride] : notice_of(propagates);
      const unsigned stops = __ballot_sync(all_lanes, notice != notice_of(propagates));
      if (stops == 0) {
        passed += warp_size;
        continue;
      }
      const unsigned lane = __ffs(stops) - 1;
      const Notice stop = __shfl_sync(all_lanes, notice, lane);
      passed += lane;
      const bool is_posted = stop >> 2 == serial_;
      if (is_posted) return {static_cast<Effect>(stop & 3), passed};
    }
    return {propagates, count};
  }

  volatile Notice* notices_;
  std::uint64_t serial_;
};

__global__ void add_tiles(const Word* a, const Word* b, Word* sum, std::size_t words,
                          Noticeboard board) {
  __shared__ Effect warp_effects[tile_warps];
  __shared__ Effect limb_below;
  __shared__ Lookback found;
  const unsigned lane = threadIdx.x % warp_size;
  const unsigned warp = threadIdx.x / warp_size;
  const std::size_t tile_start = blockIdx.x * tile_words;
  const std::size_t first = tile_start + warp * warp_size * rows + lane;

  // All loads are under way before the first is used. __ldg saves 2% where carries are long.
  Word x[rows]{};
  Word y[rows]{};
  for (unsigned row = 0; row < rows; ++row) {
    if (const std::size_t i = first + row * warp_size; i < words) {
      x[row] = __ldg(a + i);
      y[row] = __ldg(b + i);
    }
  }

  // The limb below the tile settles its carry-in, unless all 64 bits propagate. So on ordinary
  // numbers no tile waits for another, which would take a fifth longer.
  if (threadIdx.x == 0) {
    limb_below = tile_start > 0 ? effect_of(a[tile_start - 1].y, b[tile_start - 1].y) : kills;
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
  const Effect effect = tile.after(carry_in);
  const bool ends_team = blockIdx.x % team_tiles == team_tiles - 1;
  if (threadIdx.x == 0 && (effect != propagates || !ends_team)) board.post(effect);
  if (effect == propagates && !ends_team) return;  // never the last tile, whose padding kills

  if (carry_in == propagates) {
    if (warp == 0) {
      const Lookback result = board.look_back(tile);
      if (lane == 0) found = result;
    }
    __syncthreads();
    carry_in = found.carry;
    const Word filling = with_carry({~0ULL, ~0ULL}, carry_in);
    const std::size_t from = tile_start - found.abandoned * tile_words;
    for (std::size_t i = from + threadIdx.x; i < tile_start; i += tile_threads) sum[i] = filling;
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

constexpr unsigned floor_threads = 1024;  // the fastest, so that the limit is a true one

// The limit for any adder of packed bits: the same memory traffic, and no carry.
__global__ void xor_words(const Word* a, const Word* b, Word* sum, std::size_t words) {
  const std::size_t i = std::size_t{blockIdx.x} * floor_threads + threadIdx.x;
  if (i >= words) return;
  const Word x = __ldg(a + i);
  const Word y = __ldg(b + i);
  sum[i] = {x.x ^ y.x, x.y ^ y.y};
}

}  // namespace

std::size_t packed_tiles(std::size_t limbs) {
  return gpuhost::divide_up(limbs / limbs_per_word, tile_words);
}

void add_packed(const Limbs& limbs, Notice* notices, std::uint64_t serial) {
  const auto tiles = static_cast<unsigned>(packed_tiles(limbs.count));
  add_tiles<<<tiles, tile_threads>>>(as_words(limbs.a), as_words(limbs.b), as_words(limbs.sum),
                                     limbs.count / limbs_per_word, Noticeboard(notices, serial));
}

void add_floor(const Limbs& limbs) {
  const std::size_t words = limbs.count / limbs_per_word;
  const auto blocks = static_cast<unsigned>(gpuhost::divide_up(words, floor_threads));
  xor_words<<<blocks, floor_threads>>>(as_words(limbs.a), as_words(limbs.b), as_words(limbs.sum),
                                       words);
}

}  // namespace cla
