#include "host/modules/emulator/analyses/races/conflicts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <utility>

namespace gpuhost::emulator {
namespace {

constexpr Defect shared_race{"shared-race", Defect::Weight::cause};
constexpr Defect global_race{"global-race", Defect::Weight::cause};
constexpr Defect atomic_race{"atomic-race", Defect::Weight::cause};
constexpr Defect missing_fence{"missing-fence", Defect::Weight::cause};
constexpr Defect read_only_written{"read-only-written", Defect::Weight::cause};
constexpr Defect same_value_stored{"same-value", Defect::Weight::note};
constexpr Defect formal_race{"formal-race", Defect::Weight::note};
constexpr Defect peek_before_atomic{"peek-before-atomic", Defect::Weight::note};

const char* noun_for(Access access) {
  return access.is_atomic() ? name_of(access.kind()) : access.writes() ? "write" : "read";
}

}  // namespace

// Advice for a race within a block would not mend one between blocks, so the wider one is shown.
int Conflicts::weight_of(const Conflict& conflict) const {
  const bool one_block = ordering_.in_same_block(conflict.earlier, conflict.later);
  const bool one_warp = one_block && conflict.earlier.thread() / 32 == conflict.later.thread() / 32;
  return conflict.is_handed_over ? 3 : !one_block ? 2 : !one_warp ? 1 : 0;
}

void Conflicts::add(const Conflict& conflict) {
  const auto code_of = [](Access access) {
    return static_cast<std::uint64_t>(access.site()) << 4 | static_cast<unsigned>(access.role());
  };
  const auto [low, high] = std::minmax({code_of(conflict.earlier), code_of(conflict.later)});
  const auto [known, is_new] = index_.try_emplace(
      {identity_of(conflict.region), (high << 20 | low) << 4 | conflict.kind}, entries_.size());
  if (is_new) entries_.push_back({conflict});
  Entry& entry = entries_[known->second];
  ++entry.count;
  if (weight_of(conflict) > weight_of(entry.example)) {
    const bool was_update = entry.example.is_update;
    entry.example = conflict;
    entry.example.is_update |= was_update;
  }
}

void Conflicts::excuse(Site read, Effect atomic) {
  (atomic == Effect::swaps ? before_swaps_ : before_others_).insert(read);
}

// Null for what is no defect after all.
const Defect* Conflicts::defect_of(const Conflict& conflict) const {
  if (conflict.kind == Conflict::same_value) return &same_value_stored;
  if (conflict.kind == Conflict::broken_promise) return &read_only_written;
  const Access plain = conflict.earlier.is_plain() ? conflict.earlier : conflict.later;
  const bool has_atomic = conflict.earlier.is_atomic() || conflict.later.is_atomic();
  if (has_atomic && plain.is_plain() && !plain.writes()) {
    if (before_swaps_.contains(plain.site())) return nullptr;  // the swap validates the value
    if (plain.role() == Role::peek && before_others_.contains(plain.site())) {
      return &peek_before_atomic;
    }
  }
  if (conflict.kind == Conflict::formal_race) return &formal_race;
  if (conflict.kind != Conflict::race) return &missing_fence;
  return has_atomic ? &atomic_race : conflict.region->is_shared() ? &shared_race : &global_race;
}

std::string Conflicts::headline_of(const Conflict& conflict, const Defect& defect) const {
  const Place where{nullptr, conflict.region, static_cast<std::ptrdiff_t>(conflict.offset)};
  const std::string place = describe_element(where, static_cast<std::ptrdiff_t>(conflict.bytes));
  if (&defect == &same_value_stored) return "threads store the same value to " + place;
  if (&defect == &read_only_written) {
    return "read-only load of " + place + ", which the same kernel writes";
  }
  if (&defect == &peek_before_atomic) {
    return "plain read of " + place +
           " races with atomics; that is harmless if the value only decides whether to call the "
           "atomic";
  }
  if (conflict.kind == Conflict::race) {
    return fmt::format("{} and {} of {} can happen in either order", noun_for(conflict.earlier),
                       noun_for(conflict.later), place);
  }
  const std::string pair =
      fmt::format("{} after {} of {}", noun_for(conflict.later), noun_for(conflict.earlier), place);
  if (conflict.kind == Conflict::stale_read) return pair + " may get the old value from a cache";
  if (conflict.kind == Conflict::unfenced_lock) {
    return pair + " under a lock that was taken without a fence";
  }
  return pair + " is formally a race, though in this run no cache held an old value";
}

// The line of a barrier that stands between the two accesses in the source. Empty if none does.
std::string Conflicts::barrier_between(const Conflict& conflict) const {
  const auto ends = findings_.lines_of({conflict.earlier.site(), conflict.later.site()});
  const auto [first, last] = std::minmax({file_and_line(ends[0]), file_and_line(ends[1])});
  for (const std::string& line : findings_.lines_of({barriers_.begin(), barriers_.end()})) {
    const auto place = file_and_line(line);
    if (first.first == last.first && first < place && place < last) return line;
  }
  return "";
}

std::string Conflicts::fix_for_race(const Conflict& conflict) const {
  const Access earlier = conflict.earlier;
  const Access later = conflict.later;
  const bool has_atomic = earlier.is_atomic() || later.is_atomic();
  const bool one_block = ordering_.in_same_block(earlier, later);
  if (!earlier.is_plain() && !later.is_plain() && !one_block &&
      (earlier.role() == Role::block_atomic || later.role() == Role::block_atomic)) {
    return "a _block atomic is atomic only within its block; drop the suffix";
  }
  if (conflict.is_handed_over) {
    return "the first thread signals with a flag, but nothing makes its access visible "
           "first; "
           "call __threadfence() before setting the flag, and again after reading it";
  }
  if (const std::string barrier = one_block ? barrier_between(conflict) : ""; !barrier.empty()) {
    return "the barrier at " + barrier +
           " did not separate them; if they are in a loop, one iteration races with the next, so "
           "put another __syncthreads() at the loop's end";
  }
  std::string fix = one_block ? "put __syncthreads() between the two"
                    : conflict.region->is_shared()
                        ? "put the cluster's sync() between the two"
                        : "blocks run in any order, so move the second access to a later kernel, "
                          "or signal with __threadfence() and then an atomic flag";
  if (one_block && earlier.thread() / 32 == later.thread() / 32) {
    fix += ", or __syncwarp() if only one warp is involved (its lanes do not run in lockstep)";
  }
  if (has_atomic) return fix + "; or make both accesses atomic";
  if (earlier.writes() && (later.writes() || conflict.is_update)) {
    return "if threads update one element, use an atomic such as atomicAdd, or give each thread "
           "its own element; "
           "otherwise " +
           fix;
  }
  return fix;
}

std::string Conflicts::fix_for(const Conflict& conflict, const Defect& defect) const {
  if (&defect == &same_value_stored || &defect == &peek_before_atomic) return "";
  if (&defect == &read_only_written) {
    return "__ldg and `const __restrict__` promise that nothing writes there during the kernel; "
           "pass separate arrays, or drop the promise";
  }
  if (conflict.kind == Conflict::race) return fix_for_race(conflict);
  return fmt::format("call __threadfence() in the second thread, after it has {}",
                     conflict.kind == Conflict::unfenced_lock ? "taken the lock" : "read the flag");
}

void Conflicts::report(const Grid& grid) {
  for (const Entry& entry : entries_) {
    const Conflict& conflict = entry.example;
    const Defect* const defect = defect_of(conflict);
    if (defect == nullptr) continue;
    const auto step = [&](Access access) {
      return step_of(access.kind(), access.site(), {grid, ordering_.block_of(access)},
                     access.thread());
    };
    const auto write = [&] {
      return Findings::Text{headline_of(conflict, *defect) + in_kernel(grid),
                            {step(conflict.earlier), step(conflict.later)},
                            fix_for(conflict, *defect)};
    };
    findings_.add(
        {defect, identity_of(conflict.region), conflict.earlier.site(), conflict.later.site()},
        write, entry.count);
  }
  entries_.clear();
  index_.clear();
  barriers_.clear();
  before_swaps_.clear();
  before_others_.clear();
}

}  // namespace gpuhost::emulator
