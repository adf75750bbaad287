// cvt. A few short functions define all its forms, and the common ones have a vector loop as well.
#include <gpuhost_cpu/intrinsic_rules.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

#include "host/modules/emulator/ptx/instructions/arithmetic/arithmetic.hpp"
#include "host/modules/emulator/ptx/instructions/arithmetic/floating_point.hpp"
#include "host/modules/emulator/ptx/instructions/arithmetic/scalar.hpp"

namespace gpuhost::emulator::ptx::arithmetic {
namespace {

// What Modes::own holds for cvt, and for cvt.pack.
enum ConversionField { rounds_to_whole, element_bits, element_kind };
enum PackField { packed_bits, packed_sign };

// ---- Any form

template <Rounding rounding, class Real>
Real whole(Real a) {
  if (rounding == Rounding::toward_zero) return std::trunc(a);
  if (rounding == Rounding::down) return std::floor(a);
  return rounding == Rounding::up ? std::ceil(a) : std::nearbyint(a);
}

double any_whole(Rounding rounding, double a) {
  if (rounding == Rounding::toward_zero) return whole<Rounding::toward_zero>(a);
  if (rounding == Rounding::down) return whole<Rounding::down>(a);
  return rounding == Rounding::up ? whole<Rounding::up>(a) : whole<Rounding::nearest_even>(a);
}

Integer integer_to_integer(const Modes&, Integer a) { return a; }

double integer_to_real(const Modes& modes, Integer a) {
  const auto nearest = static_cast<double>(a);
  const auto error = static_cast<double>(a - static_cast<Integer>(nearest));
  if (modes.result != f64) return rounded_to_odd(nearest, error);
  const bool down = modes.rounding == Rounding::down;
  const bool up = modes.rounding == Rounding::up;
  const bool inward = modes.rounding == Rounding::toward_zero;
  if (error < 0 && (down || (inward && a > 0))) return std::nextafter(nearest, -INFINITY);
  if (error > 0 && (up || (inward && a < 0))) return std::nextafter(nearest, INFINITY);
  return nearest;
}

// As cpu::truncated, for the types and roundings that have no vector loop.
Integer real_to_integer(const Modes& modes, double a) {
  const Type to = modes.result;
  if (std::isnan(a)) {
    const bool top_bit = to.bits == 64 || modes.inputs[0].bits == 64;
    return top_bit ? extended(Integer{1} << (to.bits - 1), to.bits, to.is_signed()) : 0;
  }
  const double limited = std::clamp(any_whole(modes.rounding, a), -0x1p64, 0x1p64);
  return clamped(static_cast<Integer>(limited), to.bits, to.is_signed());
}

// A double's NaN keeps its sign and the top of its fraction.
Bits narrowed_nan(Bits nan, FloatFormat format) {
  const U32 fraction = (nan | 1ULL << 51) << 12 >> (64 - format.fraction_bits);
  return (nan >> 63) * format.sign() | (format.largest() + 1) | fraction;
}

// .ftz concerns floats alone here, and a GPU ignores it on the way to a half.
Bits real_to_real(const Modes& modes, Bits a) {
  const Type from = modes.inputs[0];
  double value = real_of(a, from, modes.ftz && from == f32 && modes.result.kind != Type::half);
  if (std::isnan(value) && from == f64 && modes.result != f64 && !modes.sat) {
    return narrowed_nan(a, format_of(modes.result));
  }
  if (modes.own[rounds_to_whole] != 0) value = any_whole(modes.rounding, value);
  Modes of_result = modes;
  of_result.ftz = modes.ftz && modes.result == f32;
  return bits_of(value, of_result);
}

// Two floats become the upper and the lower element. Called once, as if for a result of plain bits.
Bits two_floats_to_pair(const Modes& modes, Bits upper, Bits lower) {
  Modes element = modes;
  element.result = {static_cast<Type::Kind>(modes.own[element_kind]),
                    static_cast<U8>(modes.own[element_bits])};
  return real_to_real(element, upper) << element.result.bits | real_to_real(element, lower);
}

// cvt.pack clamps two integers to a few bits each, and shifts them into a third from below.
Bits packed(const Modes& modes, Integer a, Integer b, Bits rest) {
  const unsigned bits = modes.own[packed_bits];
  const auto field = [&](Integer value) {
    return static_cast<Bits>(
        extended(clamped(value, bits, modes.own[packed_sign] != 0), bits, false));
  };
  return (rest << bits | field(a)) << bits | field(b);
}

void decode_pack(Decoder& d) {
  const int index = d.take_one_of({"u2", "s2", "u4", "s4", "u8", "s8", "u16", "s16"});
  require(index >= 0 && d.take("sat") && d.take_type() == s32);
  const U32 bits = 2U << index / 2;
  require(bits == 16 || d.take_type() == b32);
  emit<packed>(d, bits == 16 ? operands_of(d, {b32, s32, s32}) : operands_of(d, s32, 3),
               {.own = {bits, index % 2U}});
}

// ---- The common forms. Each function that picks a handler returns null for the others.

template <class To>
Handler from_integer(Type from) {
  const bool sign = from.is_signed();
  if (from.bits == 32) return sign ? fast<cast<To, S32>>() : fast<cast<To, U32>>();
  if (from.bits == 64) return sign ? fast<cast<To, S64>>() : fast<cast<To, U64>>();
  if (from.bits == 16) return sign ? plain<cast<To, S16>>() : plain<cast<To, U16>>();
  return sign ? plain<cast<To, S8>>() : plain<cast<To, U8>>();
}

Handler common_from_integer(Type to, Type from, const Modes& modes) {
  if (modes.sat || modes.rounding != Rounding::nearest_even) return nullptr;
  if (to == f32) return from_integer<float>(from);
  if (to == f64) return from_integer<double>(from);
  if (!to.is_integer()) return nullptr;
  // The sign matters only to a type that grows.
  if (from.bits >= to.bits) from.kind = Type::unsigned_integer;
  return to.bits == 64 ? from_integer<U64>(from) : from_integer<U32>(from);
}

using cpu::truncated;

template <class Real>
Handler truncation_for(Type to) {
  if (to.bits == 32) {
    return to.is_signed() ? fast<truncated<S32, Real>>() : fast<truncated<U32, Real>>();
  }
  return to.is_signed() ? plain<truncated<S64, Real>>() : plain<truncated<U64, Real>>();
}

template <Rounding rounding, class Real>
Real whole_or_nan(Real a) {
  if constexpr (std::is_same_v<Real, float>) {
    return canonical(whole<rounding>(a));
  } else {
    return std::isnan(a) ? quiet(a) : whole<rounding>(a);
  }
}

template <class Real>
Handler whole_for(Rounding rounding) {
  return std::array{fast<whole_or_nan<Rounding::nearest_even, Real>>(),
                    fast<whole_or_nan<Rounding::toward_zero, Real>>(),
                    fast<whole_or_nan<Rounding::down, Real>>(),
                    fast<whole_or_nan<Rounding::up, Real>>()}[static_cast<int>(rounding)];
}

// For .rni and its like, from a float or a double.
bool emit_common_whole(Decoder& d, Operands operands, const Modes& modes) {
  const Type to = operands[0].type, from = operands[1].type;
  if (from.kind != Type::real || !(to.is_integer() ? to.bits >= 32 : to == from && !modes.sat)) {
    return false;
  }
  if (modes.ftz && from == f32) operands[1] = flushed_input(d, operands[1]);
  Handler last = from == f64 ? whole_for<double>(modes.rounding) : whole_for<float>(modes.rounding);
  if (to.is_integer()) {
    if (modes.rounding != Rounding::toward_zero) {
      operands[1] = computed(d, last, from, {operands[1]});
    }
    last = from == f64 ? truncation_for<double>(to) : truncation_for<float>(to);
  }
  emit(d, last, operands);
  return true;
}

float half_to_float(U32 a) { return canonical(from_half(a)); }
U32 bfloat_to_float(U32 a) { return a << 16; }
float saturated_after_flush(float a) { return saturated(flushed(a)); }
double double_after_flush(float a) { return canonical(flushed(a)); }
float flushed_float(double a) {
  return unless_tiny(static_cast<float>(a), static_cast<float>(2 * a));
}

// cvt.rna is integer arithmetic on a GPU, which cuts a NaN short and may even make it infinite.
U32 tf32_away_from_zero(U32 a, Mode finite) {
  const auto is_finite = [](U32 bits) { return (bits & 0x7FFFFFFF) < 0x7F800000; };
  const U32 rounded = (is_finite(a) ? a + 0x1000 : a) & ~0x1FFFU;
  return finite.value != 0 && !is_finite(rounded) ? rounded - 0x2000 : rounded;
}

template <U32 (*narrow)(float)>
U32 narrowed_pair(float upper, float lower) {
  return narrow(upper) << 16 | narrow(lower);
}

template <U8 (*narrow)(double)>
U32 floats_to_bytes(float upper, float lower) {
  return narrow(upper) << 8 | narrow(lower);
}

template <float (*widen)(U8)>
U32 bytes_to_halves(U32 a) {
  return narrowed_pair<float_to_half>(widen(a >> 8), widen(a));
}

template <U32 (*narrow)(float)>
Handler narrowing_for(Type to) {
  return to.count == 2 ? fast<narrowed_pair<narrow>>() : fast<narrow>();
}

Handler common_between_reals(Type to, Type from, const Modes& modes) {
  if (modes.rounding == Rounding::nearest_away) return fast<tf32_away_from_zero>();
  if (to == f32 && !modes.ftz && !modes.sat) {
    // These only move bits, so a NaN stays as it is.
    if (from == f32) return fast<cast<U32, U32>>();
    if (from.kind == Type::bfloat) return fast<bfloat_to_float>();
  }
  if (modes.rounding != Rounding::nearest_even || modes.relu) return nullptr;
  if (from == f32 && to.kind == Type::e4m3) return plain<floats_to_bytes<to_e4m3>>();
  if (from == f32 && to.kind == Type::e5m2) return plain<floats_to_bytes<to_e5m2>>();
  if (to.kind == Type::half && from.kind == Type::e4m3) return plain<bytes_to_halves<from_e4m3>>();
  if (to.kind == Type::half && from.kind == Type::e5m2) return plain<bytes_to_halves<from_e5m2>>();
  if (modes.finite) return nullptr;
  if (modes.sat) {
    if (to != f32 || from != f32) return nullptr;
    return modes.ftz ? fast<saturated_after_flush>() : fast<saturated<float>>();
  }
  if (to == f64 && from == f32) {
    return modes.ftz ? plain<double_after_flush>() : fast<cast<double, float>>();
  }
  if (to == f32 && from == f64) {
    return modes.ftz ? plain<flushed_float>() : fast<cast<float, double>>();
  }
  if (modes.ftz) return nullptr;
  if (to == f32 && from.kind == Type::half) return fast<half_to_float>();

  if (from == f32 && to.kind == Type::half) return narrowing_for<float_to_half>(to);
  if (from == f32 && to.kind == Type::bfloat) return narrowing_for<float_to_bfloat>(to);
  return nullptr;
}

// A float holds every half, every bfloat and every integer that rounds to a finite half. So a stop
// there changes no result, and lets the vector loops do the work.
bool may_go_through_float(Type to, Type from, const Modes& modes) {
  if (modes.sat || to.count != 1 || from.count != 1) return false;
  if (from.is_integer()) {
    return modes.rounding == Rounding::nearest_even &&
           (to.kind == Type::half || (to.kind == Type::bfloat && from.bits <= 16));
  }
  return from.bits == 16 && to.is_integer();
}

void decode_cvt(Decoder& d) {
  if (d.take("pack")) return decode_pack(d);
  const Type to = d.take_type();
  Type from = d.take_type();
  require(to != pred && from != pred && to.width() <= 64 && from.width() <= 64);
  const int to_whole = d.take_one_of({"rni", "rzi", "rmi", "rpi"});
  Modes modes{.rounding = static_cast<Rounding>(std::max({to_whole, take_rounding(d), 0})),
              .ftz = d.take("ftz"),
              .sat = d.take("sat"),
              .relu = d.take("relu"),
              .finite = d.take("satfinite"),
              .own = {to_whole >= 0, to.bits, to.kind}};
  require(modes.rounding != Rounding::nearest_away ||
          (to.kind == Type::tensor_float && from == f32));
  const bool makes_pair = to.count == 2 && from == f32;
  require(makes_pair || to.count == from.count);
  // The 8-bit formats come in pairs only.
  require(to.is_integer() || to.bits != 8 || to.count == 2);
  Operands operands = makes_pair ? operands_of(d, {to, from, from}) : operands_of(d, {to, from});

  if (may_go_through_float(to, from, modes)) {
    const Handler widen =
        from.is_integer() ? from_integer<float>(from) : common_between_reals(f32, from, {});
    require(widen != nullptr);
    operands[1] = computed(d, widen, f32, {operands[1]});
    from = f32;
  }
  if (from.is_integer()) {
    if (const Handler common = common_from_integer(to, from, modes)) {
      return emit(d, common, operands);
    }
    if (to.is_integer()) return emit<integer_to_integer>(d, operands, modes);
    return emit<integer_to_real>(d, operands, modes);
  }
  if (to_whole >= 0) {
    if (emit_common_whole(d, operands, modes)) return;
  } else if (const Handler common = common_between_reals(to, from, modes)) {
    return emit(d, common, operands, modes.finite ? 1 : 0);
  }
  if (to.is_integer()) return emit<real_to_integer>(d, operands, modes);
  if (!makes_pair) return emit<real_to_real>(d, operands, modes);
  operands[0].type = {Type::untyped, static_cast<U8>(to.width())};
  emit<two_floats_to_pair>(d, operands, modes);
}

}  // namespace

void add_conversions(InstructionSet& set) { set["cvt"] = decode_cvt; }

}  // namespace gpuhost::emulator::ptx::arithmetic
