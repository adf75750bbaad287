// 128 bits of a number: the widest load and store that a thread has. For .cu files.
#pragma once

#include <cstdint>

namespace cla {

using Word = ulonglong2;
constexpr std::size_t limbs_per_word = 2;

inline const Word* as_words(const std::uint64_t* limbs) {
  return reinterpret_cast<const Word*>(limbs);
}
inline Word* as_words(std::uint64_t* limbs) { return reinterpret_cast<Word*>(limbs); }

// What a run of bits does with a carry. Once that is known, the first two are its carry-out.
enum Effect : unsigned { kills = 0, generates = 1, propagates = 2 };

struct WordSum {
  Word value;  // with no carry-in
  Effect effect;
};

__device__ inline WordSum add_words(Word a, Word b) {
  const __uint128_t x = static_cast<__uint128_t>(a.y) << 64 | a.x;
  const __uint128_t sum = x + (static_cast<__uint128_t>(b.y) << 64 | b.x);
  const Word value{static_cast<std::uint64_t>(sum), static_cast<std::uint64_t>(sum >> 64)};
  return {value, ~sum == 0 ? propagates : sum < x ? generates : kills};
}

__device__ inline Word with_carry(Word word, unsigned carry) {
  word.x += carry;
  word.y += word.x < carry ? 1 : 0;
  return word;
}

}  // namespace cla
