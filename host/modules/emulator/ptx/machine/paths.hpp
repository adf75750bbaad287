// Runs one warp, and the ops that split and join its paths.
#pragma once

#include "host/modules/emulator/ptx/machine/resident.hpp"

namespace gpuhost::emulator::ptx {

// A fault, with where it happened.
struct Stop {
  Fault fault;
  const ResidentWarp& warp;
  Site site;
};

// Runs the warp's paths until all have ended or must wait, or its time is up. Says whether any ran.
// `watch` hears every comparison, unless it is null. Throws Stop.
bool take_turn(ResidentWarp& warp, Watch* watch);

// Op::offset leads to the target. Only a loop's last op goes backward.
const Op* branch_forward(Warp& warp, const Op& op, Mask lanes);
const Op* repeat_loop(Warp& warp, const Op& op, Mask lanes);

// Op::mode is the index of a CallSite. A call through a pointer has that as its one slot. The first
// two are in calls.cpp.
const Op* call_function(Warp& warp, const Op& op, Mask lanes);
const Op* return_from_function(Warp& warp, const Op& op, Mask lanes);
const Op* exit_threads(Warp& warp, const Op& op, Mask lanes);

const Op* wait_for_whole_warp(Warp& warp, const Op& op, Mask lanes);

// Under analyses this goes before each access, so that a random order can end a turn there.
const Op* give_way(Warp& warp, const Op& op, Mask lanes);

// Op::mode is the index in Function::lacks.
const Op* report_lack(Warp& warp, const Op& op, Mask lanes);

}  // namespace gpuhost::emulator::ptx
