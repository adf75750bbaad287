#include "host/modules/emulator/source/scheduler.hpp"

#include <fmt/core.h>
#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "host/modules/emulator/runtime/errors.hpp"
#include "host/modules/emulator/runtime/launch.hpp"

GPUHOST_CPU_THREAD_LOCAL uint3 threadIdx;
GPUHOST_CPU_THREAD_LOCAL uint3 blockIdx;
GPUHOST_CPU_THREAD_LOCAL dim3 blockDim;
GPUHOST_CPU_THREAD_LOCAL dim3 gridDim;
GPUHOST_CPU_THREAD_LOCAL gpuhost::cpu::FastPath gpuhost::cpu::fast_path;

namespace gpuhost::emulator {

namespace fibers = boost::context::detail;
using cpu::fast_path;

constexpr int full_patience = 1024;

__attribute__((tls_model("initial-exec"))) __thread Scheduler* Scheduler::running_ = nullptr;

Scheduler& Scheduler::of_this_thread() {
  // Thread-local storage of this library must stay small, or it could not be loaded on demand.
  thread_local Scheduler* scheduler = nullptr;
  if (scheduler != nullptr) return *scheduler;

  // C++ would destroy the main thread's before the static objects, whose destructors may launch.
  static const pthread_key_t owner = [] {
    pthread_key_t key{};
    pthread_key_create(&key, [](void* /*same*/) { delete std::exchange(scheduler, nullptr); });
    return key;
  }();
  scheduler = new Scheduler;
  pthread_setspecific(owner, scheduler);
  return *scheduler;
}

void Scheduler::run(Grid& grid, const cpu::Kernel& kernel) {
  grid_ = &grid;
  kernel_ = &kernel;
  gridDim = grid.blocks;
  blockDim = grid.threads;
  threads_ = volume(blockDim);
  warp_count_ = (threads_ + 31) / 32;
  if (std::memcmp(&indexed_shape_, &grid.threads, sizeof(dim3)) != 0) {
    indexed_shape_ = grid.threads;
    for (unsigned i = 0; i < threads_; ++i) indices_[i] = coordinates(i, blockDim);
  }
  fast_path = {.launch = grid.serial};
  block_ = claimed_until_ = 0;
  static_bytes_ = idle_count_ = fiber_count_ = 0;
  std::memset(dynamic_shared_, unwritten_byte, grid.dynamic_bytes);

  if (stacks_.top(0) == nullptr) {
    fail_for_good(cudaErrorMemoryAllocation,
                  grid.name + ": there is no memory for a thread's stack");
  } else if (begin_block()) {
    running_ = this;
    choose_new();
    jump(caller_, idle_fiber());
    running_ = nullptr;
  }
}

// The context of a fiber exists only once it has been left, so the fiber that follows stores it.
inline void Scheduler::jump(Context& suspended, Context target) {
  const fibers::transfer_t from = fibers::jump_fcontext(target, &suspended);
  *static_cast<Context*>(from.data) = from.fctx;
}

void Scheduler::enter_fiber(fibers::transfer_t from) {
  *static_cast<Context*>(from.data) = from.fctx;
  const cpu::Kernel& kernel = *running_->kernel_;
  kernel.run_threads(kernel.body);
}

void Scheduler::leave() {
  Context dropped = nullptr;
  jump(dropped, caller_);
  __builtin_unreachable();
}

bool Scheduler::begin_block() {
  if (++block_ >= claimed_until_) {
    block_ = grid_->next_block.fetch_add(grid_->blocks_per_claim, std::memory_order_relaxed);
    claimed_until_ = std::min(block_ + grid_->blocks_per_claim, volume(gridDim));
  }
  if (block_ >= claimed_until_ || grid_->stopped.load(std::memory_order_relaxed)) return false;
  blockIdx = coordinates(block_, gridDim);
  for (unsigned w = 0; w < warp_count_; ++w) {
    Warp& warp = warps_[w];
    warp.live = lanes_of_warp(w, threads_);
    warp.ready = warp.paused = warp.at_barrier = warp.at_collective = warp.at_active_mask = 0;
  }
  live_ = threads_;
  started_ = ready_warps_ = at_barrier_ = yes_votes_ = 0;
  fast_path.patience = full_patience;
  if (analysing()) announce<&Analysis::begin_block>(block(), std::span<const Region* const>());
  return true;
}

// Accounts for the threads that the plugin's loop has run to their end.
inline void Scheduler::catch_up() {
  const unsigned finished = threadIdx.x - indices_[current_].x;
  if (finished == 0) return;
  current_ += finished;
  started_ = current_ + 1;
  retire(current_ - finished, current_);
}

__attribute__((always_inline)) inline void Scheduler::retire(unsigned first, unsigned end) {
  live_ -= end - first;
  while (first < end) {
    const unsigned count = std::min(end - first, 32 - first % 32);
    Warp& warp = warps_[first / 32];
    warp.live &= ~(~0U >> (32 - count) << first % 32);
    if ((warp.at_collective | warp.at_active_mask) != 0) release_what_is_complete(first / 32);
    first += count;
  }
  if (at_barrier_ == live_ && live_ > 0) release_barrier();
}

inline void Scheduler::make_ready(unsigned warp, unsigned lanes) {
  warps_[warp].ready |= lanes;
  if (lanes != 0) ready_warps_ |= 1U << warp;
}

void Scheduler::release(unsigned w, unsigned group) {
  Warp& warp = warps_[w];
  if (analysing()) announce_collective(w, group);
  warp.exchange(group);
  warp.at_collective &= ~group;
  warp.at_active_mask &= ~group;
  make_ready(w, group);
}

// A lane that finishes or waits may be the last one that others were waiting for.
void Scheduler::release_what_is_complete(unsigned w) {
  Warp& warp = warps_[w];
  for (unsigned lanes = warp.at_collective; lanes != 0; lanes &= lanes - 1) {
    const unsigned group = warp.complete_group(std::countr_zero(lanes));
    if (group != 0) release(w, group);
  }
  if (const unsigned group = warp.active_group(); group != 0) release(w, group);
}

void Scheduler::release_barrier() {
  if (analysing()) announce_barrier();
  votes_ = {yes_votes_, static_cast<int>(at_barrier_) - yes_votes_};
  at_barrier_ = yes_votes_ = 0;
  for (unsigned w = 0; w < warp_count_; ++w) make_ready(w, std::exchange(warps_[w].at_barrier, 0));
}

bool Scheduler::wake_paused() {
  for (unsigned w = 0; w < warp_count_; ++w) make_ready(w, std::exchange(warps_[w].paused, 0));
  if (ready_warps_ == 0) return false;
  // No thread here has anything better to do, so they wait for a block on another core.
  if (grid_->stopped.load(std::memory_order_relaxed)) leave();
  sched_yield();
  return true;
}

inline Scheduler::Context Scheduler::choose_ready() {
  const unsigned w = std::countr_zero(ready_warps_);
  unsigned& ready = warps_[w].ready;
  current_ = 32 * w + std::countr_zero(ready);
  ready &= ready - 1;
  if (ready == 0) ready_warps_ &= ready_warps_ - 1;
  threadIdx = indices_[current_];
  fast_path.row_end = 0;
  return suspended_[current_];
}

inline void Scheduler::choose_new() {
  current_ = started_++;
  threadIdx = indices_[current_];
  fast_path.row_end = analysing() ? 0 : blockDim.x;
}

// A fiber that starts the current thread when it is entered.
inline Scheduler::Context Scheduler::idle_fiber() {
  return idle_count_ > 0 ? idle_[--idle_count_] : new_fiber();
}

__attribute__((noinline)) Scheduler::Context Scheduler::new_fiber() {
  void* const top = stacks_.top(fiber_count_++);
  if (top == nullptr) stop(cudaErrorMemoryAllocation, "there is no memory for its stack");
  return fibers::make_fcontext(top, Stacks::bytes_each() / 2, &enter_fiber);
}

// Ready threads go before new ones, so a kernel without barriers needs only a warp's worth of
// stacks.
__attribute__((always_inline)) inline void Scheduler::suspend() {
  const unsigned self = current_;
  if (accessed_) announce_end_of_turn();
  if (warps_[self / 32].at_active_mask != 0) release_what_is_complete(self / 32);
  Context target = nullptr;
  if (ready_warps_ == 0 && started_ < threads_) {
    choose_new();
    target = idle_fiber();
  } else {
    if (ready_warps_ == 0 && !wake_paused()) stop_on_deadlock();
    target = choose_ready();
    if (current_ == self) return;
  }
  jump(suspended_[self], target);
}

void Scheduler::next_thread() {
  catch_up();
  if (analysing()) announce_end_of_thread();
  retire(current_, current_ + 1);
  if (live_ == 0 && !begin_block()) leave();
  if (ready_warps_ == 0 && started_ < threads_) return choose_new();
  if (ready_warps_ == 0 && !wake_paused()) stop_on_deadlock();
  jump(idle_[idle_count_++], choose_ready());
}

cpu::Votes Scheduler::barrier(bool vote, SourceLine line) {
  catch_up();
  Warp& warp = warps_[current_ / 32];
  warp.at_barrier |= 1U << current_ % 32;
  warp.lines[current_ % 32] = line;
  yes_votes_ += static_cast<int>(vote);
  if (++at_barrier_ == live_) release_barrier();
  suspend();
  return votes_;
}

std::uint64_t Scheduler::collective(WarpCall call, std::uint64_t value, SourceLine line) {
  catch_up();
  const unsigned lane = current_ % 32;
  Warp& warp = warps_[current_ / 32];
  warp.calls[lane] = call;
  warp.values[lane] = value;
  warp.lines[lane] = line;
  if (call.kind == Collective::active_mask) {
    warp.at_active_mask |= 1U << lane;
  } else if ((call.mask >> lane & 1) == 0) {
    stop_on_foreign_mask(call, line);
  } else {
    warp.at_collective |= 1U << lane;
    if ((call.mask & warp.live & ~warp.at_collective) == 0) {
      if (const unsigned group = warp.complete_group(lane); group != 0) {
        release(current_ / 32, group);
      }
    }
  }
  suspend();
  return warp.values[lane];
}

void Scheduler::give_way() {
  catch_up();
  const bool block_scope = std::exchange(fast_path.block_scope, false);
  fast_path.patience = full_patience;
  warps_[current_ / 32].paused |= 1U << current_ % 32;
  suspend();
  fast_path.block_scope = block_scope;
}

// A cooperative grid has no more blocks than there are cores, so each has a worker to itself.
void Scheduler::meet_blocks(SourceLine line) {
  const std::uint64_t blocks = volume(grid_->blocks);
  if (!grid_->cooperative) {
    stop(cudaErrorLaunchFailure, "the barrier for the whole grid at " + describe(line) +
                                     " needs cudaLaunchCooperativeKernel");
  }
  if (analysing() && blocks > 1) {
    fail_for_lack(grid_->name + " has a barrier for the whole grid at " + describe(line) +
                  ", which --check cannot run on the back end cpu; sim can");
    grid_->stopped = true;
  }
  const std::uint64_t all_arrived = (grid_->arrivals++ / blocks + 1) * blocks;
  while (grid_->arrivals < all_arrived) {
    if (grid_->stopped) leave();
    sched_yield();
  }
}

void Scheduler::stop(cudaError_t code, const std::string& cause) {
  stop_launch(*grid_, block_, number_of(threadIdx, blockDim), code, cause);
  leave();
}

void Scheduler::stop_on_collective(SourceLine line, const std::string& cause) {
  if (analysing()) {
    announce<&Analysis::break_collective>(block(), current_, code_sites().site_of(line), cause);
  }
  stop(cudaErrorLaunchFailure,
       cause + "; every lane of the mask must make the same call with the same mask");
}

void Scheduler::stop_on_foreign_mask(WarpCall call, SourceLine line) {
  stop_on_collective(
      line, fmt::format("{} at {} is called by lane {}, which its mask {:#010x} leaves out",
                        name_of(call.kind), describe(line), current_ % 32, call.mask));
}

// A barrier opens for all live threads wherever they wait, so only a collective can be stuck.
void Scheduler::stop_on_deadlock() {
  const Warp& warp = *std::find_if(warps_, warps_ + warp_count_,
                                   [](const Warp& w) { return w.at_collective != 0; });
  const int lane = std::countr_zero(warp.at_collective);
  const WarpCall call = warp.calls[lane];
  unsigned absent = 0;
  for_each_bit(call.mask & warp.live, [&](int other) {
    const bool here = (warp.at_collective >> other & 1) != 0 &&
                      warp.calls[other].mask == call.mask && warp.calls[other].kind == call.kind;
    if (!here) absent |= 1U << other;
  });
  const int other = std::countr_zero(absent);
  const std::string instead =
      (warp.at_barrier >> other & 1) != 0
          ? "__syncthreads"
          : fmt::format("{} with mask {:#010x}", name_of(warp.calls[other].kind),
                        warp.calls[other].mask);

  current_ = 32 * (&warp - warps_) + lane;
  threadIdx = indices_[current_];
  stop_on_collective(
      warp.lines[lane],
      fmt::format("{} at {} waits for ever: its mask {:#010x} names {}, and lane {} "
                  "waits at {} at {}",
                  name_of(call.kind), describe(warp.lines[lane]), call.mask, describe_lanes(absent),
                  other, instead, describe(warp.lines[other])));
}

void Scheduler::count_shared(std::size_t bytes) {
  static_bytes_ += bytes;
  std::size_t most = grid_->static_bytes;
  while (most < static_bytes_ && !grid_->static_bytes.compare_exchange_weak(most, static_bytes_)) {
  }
}

void* Scheduler::dynamic_shared() { return dynamic_shared_; }

}  // namespace gpuhost::emulator

