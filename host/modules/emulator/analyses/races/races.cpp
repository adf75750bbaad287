// Finds races: two accesses to one place, at least one of them a store, that nothing orders.
//
// Each access is compared with the earlier ones that the history (history.hpp) has kept for its
// place, and the ordering (ordering.hpp) says whether CUDA puts them in sequence. A pair that fails
// is a suspect until the next store, or until its thread stops running. Only then is it known
// whether a store changed the value, or a read was the first half of an update. It then goes to the
// conflicts (conflicts.hpp).
#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "host/modules/emulator/analyses/races/conflicts.hpp"
#include "host/modules/emulator/analyses/races/history.hpp"
#include "host/modules/emulator/analyses/scene.hpp"
#include "host/modules/emulator/runtime/lanes.hpp"

namespace gpuhost::emulator {
namespace {

constexpr Defect partial_check{"partial-check", Defect::Weight::note};

Role role_of(const Request& request) {
  const Purpose purpose = request.purpose;
  // clang-format off
  switch (request.kind) {
    case AccessKind::read:
      if (request.is_read_only) return Role::read_only_read;
      return purpose == Purpose::only_compared || purpose == Purpose::unknown ? Role::peek : Role::read;
    case AccessKind::write: return Role::write;
    case AccessKind::volatile_read: return is_data(purpose) ? Role::volatile_read : Role::poll;
    case AccessKind::volatile_write: return Role::volatile_write;
    case AccessKind::atomic_read: return Role::atomic_read;
    case AccessKind::atomic_write: return purpose == Purpose::none ? Role::blind_atomic : Role::atomic_write;
    default: return Role::block_atomic;
  }
  // clang-format on
}

// An atomic that keeps an extreme, or whose own result is tested, decides the matter anew.
bool makes_up_for_stale_read(const Request& request) {
  const bool is_tested =
      request.purpose == Purpose::compared || request.purpose == Purpose::only_compared;
  return request.effect == Effect::swaps || request.effect == Effect::keeps_extreme ||
         (request.kind == AccessKind::atomic_write && is_tested);
}

class Races final : public Analysis {
 public:
  explicit Races(Scene& scene)
      : findings_(scene.findings), unwritten_(scene.unwritten), conflicts_(findings_, ordering_) {}

  void allocate(const Region& region) override { history_.allocate(region); }
  void release(const Region& region) override { history_.release(region); }

  void begin_launch(const Grid& grid) override {
    ordering_.begin_launch(volume(grid.blocks));
    history_.begin_launch(grid);
  }
  void end_launch(const Grid& grid) override;
  void begin_block(const Block& block, std::span<const Region* const>) override {
    ordering_.begin_block(block);
  }
  void end_turn() override { settle(); }
  void access(const Block& block, const Request& request) override;

  void pass_barrier(const Block& block, std::span<const Arrival> arrivals) override {
    conflicts_.add_barrier(arrivals.front().site);
    in(block).pass_barrier();
  }
  void pass_collective(const Block& block, const Meeting& meeting) override {
    const WarpCall call = meeting.call();
    in(block).pass_collective({meeting.lanes.warp, call.mask}, call.kind == Collective::sync);
  }
  void fence(const Block& block, Lanes lanes, Fence kind) override { in(block).fence(lanes, kind); }
  void signal(const Block& block, Lanes lanes, const void* key) override {
    in(block).signal(lanes, key);
  }
  void receive(const Block& block, Lanes lanes, const void* key) override {
    in(block).receive(lanes, key);
  }

 private:
  struct Suspect {
    Conflict conflict;
    std::array<char, 16> old_value;
  };

  // One lane's access to one cell.
  struct Visit {
    const Request& request;
    int lane;
    std::size_t offset;
    ShadowPage& page;
    Access access;
  };

  Ordering& in(const Block& block) {
    ordering_.switch_to(block);
    return ordering_;
  }

  [[gnu::noinline]] void follow(const Request& request, int lane, Role role);
  void visit(const Visit& visit);
  bool conflict(const Visit& visit, Access earlier) const;
  bool suspect_if_unordered(const Visit& visit, Access earlier);
  void suspect(const Visit& visit, Access earlier, Conflict::Kind kind);
  void note_updates(const Request& request);
  void settle();

