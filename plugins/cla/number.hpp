#pragma once

#include <cstdint>
#include <vector>

#include "circuit.hpp"

namespace cla {

using Limb = std::uint64_t;
constexpr std::size_t limb_bits = 64;

// A number of a fixed width, least significant limb first. Zeros pad it to whole pairs of limbs,
// with at least one bit to spare, so an adder that adds all limbs gets the carry-out for free.
class Number {
 public:
  Number() : Number(0) {}
  explicit Number(std::size_t bits) : bits_(bits), limbs_((bits / (2 * limb_bits) + 1) * 2) {}

  std::size_t bits() const { return bits_; }
  std::vector<Limb>& limbs() { return limbs_; }
  const std::vector<Limb>& limbs() const { return limbs_; }

  Bit bit(std::size_t i) const { return limbs_[i / limb_bits] >> i % limb_bits & 1; }
  void set_bit(std::size_t i, bool value);

  void widen(std::size_t bits);
  void clear_padding();

  // A byte for each of `count` bits. `first` is a multiple of 8.
  std::vector<Bit> unpack(std::size_t first, std::size_t count) const;

 private:
  std::size_t bits_;
  std::vector<Limb> limbs_;
};

// The reference: a ripple-carry adder over limbs. The carry-out is bit `bits()` of the result.
Number ripple_sum(const Number& a, const Number& b);

struct Addition {
  Number a;
  Number b;
  Number sum;

  std::size_t bits() const { return a.bits(); }
};

}  // namespace cla
