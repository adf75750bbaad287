// Logic, shifts and the permutation of bytes.
#include "host/modules/emulator/ptx/instructions/arithmetic/logic.hpp"

#include <array>
#include <functional>
#include <type_traits>

#include "host/modules/emulator/ptx/instructions/arithmetic/arithmetic.hpp"
#include "host/modules/emulator/ptx/instructions/arithmetic/lanewise.hpp"

namespace gpuhost::emulator::ptx::arithmetic {
namespace {

template <class Operator, class T>
T bitwise(T a, T b) {
  return Operator{}(a, b);
}

template <class Operator>
const Op* on_predicates(Warp& warp, const Op& op, Mask lanes) {
  const Mask result = Operator{}(warp.predicate(op[1]) ^ op.mode, warp.predicate(op[2]));
  warp.write_predicate(op[0], result, lanes);
  return op.next();
}

template <class Operator>
Handler bitwise_for(Type type) {
  if (type == pred) return on_predicates<Operator>;
  return type.width() == 64 ? fast<bitwise<Operator, U64>>() : fast<bitwise<Operator, U32>>();
}

Type take_logic_type(Decoder& d) {
  const Type type = d.take_type();
  require(type == pred || (type.is_integer() && type.bits >= 16 && type.width() <= 64));
  return type;
}

template <class Operator>
void decode_bitwise(Decoder& d) {
  const Type type = take_logic_type(d);
  emit(d, bitwise_for<Operator>(type), operands_of(d, type, 2));
}

void decode_not(Decoder& d) {
  const Type type = take_logic_type(d);
  Operands operands = operands_of(d, type, 1);
  if (type == pred) return emit(d, copy_predicate, operands, all_lanes);
  operands.push_back(number(~U64{0}, type));
  emit(d, bitwise_for<std::bit_xor<>>(type), operands);
}

template <class T>
Stored<T> logical_not(T a) {
  return a == 0 ? 1 : 0;
}

void decode_cnot(Decoder& d) {
  const Type type = take_logic_type(d);
  require(type != pred);
  const Handler narrow = type.width() == 32 ? plain<logical_not<U32>>() : plain<logical_not<U16>>();
  emit(d, type.bits == 64 ? plain<logical_not<U64>>() : narrow, operands_of(d, type, 1));
}

// Each bit of a, b and c together picks one of the table's eight.
U32 looked_up(U32 a, U32 b, U32 c, Mode table) {
  const auto pick = [](U32 which, U32 one, U32 zero) { return zero ^ (which & (one ^ zero)); };
  const auto by_c = [&](int row) {
    return pick(c, -(table.value >> (row + 1) & 1), -(table.value >> row & 1));
  };
  return pick(a, pick(b, by_c(6), by_c(4)), pick(b, by_c(2), by_c(0)));
}

void decode_lop3(Decoder& d) {
  require(d.take_type() == b32 && d.operand(4).kind == Operand::integer);
  const U32 table = d.operand(4).number;
  const Operands inputs{{d.operand(1), b32}, {d.operand(2), b32}, {d.operand(3), b32}};
  const Operand& result = d.operand(0);
  const Handler combine = take_combiner(d);
  if (combine == nullptr) {
    return emit(d, fast<looked_up>(), {{result, b32}, inputs[0], inputs[1], inputs[2]}, table);
  }

  // In lop3.or d|p, the predicate also tells whether d is not zero.
  require(result.kind == Operand::pair && result.parts.size() == 2);
  const Typed value = computed(d, fast<looked_up>(), b32, inputs, table);
  const Typed is_zero = computed(d, fast<equal<U32>>(), pred, {value, number(0, b32)});
  emit(d, fast<cast<U32, U32>>(), {{result.parts[0], b32}, value});
  emit(d, combine, {{result.parts[1], pred}, is_zero, {d.operand(5), pred}}, all_lanes);
}

// ---- Shifts. Unlike the processor's, they go on past the width of their type.

template <class T>
T shifted_left(T a, U32 count) {
  constexpr T width = 8 * sizeof(T);
  return T{count} < width ? a << (count % width) : 0;
}

template <class T>
Stored<T> shifted_right(T a, U32 count) {
  constexpr U32 last = 8 * sizeof(T) - 1;
  const T shifted = a >> (count < last ? count : last);
  return std::is_signed_v<T> || count <= last ? shifted : 0;
}

// Most counts are written as numbers, and even SSE2 can shift all lanes by the same one.
template <class T>
T left_by_mode(T a, Mode count) {
  return a << count.value;
}

template <class T>
Stored<T> right_by_mode(T a, Mode count) {
  return a >> count.value;
}

template <class T>
Handler left_shift_for(bool by_mode) {
  return by_mode ? fast<left_by_mode<T>>() : fast<shifted_left<T>>();
}

template <class T>
Handler right_shift_for(bool by_mode) {
  if constexpr (sizeof(T) == 2) {
    return by_mode ? plain<right_by_mode<T>>() : plain<shifted_right<T>>();
  } else {
    return by_mode ? fast<right_by_mode<T>>() : fast<shifted_right<T>>();
  }
}

void decode_shift(Decoder& d) {
  const Type type = take_logic_type(d);
  require(type != pred);
  auto shift = type.is_signed() ? right_shift_for<S32> : right_shift_for<U32>;
  if (type.bits == 16) shift = type.is_signed() ? right_shift_for<S16> : right_shift_for<U16>;
  if (type.bits == 64) shift = type.is_signed() ? right_shift_for<S64> : right_shift_for<U64>;
  if (d.opcode() == "shl") shift = type.bits == 64 ? left_shift_for<U64> : left_shift_for<U32>;

  const Operands operands = operands_of(d, {type, type, u32});
  const Operand& count = d.operand(2);
  if (count.kind == Operand::integer && count.number < type.bits) {
    return emit(d, shift(true), {operands[0], operands[1]}, count.number);
  }
  emit(d, shift(false), operands);
}

// The 32 bits of the pair that a shift leaves at its top or bottom. The mode masks the count.
template <bool left>
U32 funnel_shifted(U32 low, U32 high, U32 count, Mode mask) {
  const U32 by = (count & mask.value) < 32 ? count & mask.value : 32;
  const U32 right = left ? 32 - by : by;
  return shifted_right(low, right) | shifted_left(high, 32 - right);
}

void decode_funnel_shift(Decoder& d) {
  const int direction = d.take_one_of({"l", "r"});
  const int limit = d.take_one_of({"wrap", "clamp"});
  require(direction >= 0 && limit >= 0 && d.take_type() == b32);
  emit(d, direction == 0 ? fast<funnel_shifted<true>>() : fast<funnel_shifted<false>>(),
       operands_of(d, b32, 3), limit == 0 ? 31 : ~0U);
}

// ---- prmt

// Each hexadecimal digit of `selectors` picks one of eight bytes, or with 8 added, its sign.
U32 permuted(U32 low, U32 high, U32 selectors) {
  U32 result = 0;
  for (int i = 0; i < 4; ++i) {
    const U32 digit = selectors >> 4 * i;
    const auto top = static_cast<S32>(((digit & 4) != 0 ? high : low) << (~digit & 3) * 8);
    result |= static_cast<U32>(((digit & 8) != 0 ? top >> 31 : top >> 24) & 0xFF) << 8 * i;
  }
  return result;
}

U32 selectors_of_pattern(U32 c, Mode pattern) {
  static constexpr std::array<std::array<U32, 4>, 6> selectors{{
      {0x3210, 0x4321, 0x5432, 0x6543},  // f4e
      {0x5670, 0x6701, 0x7012, 0x0123},  // b4e
      {0x0000, 0x1111, 0x2222, 0x3333},  // rc8
      {0x3210, 0x3211, 0x3222, 0x3333},  // ecl
      {0x0000, 0x1110, 0x2210, 0x3210},  // ecr
      {0x1010, 0x3232, 0x1010, 0x3232},  // rc16
  }};
  return selectors[pattern.value][c % 4];
}

void decode_prmt(Decoder& d) {
  require(d.take_type() == b32);
  Operands operands = operands_of(d, b32, 3);
  const int pattern = d.take_one_of({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"});
  if (pattern >= 0) {
    operands[3] = computed(d, plain<selectors_of_pattern>(), b32, {operands[3]}, pattern);
  }
  emit(d, fast<permuted>(), operands);
}

}  // namespace

Handler take_combiner(Decoder& d) {
  constexpr Handler combiners[] = {nullptr, on_predicates<std::bit_and<>>,
                                   on_predicates<std::bit_or<>>, on_predicates<std::bit_xor<>>};
  return combiners[1 + d.take_one_of({"and", "or", "xor"})];
}

void add_logic(InstructionSet& set) {
  set["and"] = decode_bitwise<std::bit_and<>>;
  set["or"] = decode_bitwise<std::bit_or<>>;
  set["xor"] = decode_bitwise<std::bit_xor<>>;
  set["not"] = decode_not;
  set["cnot"] = decode_cnot;
  set["lop3"] = decode_lop3;
  set["shl"] = set["shr"] = decode_shift;
  set["shf"] = decode_funnel_shift;
  set["prmt"] = decode_prmt;
}

}  // namespace gpuhost::emulator::ptx::arithmetic
