#include "number.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace cla {
namespace {

constexpr auto bits_of_byte = [] {
  std::array<std::array<Bit, 8>, 256> table{};
  for (unsigned byte = 0; byte < table.size(); ++byte) {
    for (unsigned i = 0; i < 8; ++i) table[byte][i] = byte >> i & 1;
  }
  return table;
}();

}  // namespace

void Number::set_bit(std::size_t i, bool value) {
  const Limb mask = Limb{1} << i % limb_bits;
  Limb& limb = limbs_[i / limb_bits];
  limb = value ? limb | mask : limb & ~mask;
}

void Number::widen(std::size_t bits) {
  Number wider(bits);
  std::ranges::copy(limbs_, wider.limbs_.begin());
  *this = std::move(wider);
}

void Number::clear_padding() {
  const auto top = limbs_.begin() + bits_ / limb_bits;
  *top &= (Limb{1} << bits_ % limb_bits) - 1;
  std::fill(top + 1, limbs_.end(), 0);
}

std::vector<Bit> Number::unpack(std::size_t first, std::size_t count) const {
  std::vector<Bit> bytes((count + 7) / 8 * 8);
  const Limb* from = limbs_.data();
  Bit* to = bytes.data();
  for (std::size_t i = first; i < first + count; i += 8, to += 8) {
    std::memcpy(to, bits_of_byte[from[i / limb_bits] >> i % limb_bits & 0xFF].data(), 8);
  }
  bytes.resize(count);
  return bytes;
}

Number ripple_sum(const Number& a, const Number& b) {
  Number sum(a.bits());
  Limb carry = 0;
  for (std::size_t i = 0; i < sum.limbs().size(); ++i) {
    const __uint128_t total = static_cast<__uint128_t>(a.limbs()[i]) + b.limbs()[i] + carry;
    sum.limbs()[i] = static_cast<Limb>(total);
    carry = static_cast<Limb>(total >> limb_bits);
  }
  return sum;
}

}  // namespace cla
