// What the counter does with a request, in each of the four memories.
#include <bit>
#include <cmath>
#include <cstring>
#include <iterator>
#include <span>
#include <utility>

#include "host/modules/emulator/counts/counter.hpp"
#include "host/modules/emulator/runtime/lanes.hpp"
#include "host/modules/emulator/runtime/memory.hpp"

namespace gpuhost::emulator {
namespace {

// Each further wavefront of a request delays its result by this many cycles.
constexpr int cycles_a_turn = 2;

// The least that a request costs L1, in quarter cycles: its 32 addresses take nearly two cycles.
constexpr unsigned least_lookups = 7;

// The first level of the constant cache has 32 such lines.
constexpr unsigned constant_line_bytes = 64;

}  // namespace

Counter::Memo& Counter::memo_of(std::uint32_t index, Memory memory, Access access,
                                const LaneAddresses& request) {
  if (!memos_[index]) memos_[index] = std::make_unique<Memo>(Memo{&tally_.traffic[index]});
  Memo& memo = *memos_[index];
  const std::uint64_t first = request.addresses[std::countr_zero(request.lanes) % 32];
  std::array<std::uint32_t, 32> offsets;
  std::uint64_t beyond = 0;  // what 32 bits do not hold
  if (request.lanes != ~0U) offsets = {};
  for_each_bit(request.lanes, [&](int lane) {
    offsets[lane] = request.addresses[lane] - first;
    beyond |= request.addresses[lane] - first + (1U << 31);
  });
  const unsigned misalignment = request.bytes < 4 ? first % 4 : 0;
  if (beyond >> 32 == 0 && memo.lanes == request.lanes && memo.bytes == request.bytes &&
      memo.memory == memory && memo.misalignment == misalignment &&
      std::memcmp(offsets.data(), memo.offsets.data(), sizeof offsets) == 0) {
    return memo;
  }

  memo = {memo.traffic, offsets, request.lanes, request.bytes, misalignment, memory};
  unsigned from_one_place = 0;
  unsigned from_adjacent = 0;
  for (unsigned lane = 0; lane < 32; ++lane) {
    from_one_place |= offsets[lane];
    from_adjacent |= offsets[lane] ^ lane * request.bytes;
  }
  memo.is_dense =
      beyond >> 32 == 0 && (from_one_place == 0 || (from_adjacent == 0 && request.lanes == ~0U));
  if (beyond >> 32 != 0) memo.lanes = 0;
  if (memory == Memory::constant || memory == Memory::local) {
    memo.addresses = from_one_place == 0 ? 1 : count_addresses(request);
  } else {
    // L1 has the same banks as shared memory. Global atomics are made in L2.
    const bool bypasses_l1 = memory == Memory::global && is_atomic(access);
    memo.wavefronts = count_wavefronts(request, bypasses_l1 ? Access::store : access);
  }
  return memo;
}

void Counter::access(WarpClock& warp, std::uint32_t index, Memory memory, Access access,
                     const LaneAddresses& request) {
  const Instruction& instruction = code_.instructions[index];
  const Memo& memo = memo_of(index, memory, access, request);
  const Pending pending{warp, index, memory, access, request, memo, *memo.traffic};
  std::int64_t& stored = warp.stored[static_cast<int>(memory)];
  if (instruction.follows_stores) warp.start = std::max(warp.start, stored);
  const unsigned words = instruction.outputs > 0 ? (request.bytes + 3) / 4 : 0;
  if (memory == Memory::global && words > 0) {
    const unsigned oldest = warp.words_loaded + words - 1 - most_in_flight_;
    warp.start = std::max(warp.start, warp.in_flight[oldest % warp.in_flight.size()]);
  }
  if (access >= Access::store) stored = std::max(stored, warp.start);

  const Delay delay = memory == Memory::global     ? access_global(pending)
                      : memory == Memory::shared   ? access_shared(pending)
                      : memory == Memory::constant ? access_constant(pending)
                                                   : access_local(pending);
  // A warp goes on at once after a store, unless it has to try again.
  const bool retries = memory == Memory::shared && access == Access::float_atomic;
  warp.latest = std::max(warp.latest, warp.start + (retries ? delay.near + delay.conflicts : 0));
  if (words == 0 && !retries) return;

  const std::int64_t done = warp.start + delay.near + delay.conflicts + delay.far;
  if (retries) warp.floor = warp.latest;
  const std::uint32_t* const outputs =
      code_.registers.data() + instruction.first_register + instruction.inputs;
  for (unsigned i = 0; i < instruction.outputs; ++i) {
    warp.ready[outputs[i]] = std::max(warp.ready[outputs[i]], done);
  }
  for (unsigned i = 0; memory == Memory::global && i < words; ++i) {
    warp.in_flight[warp.words_loaded++ % warp.in_flight.size()] = done;
  }
  if (memory == Memory::global && !is_atomic(access)) {
    pending.traffic.counts.round_trips += warp.start >= warp.loaded;
    warp.loaded = std::max(warp.loaded, done);
  }
  const std::int64_t wait = done - warp.horizon;
  if (wait <= 0) return;
  warp.horizon = done;
  tally_.steps[index].waits += wait;
  pending.traffic.figures[Traffic::far_waits] += std::min(wait, delay.far);
  pending.traffic.figures[Traffic::conflict_waits] +=
      std::clamp<std::int64_t>(wait - delay.far, 0, delay.conflicts);
}

void Counter::keep_example(const Pending& pending, unsigned excess) const {
  if (excess == 0) return;
  const BlockClock& block = *pending.warp.block;
  const std::uint64_t warp = block.number * seating_.warps + (&pending.warp - block.warps.data());
  if (!pending.traffic.example.loses_to(excess, warp)) return;
  pending.traffic.example = {excess,
                             warp,
                             pending.memory,
                             pending.access >= Access::store,
                             pending.request.lanes,
                             pending.request.bytes,
                             pending.request.addresses};
}

Counter::Placed Counter::place_of(BlockClock& block, std::uint64_t line) {
  // A kernel that follows pointers may meet thousands of allocations.
  constexpr std::size_t most_remembered = 16;
  std::vector<BlockClock::Known>& known = block.allocations;
  const std::uint64_t last_byte = (line + 1) * line_bytes - 1;
  const auto holds = [&](const BlockClock::Known& one) {
    return last_byte - one.first < one.bytes + line_bytes - 1;
  };
  auto found = std::ranges::find_if(known, holds);
  if (found == known.end()) {
    const auto above = tally_.allocations.upper_bound(last_byte);
    BlockClock::Known one;
    if (above != tally_.allocations.begin()) {
      one = {std::prev(above)->first, std::prev(above)->second};
    }
    if (!holds(one)) {
      const auto* const start = reinterpret_cast<const char*>(line * line_bytes);
      const std::optional<Allocation> allocation = find_allocation(start);
      // What is in no allocation, such as a kernel's parameters, is taken to be small.
      one = {line * line_bytes, line_bytes};
      if (allocation) {
        one = {reinterpret_cast<std::uint64_t>(storage_of(allocation->start)), allocation->bytes};
      }
      tally_.allocations.emplace(one.first, one.bytes);
    }
    if (known.size() == most_remembered) known.pop_back();
    found = known.insert(known.end(), one);
  }
  const std::uint64_t offset = line - found->first / line_bytes;
  return {offset, offset + 1'000'003 * (found - known.begin()),
          found->bytes <= table_bytes_ &&
              block.number >= static_cast<std::uint64_t>(gpu_.device.multiprocessors)};
}

void Counter::visit_l2(const Pending& pending, const Placed& placed, Visit visit) {
  visit.lot = spread(placed.offset);
  if (!tally_.sample.has(visit.lot)) return;
  BlockClock& block = *pending.warp.block;
  visit.when = pending.warp.start;
  visit.block = block.number;
  visit.instruction = pending.index;
  block.visits.push_back(visit);
  tally_.sample.thin(block.visits);
}

// Returns how much longer than a hit in L1 it takes. Until L2 has been modelled, which is after the
// launch, every miss is taken to go to DRAM.
std::int64_t Counter::load_lines(const Pending& pending) {
  WarpClock& warp = pending.warp;
  // A warp waits for the slowest of its loads, and the more there are, the slower that is.
  const unsigned loads = warp.far_loads + 1 + touched_.count / 4;
  const auto miss =
      static_cast<std::int64_t>((gpu_.device.load_latency_cycles - gpu_.rates.l1_latency) *
                                (0.92 + 0.08 * static_cast<int>(std::bit_width(loads))));
  std::int64_t ready = warp.start;
  for (const TouchedLines::Line& line : std::span(touched_.lines).first(touched_.count)) {
    const std::uint64_t number = line.number & ~(device_bit / line_bytes);
    const Placed placed = place_of(*warp.block, number);
    unsigned absent = line.sectors;
    if (pending.access == Access::load) {
      if (placed.is_table) continue;
      BlockCache::Line& cached = warp.block->cache.find(number, placed.place);
      absent &= ~std::exchange(cached.sectors, cached.sectors | line.sectors);
      if (absent != 0) cached.ready = warp.start + miss;
      // Another warp may have asked for it, and be far ahead only in the simulator.
      ready = std::max(ready, std::min(cached.ready, warp.start + miss));
    }
    if (absent == 0) continue;
    ready = warp.start + miss;
    warp.far_loads = loads;
    ++pending.traffic.figures[Traffic::read_lines];
    pending.traffic.figures[Traffic::read_sectors] += count_sectors(absent);
    visit_l2(pending, placed, {.line = number, .read = static_cast<std::uint8_t>(absent)});
  }
  return ready - warp.start;
}

// L2 makes the atomics of about 256 adjacent bytes in one place, a sector or a lane at a time.
void Counter::count_global_atomics(const Pending& pending) {
  Counts& counts = pending.traffic.counts;
  const LaneAddresses& request = pending.request;
  counts.global_atomics += std::popcount(request.lanes);
  const bool is_joint = pending.access == Access::joint_atomic;
  const unsigned repeats = is_joint ? 0 : std::popcount(request.lanes) - count_addresses(request);
  pending.traffic.figures[Traffic::atomic_sectors] += touched_.sectors + repeats;

  std::uint64_t number = ~std::uint64_t{0};
  AtomicPage* page = nullptr;
  const auto page_at = [&](std::uint64_t address) -> AtomicPage& {
    if (std::exchange(number, address / 256) != address / 256) page = &atomic_pages_[number];
    return *page;
  };
  for_each_bit(request.lanes, [&](int lane) {
    const std::uint64_t address = request.addresses[lane];
    const std::uint64_t met = ++page_at(address).words[address % 256 / 4];
    counts.most_at_global_address = std::max(counts.most_at_global_address, met);
  });
  for (const TouchedLines::Line& line : std::span(touched_.lines).first(touched_.count)) {
    std::uint64_t& turns = page_at(line.number * line_bytes).turns;
    turns += count_sectors(line.sectors) + repeats / touched_.count;
    tally_.integer_turns = std::max(tally_.integer_turns, turns);
  }
  if (pending.access == Access::float_atomic) {
    tally_.float_turns = std::max(tally_.float_turns, counts.most_at_global_address);
  }
}

Counter::Delay Counter::access_global(const Pending& pending) {
  const LaneAddresses& request = pending.request;
  Traffic& traffic = pending.traffic;
  find_lines(request, pending.memo.is_dense, touched_);
  const unsigned bytes = std::popcount(request.lanes) * request.bytes;
  const unsigned ideal = std::min(touched_.sectors, (bytes + sector_bytes - 1) / sector_bytes);
  ++traffic.counts.global_requests;
  traffic.counts.global_bytes += bytes;
  traffic.counts.sectors += touched_.sectors;
  traffic.counts.ideal_sectors += ideal;
  keep_example(pending, touched_.sectors - ideal);

  const unsigned lookups = std::max(4 * pending.memo.wavefronts.actual, touched_.count);
  traffic.figures[Traffic::l1_lookups] += std::max(lookups, least_lookups);
  Delay delay{static_cast<std::int64_t>(gpu_.rates.l1_latency), cycles_a_turn * (lookups / 4 - 1)};
  if (pending.access < Access::store) {
    delay.far = load_lines(pending);
    return delay;
  }

  if (is_atomic(pending.access)) {
    count_global_atomics(pending);
    delay.far = static_cast<std::int64_t>(gpu_.device.load_latency_cycles) - delay.near;
  }
  traffic.figures[Traffic::written_lines] += touched_.count;
  traffic.figures[Traffic::written_sectors] += touched_.sectors;
  for (const TouchedLines::Line& line : std::span(touched_.lines).first(touched_.count)) {
    const std::uint64_t number = line.number & ~(device_bit / line_bytes);
    const auto sectors = static_cast<std::uint8_t>(line.sectors);
    visit_l2(pending, place_of(*pending.warp.block, number),
             {.line = number,
              .read = is_atomic(pending.access) ? sectors : std::uint8_t{0},
              .written = sectors,
              .bytes = static_cast<std::uint8_t>(std::min(line.bytes, line_bytes))});
  }
  return delay;
}

Counter::Delay Counter::access_shared(const Pending& pending) {
  const auto [actual, ideal, rounds] = pending.memo.wavefronts;
  Counts& counts = pending.traffic.counts;
  ++counts.shared_requests;
  counts.wavefronts += actual;
  counts.ideal_wavefronts += ideal;
  keep_example(pending, actual - ideal);
  std::uint64_t& turns = pending.traffic.figures[Traffic::shared_turns];
  turns += actual;
  const Delay delay{
      static_cast<std::int64_t>(gpu_.rates.shared_latency) + cycles_a_turn * (ideal - 1),
      cycles_a_turn * (actual - ideal)};
  if (!is_atomic(pending.access)) return delay;

  std::vector<std::uint32_t>& words = pending.warp.block->atomics;
  counts.shared_atomics += std::popcount(pending.request.lanes);
  for_each_bit(pending.request.lanes, [&](int lane) {
    const std::size_t word = pending.request.addresses[lane] / 4 % (1 << 16);
    if (word >= words.size()) words.resize(word + 1);
    counts.most_at_shared_address =
        std::max<std::uint64_t>(counts.most_at_shared_address, ++words[word]);
  });
  if (pending.access != Access::float_atomic) return delay;

  // A warp whose lanes all want one word also loses rounds to the block's other warps.
  const unsigned lost =
      pending.memo.is_dense ? (rounds - 1) * rounds * (seating_.warps - 1) / 64 : 0;
  turns += actual * lost / rounds;
  const auto round = static_cast<std::int64_t>(gpu_.rates.shared_retry_latency);
  return {round, round * (rounds - 1 + lost)};
}

Counter::Delay Counter::access_constant(const Pending& pending) {
  const LaneAddresses& request = pending.request;
  const unsigned passes = pending.memo.addresses;
  ++pending.traffic.counts.constant_requests;
  pending.traffic.counts.constant_passes += passes;
  keep_example(pending, passes - 1);

  BlockClock& block = *pending.warp.block;
  const auto pass_latency = static_cast<std::int64_t>(gpu_.rates.constant_pass_latency);
  const bool is_operand = code_.instructions[pending.index].issued == 0;
  Delay delay{is_operand ? 0 : 2 * pass_latency, pass_latency * (passes - 1)};
  const unsigned lanes = passes == 1 ? request.lanes & -request.lanes : request.lanes;
  for_each_bit(lanes, [&](int lane) {
    const std::uint64_t address = request.addresses[lane] & ~device_bit;
    const std::uint64_t number = address / line_bytes;
    const Placed placed = place_of(block, number);
    const std::uint64_t line = 2 * placed.place + address % line_bytes / constant_line_bytes + 1;
    const std::uint64_t before = std::exchange(block.constant_lines[line % 32], line);
    // Earlier blocks have filled the places that this one has not used yet.
    if (before == line || (before == 0 && placed.is_table)) return;
    ++pending.traffic.figures[Traffic::constant_misses];
    delay.conflicts += static_cast<std::int64_t>(gpu_.rates.constant_miss_latency);
    if (placed.is_table || std::exchange(block.cache.find(number, placed.place).sectors, 15) != 0) {
      return;
    }
    delay.far += static_cast<std::int64_t>(gpu_.device.load_latency_cycles - gpu_.rates.l1_latency);
    ++pending.traffic.figures[Traffic::read_lines];
    pending.traffic.figures[Traffic::read_sectors] += 4;
    visit_l2(pending, placed, {.line = number, .read = 15});
  });
  return delay;
}

// The same word of all lanes lies in one line. So each different address is another line.
Counter::Delay Counter::access_local(const Pending& pending) {
  const unsigned lanes = std::popcount(pending.request.lanes);
  const unsigned words = (pending.request.bytes + 3) / 4;
  const unsigned lookups = words * std::max(4U, pending.memo.addresses);
  pending.traffic.counts.local_bytes += lanes * pending.request.bytes;
  pending.traffic.figures[Traffic::local_lookups] += lookups;
  pending.traffic.figures[Traffic::local_sectors] +=
      words * std::min(lanes, 4 * pending.memo.addresses);
  return {static_cast<std::int64_t>(gpu_.rates.l1_latency), cycles_a_turn * (lookups / 4 - 1)};
}

}  // namespace gpuhost::emulator