// What kernels call. They stand here so that the methods above can be inlined into them.

namespace gpuhost::cpu {
namespace {

using emulator::Scheduler;

Scheduler& in_kernel() {
  if (Scheduler::running() == nullptr) {
    throw std::logic_error("a barrier or a warp function was called outside a kernel");
  }
  return *Scheduler::running();
}

}  // namespace

void next_thread() { Scheduler::running()->next_thread(); }
void give_way() {
  if (Scheduler::running() != nullptr) Scheduler::running()->give_way();
}
void meet_blocks(Site site) { in_kernel().meet_blocks(site); }
bool is_cooperative() { return in_kernel().block().grid.cooperative; }
Votes barrier(bool vote, Site site) { return in_kernel().barrier(vote, site); }

std::uint64_t collective(WarpCall call, std::uint64_t value, Site site) {
  return in_kernel().collective(call, value, site);
}

void trap(Site site) {
  in_kernel().stop(cudaErrorLaunchFailure, "__trap() at " + emulator::describe(site));
}

void fence(bool whole_device) {
  if (whole_device) std::atomic_thread_fence(std::memory_order_seq_cst);
  if (emulator::analysing() && Scheduler::running() != nullptr) {
    Scheduler::running()->announce_fence(whole_device);
  }
}

}  // namespace gpuhost::cpu
