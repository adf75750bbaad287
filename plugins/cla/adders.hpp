// The adders besides the learner's, which circuit.hpp declares.
#pragma once

#include <gpuhost/variant.hpp>

#include <cstddef>
#include <cstdint>
#include <string>

#include "circuit.hpp"

namespace cla {

// On one core, with a byte for each bit. Ripple's sum has one more element, for the carry-out.
void add_serial_ripple(const Bit* a, const Bit* b, Bit* sum, std::size_t bits);
void add_serial_cla(const Circuit& circuit);

using Limb = std::uint64_t;

// The others take packed bits: the padded limbs of Numbers, aligned to 16 bytes.
struct Limbs {
  const Limb* a;
  const Limb* b;
  Limb* sum;
  std::size_t count;
};

// What a tile tells the tiles above it about its carry-out. There is one for each tile, zeroed
// once. No call needs them cleared again, as long as `serial` counts the calls from 1.
using Notice = std::uint64_t;
std::size_t packed_tiles(std::size_t limbs);
void add_packed(const Limbs& limbs, Notice* notices, std::uint64_t serial);

// The same memory traffic with no carry: a xor b.
void add_floor(const Limbs& limbs);

// With no scratch memory it adds nothing, and returns the bytes that it needs.
GPUHOST_NVCC_ONLY std::size_t add_cub(const Limbs& limbs, void* scratch, std::size_t bytes);
void add_gmp(const Limbs& limbs);

// Empty if this build has the peer.
GPUHOST_NVCC_ONLY std::string why_no_cub();
std::string why_no_gmp();

}  // namespace cla
