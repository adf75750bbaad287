// The wires of a carry-lookahead adder, with a byte for each bit.
#pragma once

#include <cstddef>

namespace cla {

using Bit = unsigned char;  // 0 or 1

// So many items of one level make one item of the level above. The last block may have fewer.
constexpr std::size_t block_size = 32;

// The bits, or the groups of bits, and so on. Index 0 is the least significant.
struct Level {
  std::size_t count;
  Bit* generate;   // a carry leaves the item, whatever enters it
  Bit* propagate;  // a carry that enters the item leaves it too
  Bit* carry;      // the carry that does leave it, and so enters the next item
};

struct Circuit {
  const Bit* a;  // a, b and sum have bits.count elements
  const Bit* b;
  Bit* sum;  // the carry-out of the whole addition is the last of bits.carry
  Level bits;
  Level groups;
  Level sections;
  Level super_sections;
  Level super_super_sections;
};

// Launches the eleven kernels, with `threads` in each thread block.
void add_stepwise(const Circuit& circuit, unsigned threads);

}  // namespace cla
