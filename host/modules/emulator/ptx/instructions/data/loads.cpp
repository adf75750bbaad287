// ld and st.
//
// The fast handlers check all lanes' addresses at once, and move adjacent values as one block. At
// anything unusual, such as a bad address, they pass the op on to one that goes lane by lane.
//
// Start at decode_load, near the end. Transfer::handler picks the handler, whose op[0] is the
// address and whose further slots are the values. Other code watches the access: under analyses an
// op of its own goes first (announce_transfer; not for local memory), and for a counted warp
// run_path calls count_access (machine/counting.hpp).
#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "host/modules/emulator/ptx/instructions/data/asynchronous.hpp"
#include "host/modules/emulator/ptx/instructions/data/ordering.hpp"
#include "host/modules/emulator/ptx/machine/events.hpp"
#include "host/modules/emulator/ptx/machine/vectorised.hpp"
#include "host/modules/emulator/runtime/lanes.hpp"

namespace gpuhost::emulator::ptx {
namespace {

[[gnu::noinline]] const Op* load_lane_by_lane(Warp& warp, const Op& op, Mask lanes) {
  const AccessMode mode = AccessMode::of(op);
  Errand errand = mode.errand(warp, op);
  errand.is_announced = true;
  const unsigned unused_bits = 64 - 8 * mode.element_bytes;
  for (; lanes != 0; lanes &= lanes - 1) {
    const int lane = std::countr_zero(lanes);
    alignas(16) std::byte bytes[64 + 8]{};
    load_one(errand, lane, address_of(warp, op, mode.space, lane), bytes);
    for (unsigned i = 0; i < mode.count; ++i) {
      std::uint64_t value = 0;
      std::memcpy(&value, bytes + i * mode.element_bytes, 8);
      value <<= unused_bits;
      value =
          mode.is_signed ? static_cast<std::int64_t>(value) >> unused_bits : value >> unused_bits;
      if (mode.element_bytes == 8) {
        warp.lanes<std::uint64_t>(op[1 + i])[lane] = value;
      } else {
        warp.lanes<std::uint32_t>(op[1 + i])[lane] = value;
      }
    }
  }
  return op.next();
}

struct ValuesInSlots final : StoredValues {
  ValuesInSlots(const Warp& its_warp, const Op& its_op) : warp(its_warp), op(its_op) {}

  void copy(int lane, void* to) const override {
    const AccessMode mode = AccessMode::of(op);
    for (unsigned i = 0; i < mode.count; ++i) {
      const std::uint64_t value = mode.element_bytes == 8
                                      ? warp.lanes<std::uint64_t>(op[1 + i])[lane]
                                      : warp.lanes<std::uint32_t>(op[1 + i])[lane];
      std::memcpy(static_cast<char*>(to) + i * mode.element_bytes, &value, mode.element_bytes);
    }
  }

  const Warp& warp;
  const Op& op;
};

// Under analyses this goes before each load and store, with the same slots.
const Op* announce_transfer(Warp& warp, const Op& op, Mask lanes) {
  const AccessMode mode = AccessMode::of(op);
  alignas(64) Addresses addresses;
  for (int lane = 0; lane < warp_size; ++lane) {
    addresses[lane] = address_of(warp, op, mode.space, lane);
  }
  const ValuesInSlots stored(warp, op);
  const bool stores = is_store(mode.kind);
  announce_access(mode.errand(warp, op, stores ? Effect::overwrites : Effect::usual), addresses,
                  lanes, stores ? &stored : nullptr);
  return op.next();
}

[[gnu::noinline]] const Op* store_lane_by_lane(Warp& warp, const Op& op, Mask lanes) {
  const ValuesInSlots stored(warp, op);
  const AccessMode mode = AccessMode::of(op);
  Errand errand = mode.errand(warp, op);
  errand.is_announced = true;
  for (; lanes != 0; lanes &= lanes - 1) {
    const int lane = std::countr_zero(lanes);
    alignas(16) std::byte bytes[64];
    stored.copy(lane, bytes);
    store_one(errand, lane, address_of(warp, op, mode.space, lane), bytes);
  }
  return op.next();
}

// Where the lanes' accesses go.
template <class Address>
struct Spread {
  enum Pattern { unusual, one_place, adjacent, scattered };

