// atom and red.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include <vector>

#include "host/modules/emulator/ptx/instructions/data/asynchronous.hpp"
#include "host/modules/emulator/ptx/instructions/data/ordering.hpp"
#include "host/modules/emulator/runtime/lanes.hpp"
#include "host/modules/emulator/runtime/narrow_floats.hpp"

namespace gpuhost::emulator::ptx {
namespace {

enum class Atomic {
  add,
  min,
  max,
  bit_and,
  bit_or,
  bit_xor,
  increment,
  decrement,
  exchange,
  compare_and_swap
};

// These give the new value from the old one and the operands.

template <Atomic what, class T>
T integer_update(T old, T b, T c, bool /*is_shared*/) {
  // clang-format off
  switch (what) {
    case Atomic::add: return old + b;
    case Atomic::min: return std::min(old, b);
    case Atomic::max: return std::max(old, b);
    case Atomic::bit_and: return old & b;
    case Atomic::bit_or: return old | b;
    case Atomic::bit_xor: return old ^ b;
    case Atomic::increment: return old >= b ? 0 : old + 1;
    case Atomic::decrement: return old == 0 || old > b ? b : old - 1;
    case Atomic::exchange: return b;
    case Atomic::compare_and_swap: return old == b ? c : old;
  }
  // clang-format on
  return old;
}

// In global memory it flushes denormals to zero.
std::uint32_t add_floats(std::uint32_t old, std::uint32_t b, std::uint32_t, bool is_shared) {
  const auto flush = [&](std::uint32_t bits) {
    return !is_shared && (bits & 0x7F800000) == 0 ? bits & 0x80000000 : bits;
  };
  const float sum = std::bit_cast<float>(flush(old)) + std::bit_cast<float>(flush(b));
  return std::isnan(sum) ? 0x7FFFFFFF : flush(std::bit_cast<std::uint32_t>(sum));
}

// Global memory passes a NaN on as it is, the operand's first. Shared memory makes it a quiet one.
std::uint64_t add_doubles(std::uint64_t old, std::uint64_t b, std::uint64_t, bool is_shared) {
  const double sum = std::bit_cast<double>(old) + std::bit_cast<double>(b);
  if (!std::isnan(sum)) return std::bit_cast<std::uint64_t>(sum);
  for (const std::uint64_t bits : {is_shared ? old : b, is_shared ? b : old}) {
    if (std::isnan(std::bit_cast<double>(bits))) return is_shared ? bits | 1ULL << 51 : bits;
  }
  return 0xFFF8ULL << 48;
}

// T holds one or two of them.
template <Atomic what, bool is_bfloat, class T>
T update_halves(T old, T b, T, bool) {
  T result = 0;
  for (unsigned shift = 0; shift < 8 * sizeof(T); shift += 16) {
    const double x = is_bfloat ? from_bfloat(old >> shift) : from_half(old >> shift);
    const double y = is_bfloat ? from_bfloat(b >> shift) : from_half(b >> shift);
    const bool takes_y = std::isnan(x) || (x == y ? std::signbit(y) == (what == Atomic::min)
                                           : what == Atomic::min ? y < x
                                                                 : y > x);
    const double value = what == Atomic::add ? x + y : takes_y ? y : x;
    result |= static_cast<T>(is_bfloat ? to_bfloat(value) : to_half(value)) << shift;
  }
  return result;
}

// Lanes that follow each other at one address take effect as one step. That is an order which a GPU
// could have had, and spares the processor 31 locked instructions on a counter.
template <class T, T update(T, T, T, bool)>
const Op* apply_atomic(Warp& warp, const Op& op, Mask lanes) {
  const AccessMode mode = AccessMode::of(op);
  const Errand errand = mode.errand(warp, op, static_cast<Effect>(mode.rest));
  using Value = Stored<T>;
  const Each<Value>& b = warp.lanes<Value>(op[2]);
  const Each<Value>& c = warp.lanes<Value>(op[3]);
  Each<Value> found;
  for (Mask rest = lanes; rest != 0;) {
    const int first = resident(warp).shuffler().first_lane(rest);
    const std::uint64_t address = address_of(warp, op, mode.space, first);
    Mask run = Mask{1} << first;
    for (rest &= ~run; rest != 0 && !analysing(); rest &= rest - 1) {
      if (address_of(warp, op, mode.space, std::countr_zero(rest)) != address) break;
      run |= rest & -rest;
    }

    T* const place = reinterpret_cast<T*>(locate(errand, first, address));
    const bool is_shared = mode.space == StateSpace::shared || address >= shared_window;
    T old = __atomic_load_n(place, __ATOMIC_ACQUIRE);
    for (;;) {
      T value = old;
      for (Mask left = run; left != 0; left &= left - 1) {
        const int lane = std::countr_zero(left);
        found[lane] = value;
        value = update(value, b[lane], c[lane], is_shared);
      }
      if (is_shared) *place = value;  // one core runs the whole cluster
      if (is_shared || value == old ||
          __atomic_compare_exchange_n(place, &old, value, true, __ATOMIC_ACQ_REL,
                                      __ATOMIC_ACQUIRE)) {
        break;
      }
    }
  }
  for_each_bit(lanes, [&](int lane) { warp.lanes<Value>(op[1])[lane] = found[lane]; });
  return op.next();
}

// The slots are the address, and two halves each of the result, the new value and, for a swap, the
// expected one.
const Op* apply_128_bits(Warp& warp, const Op& op, Mask lanes) {
  const AccessMode mode = AccessMode::of(op);
  const Errand errand = mode.errand(warp, op, static_cast<Effect>(mode.rest));
  using Pair = std::array<std::uint64_t, 2>;
  for_each_bit(lanes, [&](int lane) {
    const auto half = [&](int slot) -> auto& { return warp.lanes<std::uint64_t>(op[slot])[lane]; };
    Pair& place =
        *reinterpret_cast<Pair*>(locate(errand, lane, address_of(warp, op, mode.space, lane)));
    const auto lock = lock_wide_accesses();
    const Pair old = place;
    if (errand.effect != Effect::swaps || old == Pair{half(5), half(6)}) place = {half(3), half(4)};
    half(1) = old[0];
    half(2) = old[1];
  });
  return op.next();
}

template <Atomic what, class T>
constexpr Handler on_integers = apply_atomic<T, integer_update<what, T>>;

template <Atomic what>
Handler integer_atomic(Type type) {
  if constexpr (what == Atomic::min || what == Atomic::max) {
    if (type.is_signed()) {
      return type.bits == 64 ? on_integers<what, std::int64_t> : on_integers<what, std::int32_t>;
    }
  }
  if (type.bits == 16 && what == Atomic::compare_and_swap) {
    return on_integers<Atomic::compare_and_swap, std::uint16_t>;
  }
  if (type.bits < 32 || type.count != 1) throw Missing{};
  return type.bits == 64 ? on_integers<what, std::uint64_t> : on_integers<what, std::uint32_t>;
}

template <Atomic what, class T>
Handler on_halves(Type type) {
  return type.kind == Type::bfloat ? apply_atomic<T, update_halves<what, true, T>>
                                   : apply_atomic<T, update_halves<what, false, T>>;
}

template <Atomic what>
Handler arithmetic_atomic(Type type) {
  if (type.is_integer()) return integer_atomic<what>(type);
  if (type.bits == 16) {
    return type.count == 2 ? on_halves<what, std::uint32_t>(type)
                           : on_halves<what, std::uint16_t>(type);
  }
  if (what != Atomic::add || type.kind != Type::real) throw Missing{};
  return type == f64 ? apply_atomic<std::uint64_t, add_doubles>
                     : apply_atomic<std::uint32_t, add_floats>;
}

Handler atomic_handler(Atomic what, Type type) {
  // clang-format off
  switch (what) {
    case Atomic::add: return arithmetic_atomic<Atomic::add>(type);
    case Atomic::min: return arithmetic_atomic<Atomic::min>(type);
    case Atomic::max: return arithmetic_atomic<Atomic::max>(type);
    case Atomic::bit_and: return integer_atomic<Atomic::bit_and>(type);
    case Atomic::bit_or: return integer_atomic<Atomic::bit_or>(type);
    case Atomic::bit_xor: return integer_atomic<Atomic::bit_xor>(type);
    case Atomic::increment: return integer_atomic<Atomic::increment>(type);
    case Atomic::decrement: return integer_atomic<Atomic::decrement>(type);
    case Atomic::exchange: return integer_atomic<Atomic::exchange>(type);
    case Atomic::compare_and_swap: return integer_atomic<Atomic::compare_and_swap>(type);
  }
  // clang-format on
  throw Missing{};
}

void decode_atomic(Decoder& d) {
  const std::size_t first = d.opcode() == "atom" ? 1 : 0;  // red has no result
  const bool is_asynchronous = d.take("async");
  const Semantics semantics = take_semantics(d);
  const StateSpace space = d.take_space();
  const auto what = static_cast<Atomic>(
      d.take_one_of({"add", "min", "max", "and", "or", "xor", "inc", "dec", "exch", "cas"}));
  d.take("noftz");
  take_cache_hints(d);
  const unsigned count = take_vector_size(d);
  const Type type = d.take_type();
  const Effect effect = what == Atomic::compare_and_swap             ? Effect::swaps
                        : what == Atomic::exchange                   ? Effect::overwrites
                        : what == Atomic::min || what == Atomic::max ? Effect::keeps_extreme
                                                                     : Effect::usual;
  const Purpose purpose = first == 1 ? d.purpose_of(d.operand(0)) : Purpose::none;
  const AccessKind kind = semantics.in_block ? AccessKind::block_atomic : AccessKind::atomic_write;
  const AccessMode mode{space, kind, 1, type.bytes(), 0, static_cast<unsigned>(effect), purpose};
  const Operand& address = d.operand(first);
  const Operand& last = d.operand(first + (what == Atomic::compare_and_swap ? 2 : 1));
  const auto results = first == 1 ? d.elements(d.operand(0)) : std::vector<Operand>(count);

  semantics.emit_before(d, space);
  if (type.bits == 128) {
    if (what != Atomic::compare_and_swap && what != Atomic::exchange) throw Missing{};
    name_address(d, address, space).write_vector(d.operand(0), b64, 2).read_vector(last, b64, 2);
    d.read_vector(d.operand(first + 1), b64, 2).emit(apply_128_bits, mode.bits());
  } else {
    const std::vector<Operand> values = d.elements(d.operand(first + 1));
    if (values.size() != count || results.size() != count) throw Missing{};
    for (unsigned i = 0; i < count; ++i) {  // a vector is atomic only element by element
      name_address(d, moved_by(address, i * type.bytes()), space).write(results[i], type);
      d.read(values[i], type).read(count == 1 ? last : values[i], type);
      d.accesses(space, type.bytes());
      d.emit(atomic_handler(what, type), mode.bits());
    }
  }
  if (purpose != Purpose::none) emit_poll(d, space, address, results[0]);
  semantics.emit_after(d);
  if (is_asynchronous) emit_completion(d, d.operand(2), space, type.bytes());
}

}  // namespace

void add_atomics(InstructionSet& set) {
  set.insert({{"atom", decode_atomic}, {"red", decode_atomic}});
}

}  // namespace gpuhost::emulator::ptx
