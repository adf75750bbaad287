// The tuned adder. It reads each operand once and writes the sum once, 3/8 of a byte for each bit,
// where the eleven steps move about 13. A thread block adds one tile of the numbers.
#include "effect.hpp"
#include "packed.hpp"

namespace cla {
namespace {

constexpr unsigned warp_size = 32;
constexpr unsigned all_lanes = 0xFFFFFFFF;
constexpr unsigned tile_threads = 256;
constexpr unsigned tile_warps = tile_threads / warp_size;
constexpr unsigned rows = 4;  // words a thread: fewer ballots and barriers for each byte
constexpr std::size_t tile_words = tile_threads * rows;
constexpr unsigned team_tiles = 4;  // see Noticeboard; larger teams are slow on short numbers

using Word = ulonglong2;  // the widest load and store that a thread has
constexpr std::size_t limbs_per_word = 2;

const Word* as_words(const std::uint64_t* limbs) { return reinterpret_cast<const Word*>(limbs); }
Word* as_words(std::uint64_t* limbs) { return reinterpret_cast<Word*>(limbs); }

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

// A warp's part of a tile: `rows` runs of 32 words, which it holds in registers.
class Strip {
 public:
  __device__ Strip(const Word* a, const Word* b, std::size_t start, std::size_t words)
      : first_(start + threadIdx.x % warp_size), words_(words) {
    // All loads are under way before the first is used.
    Word x[rows]{};
    Word y[rows]{};
    for (unsigned row = 0; row < rows; ++row) {
      if (index(row) < words) {
        x[row] = __ldg(a + index(row));
        y[row] = __ldg(b + index(row));
      }
    }
    if (start > 0 && start < words) {
      limb_below_ = effect_of(__ldg(&a[start - 1].y), __ldg(&b[start - 1].y));
    }
    for (unsigned row = 0; row < rows; ++row) {
      const WordSum word = add_words(x[row], y[row]);
      sums_[row] = word.value;
      chains_[row] = chain_of(word.effect);
    }
  }

  // It is the carry-in, unless all 64 bits propagate.
  __device__ Effect limb_below() const { return limb_below_; }

  // Together with the limb below.
  __device__ Effect effect() const {
    Effect effect = limb_below_;
    for (const Chain& chain : chains_) effect = chain.after(effect);
    return effect;
  }

  __device__ void write(Word* sum, unsigned carry) const {
    for (unsigned row = 0; row < rows; ++row) {
      const unsigned lane_carry = chains_[row].carry_into(threadIdx.x % warp_size, carry);
      if (index(row) < words_) sum[index(row)] = with_carry(sums_[row], lane_carry);
      carry = chains_[row].carry_into(warp_size, carry);
    }
  }

 private:
  __device__ std::size_t index(unsigned row) const { return first_ + row * warp_size; }

  std::size_t first_;
  std::size_t words_;
  Effect limb_below_ = kills;
  Word sums_[rows];
  Chain chains_[rows];
};

__global__ void __launch_bounds__(tile_threads)
    add_tiles(const Word* a, const Word* b, Word* sum, std::size_t words, Noticeboard board) {
  __shared__ Effect strip_effects[tile_warps];
  __shared__ Effect below_tile;
  __shared__ Lookback found;
  const unsigned lane = threadIdx.x % warp_size;
  const unsigned warp = threadIdx.x / warp_size;
  const std::size_t tile_start = blockIdx.x * tile_words;

  // On ordinary numbers the limb below settles each warp's carry-in, and no warp waits for another.
  const Strip strip(a, b, tile_start + warp * warp_size * rows, words);
  const bool is_settled = strip.limb_below() != propagates;
  if (is_settled) strip.write(sum, strip.limb_below());

  // The rest is for carries that come from afar.
  if (lane == 0) strip_effects[warp] = strip.effect();
  if (threadIdx.x == 0) below_tile = strip.limb_below();
  __syncthreads();
  const Chain tile = chain_of(lane < tile_warps ? strip_effects[lane] : propagates);
  const Effect effect = tile.after(propagates);
  const bool ends_team = blockIdx.x % team_tiles == team_tiles - 1;
  if (threadIdx.x == 0 && (effect != propagates || !ends_team)) board.post(effect);
  if (effect == propagates && !ends_team) return;  // never the last tile, whose padding kills

  unsigned carry_in = 0;  // only strips that propagate down to the tile's start depend on it
  if (below_tile == propagates) {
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
  if (!is_settled) strip.write(sum, tile.carry_into(warp, carry_in));
}

constexpr unsigned floor_threads = 1024;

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
