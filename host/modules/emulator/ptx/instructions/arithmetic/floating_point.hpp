// Where a GPU's floating-point arithmetic differs from the processor's: which NaN comes out, what
// .ftz and .sat do, and that each instruction names its own rounding.
#pragma once

#include <bit>
#include <cfenv>
#include <cmath>
#include <limits>
#include <type_traits>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "host/modules/emulator/ptx/instructions/arithmetic/lanewise.hpp"
#include "host/modules/emulator/runtime/narrow_floats.hpp"

namespace gpuhost::emulator::ptx::arithmetic {

template <class Real>
using BitsOf = std::conditional_t<sizeof(Real) == 8, U64, U32>;

template <class Real>
BitsOf<Real> raw(Real value) {
  return std::bit_cast<BitsOf<Real>>(value);
}

inline float flushed(float a) {
  return std::bit_cast<float>((raw(a) & 0x7F800000) == 0 ? raw(a) & 0x80000000 : raw(a));
}

// With .ftz, a result just below the least normal number is flushed, even where rounding it to the
// spacing of the denormals reaches that number. Twice the result has the bit that tells.
inline float unless_tiny(float result, float twice) {
  return std::abs(twice) < 0x1p-125F ? std::copysign(0.0F, result) : result;
}

// NaN becomes 0.
template <class Real>
Real saturated(Real a) {
  const Real positive = a > 0 ? a : 0;
  return positive < 1 ? positive : 1;
}

// Arithmetic on floats gives one NaN only.
inline float canonical(float a) { return std::isnan(a) ? std::bit_cast<float>(0x7FFFFFFF) : a; }

// Arithmetic on doubles passes on a NaN of its inputs, and else gives this one.
inline constexpr double invalid_double = std::bit_cast<double>(0xFFF8ULL << 48);

inline double quiet(double nan) { return std::bit_cast<double>(raw(nan) | 1ULL << 51); }

// The exact value is `rounded + error`. Where that lies between two numbers, this gives the one
// whose last bit is set, which can be rounded again to a narrower format without being mistaken for
// a tie.
template <class Real, class Error>
Real rounded_to_odd(Real rounded, Error error) {
  const BitsOf<Real> inexact = std::abs(error) > 0 ? 1 : 0;
  const BitsOf<Real> too_far = (error < 0) != (raw(rounded) >> (8 * sizeof(Real) - 1) != 0) ? 1 : 0;
  return std::bit_cast<Real>((raw(rounded) - (inexact & too_far)) | inexact);
}

// -1 if none is named.
inline int take_rounding(Decoder& d) { return d.take_one_of({"rn", "rz", "rm", "rp", "rna"}); }

inline void set_rounding(Rounding rounding) {
  const auto index = static_cast<unsigned>(rounding) % 4;
#ifdef __x86_64__
  // Each expf has an fma.rm, and fesetround would spend most of its time on the unused x87 unit.
  constexpr unsigned modes[] = {_MM_ROUND_NEAREST, _MM_ROUND_TOWARD_ZERO, _MM_ROUND_DOWN,
                                _MM_ROUND_UP};
  _mm_setcsr(_MM_MASK_MASK | modes[index]);
#else
  constexpr int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  std::fesetround(modes[index]);
#endif
}

template <auto function>
const Op* with_rounding_of_mode(Warp& warp, const Op& op, Mask lanes) {
  // Being volatile, it cannot be inlined and have its arithmetic moved past set_rounding.
  static const volatile Handler run = fast<function>();
  set_rounding(static_cast<Rounding>(op.mode));
  const Op* const next = run(warp, op, lanes);
  set_rounding(Rounding::nearest_even);
  return next;
}

// Emit this handler with `rounding` as its mode.
template <auto function>
Handler fast(Rounding rounding) {
  return rounding == Rounding::nearest_even ? fast<function>() : with_rounding_of_mode<function>;
}

// An input of type .f32 as an instruction with .ftz sees it.
inline Typed flushed_input(Decoder& d, const Typed& input) {
  return computed(d, fast<flushed>(), f32, {input});
}

}  // namespace gpuhost::emulator::ptx::arithmetic