  Pattern pattern;
  std::byte* start;  // the memory that they may use
  Address first;     // the offset of the first active lane, or of lane 0 if they are adjacent
  alignas(64) Each<Address> offsets;  // if scattered; inactive lanes have `first`
};

template <class Address>
void examine(Warp& executing, const Op& op, Mask lanes, unsigned bytes, Spread<Address>& spread) {
  const ResidentWarp& warp = resident(executing);
  const Each<Address>& bases = warp.lanes<Address>(op[0]);
  const int leader = std::countr_zero(lanes);
  Address shift = op.offset;
  Address size = 0;
  if constexpr (sizeof(Address) == 4) {
    spread.start = warp.block->shared.data();
    size = warp.block->shared.size();
  } else {
    const Range range = range_for(warp, op, bases[leader] + shift);
    spread.start = storage_of(reinterpret_cast<std::byte*>(range.first));
    size = range.end - range.first;
    shift -= range.first;
  }
  const Address first = bases[leader] + shift;
  const auto misalignment = static_cast<Address>(reinterpret_cast<std::uintptr_t>(spread.start));
  spread.pattern = Spread<Address>::unusual;
  if (size < bytes || first > size - bytes || ((first + misalignment) & (bytes - 1)) != 0) return;

  const Address origin = first - leader * bytes;
  Address from_one_place = 0;
  Address from_adjacent = 0;
  for (int lane = 0; lane < warp_size; ++lane) {
    const Address is_active = -Address{(lanes & Warp::lane_bits[lane]) != 0};
    const Address offset = bases[lane] + shift;
    from_one_place |= (offset ^ first) & is_active;
    from_adjacent |= (offset ^ (origin + static_cast<Address>(lane * bytes))) & is_active;
  }
  spread.first = first;
  if (from_one_place == 0) {
    spread.pattern = Spread<Address>::one_place;
  } else if (from_adjacent == 0 && origin <= first && size - origin >= warp_size * bytes) {
    spread.pattern = Spread<Address>::adjacent;
    spread.first = origin;
  } else if ((from_one_place & (bytes - 1)) == 0) {
    Address outside = 0;
    for (int lane = 0; lane < warp_size; ++lane) {
      const Address offset = (lanes & Warp::lane_bits[lane]) != 0 ? bases[lane] + shift : first;
      spread.offsets[lane] = offset;
      outside |= offset | (size - bytes - offset);  // whose top bit shows either overflow
    }
    if (outside >> (8 * sizeof(Address) - 1) == 0) spread.pattern = Spread<Address>::scattered;
  }
}

// `count` is the number of a vector's elements, or 0 if only Op::mode knows.
template <class T, unsigned count, class Address>
const Op* load(Warp& warp, const Op& op, Mask lanes) {
  const unsigned elements = count != 0 ? count : AccessMode::of(op).count;
  Spread<Address> spread;
  examine(warp, op, lanes, elements * sizeof(T), spread);
  if (spread.pattern == spread.unusual) return load_lane_by_lane(warp, op, lanes);
  for (unsigned i = 0; i < elements; ++i) {
    const std::byte* const start = spread.start + i * sizeof(T);
    const T* const first = reinterpret_cast<const T*>(start + spread.first);
    alignas(64) Each<Stored<T>> values;
    // NOLINTBEGIN(bugprone-signed-char-misuse): a signed load extends the sign
    if (spread.pattern == spread.one_place) {
      values.fill(*first);
    } else if (spread.pattern == spread.adjacent) {
      for (int lane = 0; lane < warp_size; ++lane) {
        values[lane] = first[lane * std::size_t{elements}];
      }
    } else {
#pragma GCC unroll 32
      for (int lane = 0; lane < warp_size; ++lane) {
        values[lane] = *reinterpret_cast<const T*>(start + spread.offsets[lane]);
      }
    }
    // NOLINTEND(bugprone-signed-char-misuse)
    warp.write(op[1 + i], values, lanes);
  }
  return op.next();
}

template <class T, unsigned count, class Address>
const Op* store(Warp& warp, const Op& op, Mask lanes) {
  const unsigned elements = count != 0 ? count : AccessMode::of(op).count;
  Spread<Address> spread;
  examine(warp, op, lanes, elements * sizeof(T), spread);
  if (spread.pattern == spread.unusual) return store_lane_by_lane(warp, op, lanes);
  for (unsigned i = 0; i < elements; ++i) {
    std::byte* const start = spread.start + i * sizeof(T);
    T* const first = reinterpret_cast<T*>(start + spread.first);
    const Stored<T>* __restrict const values = warp.lanes<Stored<T>>(op[1 + i]).data();
    if (spread.pattern == spread.one_place) {
      *first = values[std::countr_zero(lanes)];
    } else if (spread.pattern == spread.adjacent) {
      for_each_bit(lanes, [&](int lane) { first[lane * std::size_t{elements}] = values[lane]; });
    } else {
      for_each_bit(lanes, [&](int lane) {
        *reinterpret_cast<T*>(start + spread.offsets[lane]) = values[lane];
      });
    }
  }
  return op.next();
}

// For words of local memory. Lanes mostly use the same variable, and then move one row.
template <bool stores>
const Op* move_local_words(Warp& executing, const Op& op, Mask lanes) {
  ResidentWarp& warp = resident(executing);
  const unsigned count = AccessMode::of(op).count;
  alignas(64) Each<std::uint32_t> rows = warp.lanes<std::uint32_t>(op[0]);
  const std::uint32_t first = rows[std::countr_zero(lanes)] + op.offset;
  std::uint32_t differences = 0;
  std::uint32_t highest = 0;
  for (int lane = 0; lane < warp_size; ++lane) {
    const std::uint32_t address =
        (lanes & Warp::lane_bits[lane]) != 0 ? rows[lane] + op.offset : first;
    differences |= address ^ first;
    highest = std::max(highest, address);
    rows[lane] = address / 4;
  }
  if (((differences | first) & (4 * count - 1)) != 0 ||
      std::size_t{highest} + 4 * count > warp.frame->local_end()) {
    return (stores ? store_lane_by_lane : load_lane_by_lane)(warp, op, lanes);
  }
  for (unsigned i = 0; i < count; ++i) {
    auto* const memory = reinterpret_cast<Each<std::uint32_t>*>(warp.local.data()) + i;
    Each<std::uint32_t>& values = warp.lanes<std::uint32_t>(op[1 + i]);
    if (differences == 0 && lanes == all_lanes) {
      (stores ? memory[first / 4] : values) = stores ? values : memory[first / 4];
      continue;
    }
    for_each_bit(lanes, [&](int lane) {
      std::uint32_t& word = memory[rows[lane]][lane];
      (stores ? word : values[lane]) = stores ? values[lane] : word;
    });
  }
  return op.next();
}

template <class Address>
Handler fast_load(Type type, unsigned count) {
  if (type.bits == 64) {
    return count == 1 ? vectorised<load<std::uint64_t, 1, Address>>()
                      : vectorised<load<std::uint64_t, 0, Address>>();
  }
  if (type.width() == 32) {
    return count == 1   ? vectorised<load<std::uint32_t, 1, Address>>()
           : count == 4 ? vectorised<load<std::uint32_t, 4, Address>>()
                        : vectorised<load<std::uint32_t, 0, Address>>();
  }
  if (type.is_signed()) {
    return type.bits == 16 ? load<std::int16_t, 0, Address> : load<std::int8_t, 0, Address>;
  }
  return type.bits == 16 ? vectorised<load<std::uint16_t, 0, Address>>()
                         : vectorised<load<std::uint8_t, 0, Address>>();
}

template <class Address>
Handler fast_store(Type type, unsigned count) {
  if (type.bits == 64) return vectorised<store<std::uint64_t, 0, Address>>();
  if (type.width() == 32) {
    return count == 1 ? vectorised<store<std::uint32_t, 1, Address>>()
                      : vectorised<store<std::uint32_t, 0, Address>>();
  }
  return type.bits == 16 ? vectorised<store<std::uint16_t, 0, Address>>()
                         : vectorised<store<std::uint8_t, 0, Address>>();
}

// What ld and st have to decode alike.
struct Transfer {
  Transfer(Decoder& d, const Operand& its_address, const Operand& data, bool stores)
      : address(its_address), semantics(take_semantics(d)), space(d.take_space()) {
    const bool is_read_only = d.take("nc") || d.opcode() == "ldu";
    // What goes past the multiprocessor's cache is as good as volatile.
    semantics.is_volatile |= d.take_one_of({"cg", "cv"}) >= 0 && !is_read_only;
    take_cache_hints(d);
    const unsigned count = take_vector_size(d);
    type = d.take_type();
    elements = d.elements(data);
    if (type.bits == 128) type = b64;
    if (elements.size() != count && (type != b64 || elements.size() != 2)) throw Missing{};
    if (type.bits < 8) throw Missing{};
    if (space == StateSpace::param) space = d.space_of_parameter(address);
    AccessKind kind = stores ? AccessKind::write : AccessKind::read;
    if (semantics.is_volatile) {
      kind = stores ? AccessKind::volatile_write : AccessKind::volatile_read;
    }
    if (semantics.is_strong) kind = stores ? AccessKind::atomic_write : AccessKind::atomic_read;
    mode = AccessMode{space,
                      kind,
                      static_cast<unsigned>(elements.size()),
                      type.bytes(),
                      type.is_signed() ? 1U : 0U,
                      0,
                      stores || !analysing() ? Purpose::unknown : d.purpose_of(data),
                      is_read_only ? 1U : 0U};
  }