  Findings& findings_;
  const Unwritten& unwritten_;
  Ordering ordering_;
  Conflicts conflicts_;
  History history_;
  std::vector<Suspect> suspects_;
};

void Races::access(const Block& block, const Request& request) {
  const Region* const region = request.region;
  if (region == nullptr || region->layout.space == Space::constant || ordering_.has_run_out()) {
    return;
  }
  if (region->is_input && request.kind == AccessKind::read) return;
  if (!suspects_.empty() && (is_store(request.kind) || suspects_.size() > 4096)) {
    if (is_store(request.kind)) note_updates(request);
    settle();
  }

  const Role role = role_of(request);
  in(block).switch_to(request.lanes.thread(0));
  unsigned rest =
      history_.add_quickly(request, ordering_.now(role, request.site), ordering_.horizon());
  for (; rest != 0; rest &= rest - 1) {
    const int lane = std::countr_zero(rest);
    if (region->holds(request.offsets[lane], request.bytes)) follow(request, lane, role);
  }
}

void Races::follow(const Request& request, int lane, Role role) {
  const Region& region = *request.region;
  const std::size_t start = request.offsets[lane];
  const void* const address = region.start + start;
  ordering_.switch_to(request.lanes.thread(lane));

  // No reader can poll a place that held garbage before, and hardly any polls a float. Such a store
  // is data, and needs a fence like a plain one.
  if (role == Role::volatile_write &&
      (region.layout.is_real || unwritten_.any(region, start, request.bytes))) {
    role = Role::write;
  }
  if (role == Role::volatile_read && ordering_.has_just_loaded(address)) role = Role::poll;
  const Access access = ordering_.now(role, request.site);

  const unsigned shift = std::countr_zero(start | request.bytes | 16);
  for (std::size_t offset = start; offset < start + request.bytes;) {
    ShadowPage& page = history_.page_at(region, offset, shift);
    const bool reads_flag = !access.is_plain() && role != Role::volatile_write &&
                            role != Role::volatile_read && request.purpose != Purpose::none;
    if (reads_flag && offset == start) {
      ordering_.load_flag(address, page.cell_at(offset).flag_write, region.is_shared(),
                          request.effect == Effect::swaps);
    }
    visit({request, lane, offset, page, access});
    offset += std::size_t{1} << page.shift;
  }
  if (access.writes() && !access.is_plain()) ordering_.store_flag(address, access.is_atomic());
}

void Races::visit(const Visit& visit) {
  const auto& [request, lane, offset, page, access] = visit;
  const bool shared = request.region->is_shared();
  const Horizon& horizon = ordering_.horizon();
  Cell& cell = page.cell_at(offset);

  bool found = false;
  for (const Access earlier : {cell.flag_write, cell.plain_write, cell.last_read, cell.other}) {
    if (!earlier.exists()) continue;
    if ((earlier.role() == Role::read_only_read && access.writes()) ||
        (request.is_read_only && earlier.writes())) {
      if (!std::exchange(found, true)) suspect(visit, earlier, Conflict::broken_promise);
    } else if (makes_up_for_stale_read(request) && earlier.role() <= Role::peek &&
               ordering_.in_this_warp(earlier)) {
      conflicts_.excuse(earlier.site(), request.effect);
    }
  }
  const auto check = [&](Access earlier) {
    return !horizon.is_harmless(earlier, visit.access.thread(), shared) &&
           conflict(visit, earlier) && suspect_if_unordered(visit, earlier);
  };
  // The atomics on one word form a chain, so a store that follows the last one follows them all.
  // That is how the last block resets a counter.
  const bool resets_counter = access.writes() && cell.other.is_atomic();
  found = found || check(cell.flag_write) || check(cell.plain_write) || check(cell.last_read);
  if (!found && !resets_counter) check(cell.other);

  const std::uint8_t line = ShadowPage::lines_of(offset, 1);
  if (access.writes()) page.stale |= page.cached & line;
  if (access.is_plain() && !access.writes()) page.cached |= line;
  page.has_read_only_reads |= request.is_read_only;
  if (access.role() == Role::write) {
    cell = {access};
    return;
  }
  if (access.is_atomic() && cell.last_read.is_atomic()) {
    cell.last_read = Access();  // this follows it
  }
  remember(cell, access.writes() ? cell.flag_write : cell.last_read, access, horizon, shared);
}

// Whether two accesses to one place need something to order them.
bool Races::conflict(const Visit& visit, Access earlier) const {
  const Region& region = *visit.request.region;
  const Access later = visit.access;
  const auto either = [&](Role role) { return earlier.role() == role || later.role() == role; };
  if (!earlier.writes() && !later.writes()) return false;
  if (earlier.is_plain() || later.is_plain()) return true;
  if (either(Role::block_atomic) && !ordering_.horizon().in_block(earlier)) return true;
  if (earlier.is_atomic() || later.is_atomic()) {
    // A volatile store may set a flag that an atomic polls. Beside any other, one of them is lost,
    // unless the thread has first read that store: accesses to one word keep their order.
    return either(Role::volatile_write) && either(Role::blind_atomic) &&
           !ordering_.has_just_loaded(region.start + visit.offset);
  }
  // `volatile` makes a flag, but it neither keeps a warp in step nor makes an update atomic.
  if (either(Role::volatile_read) || (region.is_shared() && ordering_.in_this_warp(earlier))) {
    return true;
  }
  return earlier.writes() && later.writes() &&
         !ordering_.is_fenced_flag(region.start + visit.offset);
}

bool Races::suspect_if_unordered(const Visit& visit, Access earlier) {
  const Order order = ordering_.order_of(earlier);
  if (order == Order::full) return false;
  const Access later = visit.access;
  if (order == Order::none) {
    suspect(visit, earlier, Conflict::race);
    return true;
  }
  // Whoever has taken a lock or a counter may store to it.
  if (later.writes() && ordering_.has_just_loaded(visit.request.region->start + visit.offset)) {
    return false;
  }
  if (order == Order::seen_at_lock) {
    suspect(visit, earlier, Conflict::unfenced_lock);
    return true;
  }
  if (!later.is_plain()) return false;  // it does not go through a multiprocessor's cache
  const bool is_stale = !later.writes() && !ordering_.horizon().in_block(earlier) &&
                        !visit.request.region->is_shared() &&
                        (visit.page.stale & ShadowPage::lines_of(visit.offset, 1)) != 0;
  suspect(visit, earlier, is_stale ? Conflict::stale_read : Conflict::formal_race);
  return true;
}

void Races::suspect(const Visit& visit, Access earlier, Conflict::Kind kind) {
  const Request& request = visit.request;
  const std::size_t bytes = std::size_t{1} << visit.page.shift;
  Suspect& suspect =
      suspects_.emplace_back(Suspect{{kind, request.region, visit.offset, bytes, earlier,
                                      visit.access, ordering_.has_heard_from(earlier)}});
  std::memcpy(suspect.old_value.data(), request.region->start + visit.offset, bytes);

  // The stores of one request are all made later, so memory does not hold the earlier lane's yet.
  const int other = earlier.thread() % 32;
  if (request.stored == nullptr || !earlier.writes() || !ordering_.in_this_warp(earlier) ||
      other >= visit.lane || (request.lanes.mask >> other & 1) == 0 ||
      request.offsets[other] != request.offsets[visit.lane]) {
    return;
  }
  std::array<char, 64> theirs{}, ours{};
  request.stored->copy(other, theirs.data());
  request.stored->copy(visit.lane, ours.data());
  if (theirs == ours && kind == Conflict::race) suspect.conflict.kind = Conflict::same_value;
  conflicts_.add(suspect.conflict);
  suspects_.pop_back();
}

void Races::note_updates(const Request& request) {
  for (Suspect& suspect : suspects_) {
    Conflict& conflict = suspect.conflict;
    const unsigned lane = conflict.later.thread() % 32;
    conflict.is_update = conflict.region == request.region &&
                         (request.lanes.mask >> lane & 1) != 0 &&
                         conflict.offset == static_cast<std::size_t>(request.offsets[lane]);
  }
}

void Races::settle() {
  const auto only_stores = [](Access access) { return access.writes() && !access.is_atomic(); };
  for (auto& [conflict, old_value] : suspects_) {
    if (conflict.kind == Conflict::race && only_stores(conflict.earlier) &&
        only_stores(conflict.later) &&
        std::memcmp(conflict.region->start + conflict.offset, old_value.data(), conflict.bytes) ==
            0) {
      conflict.kind = Conflict::same_value;
    }
    conflicts_.add(conflict);
  }
  suspects_.clear();
}

void Races::end_launch(const Grid& grid) {
  settle();
  conflicts_.report(grid);
  if (!history_.end_launch() && !ordering_.has_run_out()) return;
  findings_.add({&partial_check}, [&] {
    return Findings::Text{
        "kernel " + grid.name +
            " does so much that races between accesses far apart in time may have "
            "been missed",
        {},
        "check a smaller size"};
  });
}

}  // namespace

std::unique_ptr<Analysis> check_races(Scene& scene) { return std::make_unique<Races>(scene); }

}  // namespace gpuhost::emulator
