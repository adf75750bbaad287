#include "host/modules/emulator/analyses/races/ordering.hpp"

#include <bit>
#include <utility>

#include "host/modules/emulator/runtime/lanes.hpp"

namespace gpuhost::emulator {
namespace {

enum class Scope { thread = 1, warp, reads_of_warp, block };

Subject subject(std::size_t serial, Scope scope, unsigned thread) {
  const unsigned which = scope == Scope::thread ? thread : scope == Scope::block ? 0 : thread / 32;
  return serial << 16 | static_cast<unsigned>(scope) << 10 | which;
}

}  // namespace

// A grid of few blocks has the more bits for each block's time.
void Ordering::begin_launch(std::uint64_t blocks) {
  time_bits_ = moment_bits - std::min<unsigned>(std::bit_width(blocks), moment_bits - 2);
  has_run_out_ = false;
  begun_.assign(1, {});
  seats_.clear();
  facts_.clear();
  flags_.clear();
  signals_.clear();
}

void Ordering::begin_block(const Block& block) {
  if (block.seat >= seats_.size()) seats_.resize(block.seat + 1);
  switch_to(block);
  const Moment span = Moment{1} << time_bits_;
  const Moment start = begun_.size() * span;
  begun_.push_back({block.number, facts_.newest()});
  seat_->horizon = {start, start, span, start - block.rank * span};
  seat_->now = start;
  seat_->threads = volume(block.grid.threads);
  seat_->thread_views.clear();
  seat_->block_views = {};
  seat_->barrier_fact = 0;
}

void Ordering::tick() {
  if (seat_->now + 1 - horizon().start < horizon().span) {
    ++seat_->now;
  } else {
    has_run_out_ = true;
  }
}

Ordering::Views& Ordering::own_views() {
  seat_->thread_views.resize((seat_->threads + 31) / 32 * 32);
  return seat_->thread_views[thread_];
}

void Ordering::merge(Views& into, const Views& from) {
  for (const auto view : {&Views::acquired, &Views::seen, &Views::seen_in_block,
                          &Views::seen_at_lock, &Views::released, &Views::released_in_block}) {
    if (from.*view != 0) into.*view = facts_.join(into.*view, from.*view);
  }
  if (from.partner.exists()) into.partner = from.partner;
}

// A barrier is also a fence within its block.
void Ordering::pass_barrier() {
  tick();
  seat_->horizon.barrier = seat_->now;
  seat_->barrier_fact = 0;
  if (seat_->thread_views.empty()) return;
  Views& block = seat_->block_views;
  for (const Views& views : seat_->thread_views) merge(block, views);
  block.acquired = facts_.join(block.acquired, std::exchange(block.seen_in_block, 0));
  seat_->thread_views.clear();
}

void Ordering::advance(LaneClocks& clocks, unsigned lanes) const {
  if (lanes == ~0U) {
    clocks.whole_warp = seat_->now;
    return;
  }
  if (!clocks.lanes) clocks.lanes = std::make_unique<decltype(clocks.lanes)::element_type>();
  std::array<Moment, 32> joined{};
  for_each_bit(lanes, [&](int lane) {
    for (int j = 0; j < 32; ++j) joined[j] = std::max(joined[j], (*clocks.lanes)[lane][j]);
    joined[lane] = seat_->now;
  });
  for_each_bit(lanes, [&](int lane) { (*clocks.lanes)[lane] = joined; });
}

void Ordering::pass_collective(Lanes lanes, bool orders_writes) {
  tick();
  advance(seat_->met[lanes.warp], lanes.mask);
  if (orders_writes) advance(seat_->synced[lanes.warp], lanes.mask);
  if (seat_->thread_views.empty()) return;

  Views* const views = &seat_->thread_views[lanes.thread(0)];
  Views joined;
  for_each_bit(lanes.mask, [&](int lane) { merge(joined, views[lane]); });
  for_each_bit(lanes.mask, [&](int lane) {
    joined.flag = views[lane].flag;
    views[lane] = joined;
  });
}

// What a fence by this thread would publish. That includes what it has learnt from a flag without a
// fence of its own, so that the missing fence is reported only at this thread.
Knowledge Ordering::visible_now() {
  const std::size_t serial = horizon().start >> time_bits_;
  const Moment barrier = horizon().barrier;
  if (seat_->barrier_fact == 0) {
    const Views& block = seat_->block_views;
    seat_->barrier_fact = facts_.add(facts_.join(block.acquired, block.seen),
                                     subject(serial, Scope::block, 0), barrier);
  }
  const Views& views = own_views();
  Knowledge known = facts_.join(seat_->barrier_fact, facts_.join(views.acquired, views.seen));
  const auto add = [&](Scope scope, unsigned thread, Moment before) {
    if (before > barrier) known = facts_.add(known, subject(serial, scope, thread), before);
  };
  const LaneClocks& synced = seat_->synced[thread_ / 32];
  add(Scope::reads_of_warp, thread_, seat_->met[thread_ / 32].whole_warp);
  add(Scope::warp, thread_, synced.whole_warp);
  for (unsigned lane = 0; synced.lanes && lane < 32; ++lane) {
    add(Scope::thread, thread_ / 32 * 32 + lane, (*synced.lanes)[thread_ % 32][lane]);
  }
  add(Scope::thread, thread_, seat_->now);
  return known;
}

void Ordering::fence(Lanes lanes, Fence kind) {
  tick();
  for_each_bit(lanes.mask, [&](int lane) {
    switch_to(lanes.thread(lane));
    Views& views = own_views();
    if (kind.acquires) {
      const Knowledge seen = kind.whole_device ? facts_.join(views.seen, seat_->block_views.seen)
                                               : views.seen_in_block;
      views.acquired = facts_.join(views.acquired, seen);
      if (kind.whole_device) views.seen = views.seen_at_lock = 0;
      views.seen_in_block = 0;
    }
    if (!kind.releases) return;
    views.released_in_block = visible_now();  // which holds all that it released before
    if (kind.whole_device) views.released = views.released_in_block;
  });
}

void Ordering::signal(Lanes lanes, const void* key) {
  tick();
  Knowledge& known = signals_[{horizon().cluster_start, key}];
  // One fact about a whole warp is cheaper than 32, and the same where no lane knows more.
  if (lanes.mask == ~0U && seat_->thread_views.empty()) {
    switch_to(lanes.thread(0));
    known = facts_.add(facts_.join(known, visible_now()),
                       subject(horizon().start >> time_bits_, Scope::warp, thread_), seat_->now);
    seat_->thread_views.clear();
    return;
  }
  for_each_bit(lanes.mask, [&](int lane) {
    switch_to(lanes.thread(lane));
    known = facts_.join(known, visible_now());
  });
}

void Ordering::receive(Lanes lanes, const void* key) {
  const Knowledge known = signals_[{horizon().cluster_start, key}];
  for_each_bit(lanes.mask, [&](int lane) {
    switch_to(lanes.thread(lane));
    own_views().acquired = facts_.join(own_views().acquired, known);
  });
}

void Ordering::store_flag(const void* address, bool keeps_earlier) {
  if (!keeps_earlier && !flags_.empty()) flags_.erase(address);
  const Views& block = seat_->block_views;
  const Views& own = seat_->thread_views.empty() ? block : own_views();
  if (block.released_in_block == 0 && own.released_in_block == 0) return;
  Flag& flag = flags_[address];
  flag.for_device = facts_.join(flag.for_device, facts_.join(block.released, own.released));
  Knowledge& near = flag.for_block[horizon().start];
  near = facts_.join(near, facts_.join(block.released_in_block, own.released_in_block));
}

void Ordering::load_flag(const void* address, Access writer, bool in_shared_memory,
                         bool takes_lock) {
  Views& views = own_views();
  views.flag = address;
  if (!horizon().is_harmless(writer, thread_, in_shared_memory)) views.partner = writer;
  const auto flag = flags_.find(address);
  if (flag == flags_.end()) return;
  const auto& for_block = flag->second.for_block;
  if (in_shared_memory && for_block.lower_bound(horizon().cluster_start) == for_block.end()) return;
  const auto own = for_block.find(horizon().start);
  const Knowledge near = own != for_block.end() ? own->second : 0;
  const Knowledge all = facts_.join(flag->second.for_device, near);
  views.seen = facts_.join(views.seen, all);
  views.seen_in_block = facts_.join(views.seen_in_block, near);
  if (takes_lock) views.seen_at_lock = facts_.join(views.seen_at_lock, all);
}

bool Ordering::has_just_loaded(const void* address) const {
  return !seat_->thread_views.empty() && seat_->thread_views[thread_].flag == address;
}

bool Ordering::has_heard_from(Access access) const {
  const auto follows = [&](Access flag) {
    return flag.exists() && flag != access && in_same_block(flag, access) &&
           flag.moment() >= access.moment() &&
           (flag.thread() == access.thread() || flag.moment() > access.moment());
  };
  return follows(seat_->block_views.partner) ||
         (!seat_->thread_views.empty() && follows(seat_->thread_views[thread_].partner));
}

bool Ordering::covers(Knowledge Views::*view, Access access) {
  const std::size_t serial = serial_of(access);
  const auto subjects = {
      subject(serial, Scope::block, 0), subject(serial, Scope::warp, access.thread()),
      subject(serial, Scope::thread, access.thread()),
      access.writes() ? 0 : subject(serial, Scope::reads_of_warp, access.thread())};
  const auto has = [&](const Views& views) {
    return facts_.covers(views.*view, subjects, access.moment(), begun_[serial].too_old);
  };
  return has(seat_->block_views) ||
         (!seat_->thread_views.empty() && has(seat_->thread_views[thread_]));
}

Order Ordering::order_of(Access access) {
  if (horizon().is_harmless(access, thread_, false)) return Order::full;
  if (in_this_warp(access)) {
    const bool is_store = access.writes() && !access.is_atomic();
    const LaneClocks& clocks = (is_store ? seat_->synced : seat_->met)[thread_ / 32];
    if (access.moment() < clocks.between(thread_ % 32, access.thread() % 32)) return Order::full;
  }
  if (covers(&Views::acquired, access)) return Order::full;
  if (covers(&Views::seen_at_lock, access)) return Order::seen_at_lock;
  return covers(&Views::seen, access) ? Order::seen : Order::none;
}

}  // namespace gpuhost::emulator
