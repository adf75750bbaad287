#pragma once

#include <cstddef>
#include <cstdint>

namespace cla {

using Word = ulonglong2;  // the widest load and store that a thread has
constexpr std::size_t limbs_per_word = 2;

inline const Word* as_words(const std::uint64_t* limbs) {
  return reinterpret_cast<const Word*>(limbs);
}
inline Word* as_words(std::uint64_t* limbs) { return reinterpret_cast<Word*>(limbs); }

}  // namespace cla
