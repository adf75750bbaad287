// Floating-point formats that are narrower than a float, held as their bits.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace gpuhost::emulator {

// In PTX: .rn, .rz, .rm, .rp and .rna.
enum class Rounding : std::uint8_t { nearest_even, toward_zero, down, up, nearest_away };

struct FloatFormat {
  int exponent_bits;
  int fraction_bits;
  bool has_infinity = true;  // e4m3 has none, and uses its highest exponent for numbers too

  constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  constexpr std::uint32_t sign() const { return 1U << (exponent_bits + fraction_bits); }
  constexpr std::uint32_t nan() const { return sign() - 1; }  // the one that a GPU makes
  constexpr std::uint32_t largest() const {
    return nan() - (has_infinity ? 1U << fraction_bits : 1U);
  }
};

inline constexpr FloatFormat single_format{8, 23}, tf32_format{8, 10};
inline constexpr FloatFormat half_format{5, 10}, bfloat_format{8, 7};
inline constexpr FloatFormat e4m3_format{4, 3, false}, e5m2_format{5, 2};

// The bits of `value` in `format`. With `finite`, what is too large becomes the largest number.
inline std::uint32_t narrowed(double value, FloatFormat format,
                              Rounding rounding = Rounding::nearest_even, bool finite = false) {
  if (std::isnan(value)) return format.nan();
  const bool negative = std::signbit(value);
  const std::uint32_t sign = negative ? format.sign() : 0;
  const std::uint32_t limit = format.largest() + (finite ? 0 : 1);
  if (std::isinf(value)) return sign | limit;
  if (value == 0) return sign;

  // A denormal has the lowest exponent, and drops more bits.
  const auto bits = std::bit_cast<std::uint64_t>(value);
  const int exponent = static_cast<int>(bits >> 52 & 0x7FF) - 1023 + format.bias();
  const std::uint64_t significand = (bits & ((1ULL << 52) - 1)) | 1ULL << 52;
  const int dropped = std::min(52 - format.fraction_bits + std::max(1 - exponent, 0), 60);
  const std::uint64_t kept = significand >> dropped;
  const std::uint64_t unit = 1ULL << dropped;
  const std::uint64_t rest = significand & (unit - 1);

  const bool outward = rounding == (negative ? Rounding::down : Rounding::up);
  const bool nearest = rounding == Rounding::nearest_even || rounding == Rounding::nearest_away;
  const bool tie_goes_up = rounding == Rounding::nearest_away || kept % 2 == 1;
  const bool goes_up = nearest ? 2 * rest + (tie_goes_up ? 1 : 0) > unit : outward && rest != 0;

  // The leading one of `kept` adds to the exponent, and so does a carry out of the fraction.
  const std::uint64_t below = std::max(exponent, 1) - 1;
  const std::uint64_t magnitude = (below << format.fraction_bits) + kept + (goes_up ? 1 : 0);
  const std::uint64_t highest = nearest || outward ? limit : format.largest();
  return sign | static_cast<std::uint32_t>(std::min(magnitude, highest));
}

// The next four have no branches, so a loop over them can be vectorised.
inline float from_half(std::uint16_t half) {
  const std::uint32_t bits = half;
  const std::uint32_t shifted = (bits & 0x7FFF) << 13;
  // Moving a denormal up to the lowest normal exponent adds 2^-14 to it.
  const float denormal = std::bit_cast<float>(shifted + (113U << 23)) - 0x1p-14F;
  const std::uint32_t normal = shifted + (shifted >= 31U << 23 ? 224U << 23 : 112U << 23);
  const std::uint32_t magnitude =
      shifted < 1U << 23 ? std::bit_cast<std::uint32_t>(denormal) : normal;
  return std::bit_cast<float>(magnitude | (bits & 0x8000) << 16);
}

inline float from_bfloat(std::uint16_t bits) {
  return std::bit_cast<float>(std::uint32_t{bits} << 16);
}

inline std::uint32_t float_to_half(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  const std::uint32_t magnitude = bits & 0x7FFFFFFF;
  // Floats near 0.5 are as far apart as denormal halves, so the addition does the rounding.
  const auto denormal = std::bit_cast<std::uint32_t>(std::abs(value) + 0.5F) - (126U << 23);
  const std::uint32_t normal = (magnitude - (112U << 23) + 0xFFF + (magnitude >> 13 & 1)) >> 13;
  const std::uint32_t rounded = magnitude < 113U << 23 ? denormal : normal;
  const std::uint32_t limited = rounded < 0x7C00 ? rounded : 0x7C00;
  return magnitude > 0x7F800000 ? 0x7FFF : limited | (bits >> 16 & 0x8000);
}

inline std::uint32_t float_to_bfloat(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return (bits & 0x7FFFFFFF) > 0x7F800000 ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

inline float from_e5m2(std::uint8_t bits) { return from_half(bits << 8); }

inline float from_e4m3(std::uint8_t bits) {
  if ((bits & 0x7F) == 0x7F) return NAN;
  return from_half((bits & 0x80) << 8 | (bits & 0x7F) << 7) * 256;  // the biases differ by 8
}

// These round to the nearest even number, and give a GPU's NaN. The 8-bit ones saturate.
inline std::uint16_t to_half(double value) { return narrowed(value, half_format); }
inline std::uint16_t to_bfloat(double value) { return narrowed(value, bfloat_format); }
inline std::uint8_t to_e4m3(double value) {
  return narrowed(value, e4m3_format, Rounding::nearest_even, true);
}
inline std::uint8_t to_e5m2(double value) {
  return narrowed(value, e5m2_format, Rounding::nearest_even, true);
}

}  // namespace gpuhost::emulator
