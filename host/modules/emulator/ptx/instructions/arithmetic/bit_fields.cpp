// Instructions that count, find, extract and insert bits.
#include <gpuhost_cpu/intrinsic_rules.hpp>

#include <algorithm>
#include <bit>
#include <type_traits>

#include "host/modules/emulator/ptx/instructions/arithmetic/arithmetic.hpp"
#include "host/modules/emulator/ptx/instructions/arithmetic/lanewise.hpp"
#include "host/modules/emulator/ptx/instructions/arithmetic/scalar.hpp"

namespace gpuhost::emulator::ptx::arithmetic {
namespace {

constexpr U32 no_position = ~0U;

Type take_word_type(Decoder& d) {
  const Type type = d.take_type();
  require(type.is_integer() && (type.bits == 32 || type.bits == 64));
  return type;
}

template <class T>
U32 set_bits(T a) {
  return std::popcount(a);
}

void decode_popc(Decoder& d) {
  const Type type = take_word_type(d);
  emit(d, type.bits == 64 ? fast<set_bits<U64>>() : fast<set_bits<U32>>(),
       operands_of(d, {u32, type}));
}

template <class T>
U32 leading_zeros(T a) {
  return std::countl_zero(a);
}

void decode_clz(Decoder& d) {
  const Type type = take_word_type(d);
  emit(d, type.bits == 64 ? plain<leading_zeros<U64>>() : fast<leading_zeros<U32>>(),
       operands_of(d, {u32, type}));
}

void decode_brev(Decoder& d) {
  const Type type = take_word_type(d);
  emit(d, type.bits == 64 ? plain<cpu::reversed<U64>>() : fast<cpu::reversed<U32>>(),
       operands_of(d, type, 1));
}

// The highest bit that differs from the sign, or with .shiftamt, how far it is from the top.
template <class T>
U32 highest_bit(T a, Mode from_top) {
  const auto bits = static_cast<std::make_unsigned_t<T>>(a < 0 ? ~a : a);
  if (bits == 0) return no_position;
  return from_top.value != 0 ? std::countl_zero(bits) : std::bit_width(bits) - 1;
}

void decode_bfind(Decoder& d) {
  const Type type = take_word_type(d);
  const Handler narrow = type.is_signed() ? plain<highest_bit<S32>>() : plain<highest_bit<U32>>();
  const Handler wide = type.is_signed() ? plain<highest_bit<S64>>() : plain<highest_bit<U64>>();
  emit(d, type.bits == 64 ? wide : narrow, operands_of(d, {u32, type}), d.take("shiftamt"));
}

Integer nth_set_bit(const Modes&, Integer mask, Integer base, Integer n) {
  return cpu::nth_set_bit(static_cast<U32>(mask), static_cast<U32>(base), static_cast<S32>(n));
}

void decode_fns(Decoder& d) {
  require(d.take_type() == b32);
  emit<nth_set_bit>(d, operands_of(d, {b32, b32, u32, s32}));
}

template <class T>
T low_ones(U32 count) {
  return count < 8 * sizeof(T) ? (T{1} << count % (8 * sizeof(T))) - 1 : ~T{0};
}

template <class T>
T extracted(T a, U32 position, U32 length) {
  using Unsigned = std::make_unsigned_t<T>;
  constexpr U32 last = 8 * sizeof(T) - 1;
  position &= 0xFF;
  length &= 0xFF;
  const Unsigned field = low_ones<Unsigned>(length);
  const T shifted = a >> (position < last ? position : last);
  if constexpr (std::is_signed_v<T>) {
    const bool negative = (shifted & (field ^ field >> 1)) != 0;
    return negative ? shifted | ~field : shifted & field;
  } else {
    return position <= last ? shifted & field : 0;
  }
}

void decode_bfe(Decoder& d) {
  const Type type = take_word_type(d);
  const Handler narrow = type.is_signed() ? fast<extracted<S32>>() : fast<extracted<U32>>();
  const Handler wide = type.is_signed() ? plain<extracted<S64>>() : plain<extracted<U64>>();
  emit(d, type.bits == 64 ? wide : narrow, operands_of(d, {type, type, u32, u32}));
}

template <class T>
T inserted(T a, T into, U32 position, U32 length) {
  constexpr U32 width = 8 * sizeof(T);
  position &= 0xFF;
  const T field = position < width ? low_ones<T>(length & 0xFF) << position % width : 0;
  return (into & ~field) | (a << position % width & field);
}

void decode_bfi(Decoder& d) {
  const Type type = take_word_type(d);
  emit(d, type.bits == 64 ? plain<inserted<U64>>() : fast<inserted<U32>>(),
       operands_of(d, {type, type, type, u32, u32}));
}

Modes take_wrap_or_clamp(Decoder& d) {
  const int limit = d.take_one_of({"wrap", "clamp"});
  require(limit >= 0);
  return {.own = {static_cast<U32>(limit)}};
}

unsigned limited(const Modes& modes, Integer count) {
  const bool wraps = modes.own[0] == 0;
  return wraps ? count % 32 : std::min<Integer>(count, 32);
}

Integer low_bits_extended(const Modes& modes, Integer a, Integer count) {
  return extended(a, limited(modes, count), modes.result.is_signed());
}

void decode_szext(Decoder& d) {
  const Type type = take_word_type(d);
  emit<low_bits_extended>(d, operands_of(d, {type, type, u32}), take_wrap_or_clamp(d));
}

Bits bit_mask(const Modes& modes, Integer position, Integer length) {
  return low_ones<Bits>(limited(modes, length)) << limited(modes, position);
}

void decode_bmsk(Decoder& d) {
  require(d.take_type() == b32);
  emit<bit_mask>(d, operands_of(d, b32, 2), take_wrap_or_clamp(d));
}

}  // namespace

void add_bit_fields(InstructionSet& set) {
  set["popc"] = decode_popc;
  set["clz"] = decode_clz;
  set["brev"] = decode_brev;
  set["bfind"] = decode_bfind;
  set["fns"] = decode_fns;
  set["bfe"] = decode_bfe;
  set["bfi"] = decode_bfi;
  set["szext"] = decode_szext;
  set["bmsk"] = decode_bmsk;
}

}  // namespace gpuhost::emulator::ptx::arithmetic
