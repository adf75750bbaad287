// The tuned adder and its limit. Both take the padded limbs of Numbers, aligned to 16 bytes.
#pragma once

#include <cstddef>
#include <cstdint>

namespace cla {

// What a tile tells the tiles above it about its carry-out.
using Notice = std::uint64_t;

std::size_t packed_tiles(std::size_t limbs);

// `notices` has an element for each tile and is zeroed once. No call needs them cleared again, as
// long as `serial` counts the calls from 1.
void add_packed(const std::uint64_t* a, const std::uint64_t* b, std::uint64_t* sum,
                std::size_t limbs, Notice* notices, std::uint64_t serial);

// The same memory traffic with no carry: a xor b.
void add_floor(const std::uint64_t* a, const std::uint64_t* b, std::uint64_t* sum,
               std::size_t limbs);

}  // namespace cla
