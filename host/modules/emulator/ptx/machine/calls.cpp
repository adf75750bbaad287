// Calls and returns. Each call gets fresh registers, and a stretch of its threads' local memory, to
// which the arguments are copied.
#include "host/modules/emulator/ptx/machine/calls.hpp"

#include <algorithm>
#include <bit>
#include <memory>
#include <span>

#include "host/modules/emulator/ptx/machine/paths.hpp"
#include "host/modules/emulator/ptx/machine/spaces.hpp"
#include "host/modules/emulator/ptx/machine/undefined_values.hpp"
#include "host/modules/emulator/runtime/lanes.hpp"

namespace gpuhost::emulator::ptx {
namespace {

// A GPU's stack is smaller by default, but how much of it a call takes is the assembler's secret.
constexpr unsigned deepest_call = 4096;

void copy_stretches(ResidentWarp& warp, Mask lanes, const Frame& to_frame,
                    std::span<const Stretch> to, const Frame& from_frame,
                    std::span<const Stretch> from) {
  auto* const rows = reinterpret_cast<Each<std::uint32_t>*>(warp.local.data());
  for (std::size_t i = 0; i < std::min(to.size(), from.size()); ++i) {
    auto* const target = rows + (to_frame.local_base + to[i].offset) / 4;
    const auto* const source = rows + (from_frame.local_base + from[i].offset) / 4;
    for (std::uint32_t word = 0; 4 * word < std::min(to[i].bytes, from[i].bytes); ++word) {
      for_each_bit(lanes, [&](int lane) { target[word][lane] = source[word][lane]; });
      if (!analysing()) continue;
      const Marks marks = local_marks(warp, 4 * (source - rows + word));
      Marks& copied = local_marks(warp, 4 * (target - rows + word));
      for_each_bit(lanes, [&](int lane) { copied.set(lane, marks[lane]); });
    }
  }
}

void enter_function(ResidentWarp& warp, const Op& op, const Function& callee, Mask lanes) {
  Frame& caller = *warp.frame;
  const std::uint32_t base = round_up(caller.local_end(), callee.local_alignment);
  if (caller.depth >= deepest_call || base + callee.local_bytes > most_local_bytes) {
    throw Fault{cudaErrorIllegalAddress, std::countr_zero(lanes),
                "its stack has overflowed; is there an endless recursion?"};
  }
  Frame& frame = warp.block->cluster->workspace->take_frame(callee, lanes);
  frame.caller = &caller;
  frame.call = &op;
  frame.depth = caller.depth + 1;
  frame.local_base = base;
  warp.local.reserve(std::size_t{frame.local_end()} * warp_size);
  copy_stretches(warp, lanes, frame, callee.parameters, caller,
                 caller.function->calls[op.mode].arguments);
  warp.parked.push_back({callee.ops.data(), &frame, lanes, Path::ready});
}

void call_through_pointers(ResidentWarp& warp, const Op& op, Mask lanes) {
  const Each<std::uint64_t>& pointers = warp.lanes<std::uint64_t>(op[0]);
  const auto& functions = warp.launch().kernel.by_address;
  while (lanes != 0) {
    const int first = std::countr_zero(lanes);
    const auto callee = functions.find(pointers[first]);
    if (callee == functions.end()) {
      throw Fault{
          cudaErrorInvalidPc, first,
          "it calls through a pointer that does not point to a device function; the address of a "
          "function, or an object with virtual functions, must be made in a kernel"};
    }
    Mask same = 0;
    for_each_bit(lanes, [&](int lane) { same |= Mask{pointers[lane] == callee->first} << lane; });
    enter_function(warp, op, *callee->second, same);
    lanes &= ~same;
  }
}

void call_builtin(ResidentWarp& warp, const Op& op, const CallSite& site, Mask lanes) {
  for_each_bit(lanes, [&](int lane) {
    const std::uint64_t result = site.builtin({warp, lane, lanes & ~Mask{1} << lane, op, site});
    if (site.results.empty()) return;
    const Stretch place = site.results[0];
    write_local(warp, lane, warp.frame->local_base + place.offset, &result,
                std::min<std::size_t>(place.bytes, sizeof result));
    if (analysing()) define_local(warp, lane, warp.frame->local_base + place.offset, place.bytes);
  });
}

}  // namespace

Frame& Workspace::take_frame(const Function& function, Mask lanes) {
  if (spare_frames.empty()) {
    spare_frames.push_back(frames.emplace_back(std::make_unique<Frame>()).get());
  }
  Frame& frame = *spare_frames.back();
  spare_frames.pop_back();
  frame.function = &function;
  frame.caller = nullptr;
  frame.depth = frame.local_base = frame.allocated = 0;
  frame.inside = lanes;
  frame.registers.reserve(function.register_bytes);
  *reinterpret_cast<Mask*>(frame.registers.data()) = all_lanes;  // for ops without a guard
  return frame;
}

const Op* call_function(Warp& executing, const Op& op, Mask lanes) {
  ResidentWarp& warp = resident(executing);
  const CallSite& site = warp.frame->function->calls[op.mode];
  if (site.builtin != nullptr) {
    call_builtin(warp, op, site, lanes);
    return op.next();
  }
  if (site.callee != nullptr) {
    enter_function(warp, op, *site.callee, lanes);
  } else {
    call_through_pointers(warp, op, lanes);
  }
  if (lanes != warp.active) warp.park(op.next(), warp.active & ~lanes, Path::ready);
  return nullptr;
}

const Op* return_from_function(Warp& executing, const Op& op, Mask lanes) {
  ResidentWarp& warp = resident(executing);
  Frame& frame = *warp.frame;
  if (frame.caller == nullptr) return exit_threads(warp, op, lanes);
  const CallSite& site = frame.caller->function->calls[frame.call->mode];
  copy_stretches(warp, lanes, *frame.caller, site.results, frame, frame.function->results);
  warp.parked.push_back({frame.call->next(), frame.caller, lanes, Path::ready});
  warp.active &= ~lanes;
  frame.inside &= ~lanes;
  if (frame.inside == 0) warp.block->cluster->workspace->spare_frames.push_back(&frame);
  return warp.active != 0 ? op.next() : nullptr;
}

void BuiltinCall::copy_argument(std::size_t index, void* to, std::size_t bytes) const {
  if (index >= site.arguments.size()) return;
  const Stretch place = site.arguments[index];
  read_local(warp, lane, warp.frame->local_base + place.offset, to,
             std::min<std::size_t>(place.bytes, bytes));
}

void BuiltinCall::read(std::uint64_t address, void* to, std::size_t bytes) const {
  for (std::size_t i = 0; i < bytes; ++i) {
    load_one({warp, op, StateSpace::generic, 1, AccessKind::read}, lane, address + i,
             static_cast<char*>(to) + i);
  }
}

void BuiltinCall::write(std::uint64_t address, const void* from, std::size_t bytes) const {
  for (std::size_t i = 0; i < bytes; ++i) {
    store_one({warp, op, StateSpace::generic, 1, AccessKind::write}, lane, address + i,
              static_cast<const char*>(from) + i);
  }
  if (analysing() && space_of_generic(address) == StateSpace::local) {
    define_local(warp, lane, address, bytes);
  }
}

std::string BuiltinCall::string_at(std::uint64_t address) const {
  std::string text;
  for (char letter = 0;; text += letter) {
    read(address + text.size(), &letter, 1);
    if (letter == 0) return text;
  }
}

}  // namespace gpuhost::emulator::ptx