  // `add_data` names the slots that follow the address.
  template <class AddData>
  void emit(Decoder& d, AddData add_data) const {
    semantics.emit_before(d, space);
    if (analysing() && space != StateSpace::local) {
      name_address(d, address, space);
      if (is_store(mode.kind)) add_data();
      d.emit(vectorised<announce_transfer>(), mode.bits());
    }
    name_address(d, address, space);
    add_data();
    d.accesses(space, type.bytes());
    d.emit(handler(), mode.bits());
  }

  Handler handler() const {
    const bool stores = is_store(mode.kind);
    const Handler slow = stores ? store_lane_by_lane : load_lane_by_lane;
    if (space == StateSpace::local) {
      if (type.width() != 32) return slow;
      return stores ? vectorised<move_local_words<true>>() : vectorised<move_local_words<false>>();
    }
    // Another core must see a vector whole, if that is how it is told something.
    if (!is_plain(mode.kind) && mode.count > 1) return slow;
    if (space == StateSpace::shared) {
      return (stores ? fast_store<std::uint32_t> : fast_load<std::uint32_t>)(type, mode.count);
    }
    return (stores ? fast_store<std::uint64_t> : fast_load<std::uint64_t>)(type, mode.count);
  }

  const Operand& address;
  Semantics semantics;
  StateSpace space;
  Type type;
  std::vector<Operand> elements;
  AccessMode mode{};
};

void decode_load(Decoder& d) {
  const Transfer load(d, d.operand(1), d.operand(0), false);
  // The handlers extend a narrow value to 32 bits.
  const Type type = load.type.width() < 32 ? Type{load.type.kind, 32} : load.type;
  if (d.kernel_parameter(load.address, load.type)) {
    for (std::size_t i = 0; i < load.elements.size(); ++i) {
      const auto value =
          d.kernel_parameter(moved_by(load.address, i * load.type.bytes()), load.type);
      if (!value) throw Missing{};
      d.copy(load.elements[i], *value, type);
    }
    return;
  }
  load.emit(d, [&] {
    for (const Operand& element : load.elements) d.write(element, type);
  });
  if (!is_plain(load.mode.kind)) emit_poll(d, load.space, load.address, load.elements[0]);
  load.semantics.emit_after(d);
}

void decode_store(Decoder& d) {
  const bool is_asynchronous = d.take("async");
  const Transfer store(d, d.operand(0), d.operand(1), true);
  store.emit(d, [&] {
    for (const Operand& element : store.elements) d.read(element, store.type);
  });
  if (is_asynchronous) {
    emit_completion(d, d.operand(2), store.space, store.mode.count * store.type.bytes());
  }
}

}  // namespace

void add_loads_and_stores(InstructionSet& set) {
  set.insert({{"ld", decode_load}, {"ldu", decode_load}, {"st", decode_store}});
}

}  // namespace gpuhost::emulator::ptx
