// Runs the rarer instructions a lane at a time. One handler serves them all, and one function
// serves all the types and modifiers of an instruction:
//
//   Integer distance_plus(const Modes&, Integer a, Integer b, Integer c) { ... }
//   emit<distance_plus>(d, operands);
//
// A parameter is an Integer (extended as its operand's type says), a double (from any
// floating-point type) or Bits (as they are). The result is likewise fitted to its type, as the
// Modes ask. For a type such as .f16x2, the function is called for each element.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "host/modules/emulator/ptx/instructions/arithmetic/operands.hpp"
#include "host/modules/emulator/runtime/narrow_floats.hpp"

namespace gpuhost::emulator::ptx::arithmetic {

using Bits = U64;
using Integer = __int128;  // so that no sum or signed product overflows

inline constexpr std::size_t most_inputs = 4;

struct Modes {
  Rounding rounding = Rounding::nearest_even;
  bool ftz = false;     // denormal inputs and results become zero
  bool sat = false;     // an integer is clamped to its type's range, and a real number to [0, 1]
  bool relu = false;    // a negative result becomes zero
  bool finite = false;  // what is too large becomes the largest number instead of infinity
  std::array<U32, 6> own{};  // for the function to interpret

  // `emit` fills these in.
  Type result;
  std::array<Type, most_inputs> inputs{};

  bool operator==(const Modes&) const = default;
};

// The low `bits` bits of a value, as a number with or without a sign.
inline Integer extended(Integer value, unsigned bits, bool is_signed) {
  const Integer range = Integer{1} << bits;
  const Integer low = value & (range - 1);
  return is_signed && 2 * low >= range ? low - range : low;
}

Integer clamped(Integer value, unsigned bits, bool is_signed);

FloatFormat format_of(Type type);  // of one element, of at most 32 bits

double real_of(Bits bits, Type type, bool ftz);
Bits bits_of(double value, const Modes& modes);
Bits bits_of(Integer value, const Modes& modes);
inline Bits bits_of(Bits value, const Modes&) { return value; }

using InputBits = std::array<Bits, most_inputs>;
using Scalar = Bits (*)(const Modes&, const InputBits&);

void emit_scalar(Decoder& d, Scalar function, const Operands& operands, Modes modes);

template <class T>
T parameter_of(Bits bits, Type type, const Modes& modes) {
  if constexpr (std::is_same_v<T, double>) return real_of(bits, type, modes.ftz);
  if constexpr (std::is_same_v<T, Integer>) return extended(bits, type.bits, type.is_signed());
  return bits;
}

template <auto function, class Signature = decltype(function)>
struct OnBits;

template <auto function, class Result, class... Parameters>
struct OnBits<function, Result (*)(const Modes&, Parameters...)> {
  template <std::size_t... i>
  static Result call_with(const Modes& modes, const InputBits& bits, std::index_sequence<i...>) {
    return function(modes, parameter_of<Parameters>(bits[i], modes.inputs[i], modes)...);
  }

  static Bits call(const Modes& modes, const InputBits& bits) {
    return bits_of(call_with(modes, bits, std::index_sequence_for<Parameters...>{}), modes);
  }
};

// An input that the statement lacks is zero.
template <auto function>
void emit(Decoder& d, const Operands& operands, const Modes& modes = {}) {
  emit_scalar(d, OnBits<function>::call, operands, modes);
}

}  // namespace gpuhost::emulator::ptx::arithmetic
