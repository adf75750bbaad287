// Follows undefined values through registers and local memory, lane by lane, and tells the analyses
// when one is used. Such a value comes from a variable that nothing has set, or from a shuffle that
// reads an absent lane. Good code has many of both, and throws them away.
//
// These ops stand before those that they follow, and only under analyses; see
// translation/undefined_values.hpp. Op::mode is an index into Function::flows.
#pragma once

#include "host/modules/emulator/ptx/machine/resident.hpp"

namespace gpuhost::emulator::ptx {

// A function's first op. The flow's outputs are the registers that it may read before it sets them.
const Op* begin_marks(Warp& warp, const Op& op, Mask lanes);

// For an op that works lane by lane. The slots are its inputs if it masks, unites or selects.
const Op* follow_values(Warp& warp, const Op& op, Mask lanes);

// For the predicate that guards an op, which is the flow's input. Where that op only skips some
// arithmetic, the flow selects, and its outputs are what the arithmetic would set.
const Op* follow_decision(Warp& warp, const Op& op, Mask lanes);

// Its slot is the address.
const Op* follow_access(Warp& warp, const Op& op, Mask lanes);

// Before and after a shuffle. Between them `shuffle_marks` moves what the lanes have offered.
const Op* offer_marks(Warp& warp, const Op& op, Mask lanes);
const Op* receive_marks(Warp& warp, const Op& op, Mask lanes);
void shuffle_marks(ResidentWarp& warp, const Meeting& meeting, const Each<std::uint32_t>& sources);

// Of the word of local memory at this address. A word is defined once any of its bytes is.
Marks& local_marks(ResidentWarp& warp, std::uint32_t address);

// For what the simulator itself writes there.
void define_local(ResidentWarp& warp, int lane, std::uint32_t address, std::size_t bytes);

}  // namespace gpuhost::emulator::ptx
