// Finds accesses to the same bytes that CUDA does not order: by two tasks, or by a task and the
// host.
//
// Each line of a task leaves a footprint in each region that it touches. Footprints are kept until
// the host has waited for their task, since only then is all later work ordered after it.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "host/modules/emulator/analyses/host/byte_set.hpp"
#include "host/modules/emulator/analyses/scene.hpp"
#include "host/modules/emulator/runtime/host_events.hpp"
#include "host/modules/emulator/runtime/lanes.hpp"
#include "host/modules/emulator/runtime/page_guard.hpp"
#include "host/modules/emulator/runtime/timeline.hpp"

namespace gpuhost::emulator {
namespace {

constexpr Defect stream_race{"stream-race", Defect::Weight::cause};
constexpr Defect host_race{"host-race"};
constexpr Defect partial_check{"partial-check", Defect::Weight::note};

// For each region. A program that never waits would otherwise fill the memory.
constexpr std::size_t most_footprints = 256;

// A task, and whether it has made a fence for the whole device. Its footprints share it.
struct Walker {
  Task task;
  bool has_fenced = false;
};

struct Footprint {
  std::shared_ptr<const Walker> walker;
  const Region* region;
  Site site;
  AccessKind kind;
  ByteSet bytes;
  bool is_flag = false;                  // from which the host may learn how far the work has come
  std::vector<const Footprint*> rivals;  // while its task runs: those that it must not overlap

  Findings::Step step() const {
    const Task& task = walker->task;
    return {name_of(kind), site,
            fmt::format("by {}, started at {} in {}", task.what, task.line, task.stream)};
  }
};

const char* verb_of(AccessKind kind) { return is_store(kind) ? "write" : "read"; }

std::string fix_between(const Task& earlier, const Task& later) {
  if (earlier.call == later.call) return "make the graph's second node depend on the first";
  return fmt::format(
      "{}use one stream for both, or record an event after the first and pass it to "
      "cudaStreamWaitEvent before the second",
      earlier.is_non_blocking != later.is_non_blocking
          ? "a non-blocking stream is not even ordered with the default one; "
          : "");
}

class StreamRaces final : public HostAnalysis {
 public:
  explicit StreamRaces(Findings& findings) : findings_(findings) { start_page_guard(); }

  void begin_task(const Task& task) override {
    open_all_pages();
    walker_ = std::make_shared<Walker>(Walker{task});
    polls_host_ = false;
  }

  void end_task(const Task& task) override {
    for (const auto& [key, footprint] : own_) footprint->rivals = {};
    const Region* last = nullptr;
    for (const auto& [key, footprint] : std::exchange(own_, {})) {
      if (std::exchange(last, std::get<0>(key)) != std::get<0>(key)) trim(*last);
    }
    recent_ = {};
    Turn::current()->clock.join(walker_->task.past);  // a flag may have ordered it after more
    walker_ = nullptr;
    // The host may have talked to it while it ran, when no page was closed.
    if (polls_host_) forget(task.past);
    guard_pages();
  }

  void complete(const Clock& clock) override {
    completed_ = clock;
    if (walker_) return;  // which may be comparing itself with those footprints
    open_all_pages();
    guard_pages();
  }

  void release(const Region& region) override {
    dropped_.erase(&region);
    if (!footprints_.contains(&region)) return;
    open_all_pages();
    // A stream that frees memory counts as writing it.
    if (walker_ && walker_->task.what == free_task) {
      mark(footprint_for(region, no_site, AccessKind::write), 0, region.layout.bytes);
    }
    std::erase_if(own_, [&](const auto& entry) { return std::get<0>(entry.first) == &region; });
    recent_ = {};
    footprints_.erase(&region);
    if (!walker_) guard_pages();
  }

  void copy(const Place& to, const Place& from, std::size_t bytes) override {
    if (!walker_) return;
    if (from.region != nullptr) {
      mark(footprint_for(*from.region, no_site, AccessKind::read), from.offset, bytes);
    }
    if (to.region != nullptr) {
      mark(footprint_for(*to.region, no_site, AccessKind::write), to.offset, bytes);
    }
  }

  void fence(const Block&, Lanes, Fence fence) override {
    if (walker_ && fence.whole_device) walker_->has_fenced = true;
  }

  void access(const Block&, const Request& request) override {
    if (!request.is_inside || request.region->is_shared() || !walker_) return;
    const Region& region = *request.region;
    Footprint& footprint = footprint_for(region, request.site, request.kind);
    if (!is_plain(request.kind) && region.layout.space == Space::managed) {
      polls_host_ |= !is_store(request.kind) && !is_data(request.purpose);
      footprint.is_flag |= request.kind != AccessKind::atomic_write ||
                           request.effect == Effect::overwrites || walker_->has_fenced;
    }
    if (request.pattern != Request::scattered) {
      return mark(footprint, request.offsets[std::countr_zero(request.lanes.mask)],
                  request.bytes * (request.pattern == Request::adjacent ? 32 : 1));
    }
    for_each_bit(request.lanes.mask,
                 [&](int lane) { mark(footprint, request.offsets[lane], request.bytes); });
  }

  void host_access(const Place& place, std::size_t bytes, AccessKind kind, Site site) override {
    hear_flags(place);
    if (!is_atomic(kind)) check_host(place, bytes, kind, {name_of(kind), site, "by the host"});
  }

  void trap(const Place& place, std::size_t bytes, AccessKind kind,
            const std::string& line) override {
    hear_flags(place);
    check_host(place, bytes, kind, {name_of(kind), no_site, "at " + line + " by the host"});
  }

 private:
  Footprint& footprint_for(const Region& region, Site site, AccessKind kind) {
    const std::size_t hash =
        5 * static_cast<std::size_t>(site) + 37 * region.slot + static_cast<std::size_t>(kind);
    Footprint*& recent = recent_[hash % recent_.size()];
    if (recent == nullptr || recent->site != site || recent->region != &region ||
        recent->kind != kind) {
      recent = &look_up(region, site, kind);
    }
    return *recent;
  }

  [[gnu::noinline]] Footprint& look_up(const Region& region, Site site, AccessKind kind) {
    Footprint*& own = own_[{&region, site, kind}];
    if (own != nullptr) return *own;
    note_if_dropped(region);
    std::list<Footprint>& all = footprints_[&region];
    own = &all.emplace_back(Footprint{walker_, &region, site, kind});
    for (const Footprint& other : all) {
      const bool matters = is_plain(kind) || is_plain(other.kind)
                               ? is_store(kind) || is_store(other.kind)
                               : other.walker->has_fenced;
      if (matters && !walker_->task.past.has(other.walker->task.moment)) {
        own->rivals.push_back(&other);
      }
    }
    return *own;
  }

  void mark(Footprint& footprint, std::size_t offset, std::size_t bytes) {
    footprint.bytes.add(offset, bytes);
    for (const Footprint* const rival : footprint.rivals) {
      if (const auto common = rival->bytes.find(offset, bytes)) {
        return meet(footprint, *rival, *common);
      }
    }
  }

  // Each pair meets only once, so a finding counts tasks and not bytes.
  [[gnu::cold]] void meet(Footprint& later, const Footprint& earlier, std::size_t offset) {
    std::erase(later.rivals, &earlier);
    Task& task = walker_->task;
    if (task.past.has(earlier.walker->task.moment)) return;
    // Kernels can order themselves with a fence and a flag, as in a lock.
    if (!is_plain(later.kind) && !is_plain(earlier.kind)) {
      return task.past.join(earlier.walker->task.past);
    }
    findings_.add({&stream_race, later.region, earlier.site, later.site}, [&] {
      return Findings::Text{
          fmt::format("{} and {} of {}, by work that may run at the same time",
                      verb_of(earlier.kind), verb_of(later.kind),
                      describe({nullptr, later.region, static_cast<std::ptrdiff_t>(offset)})),
          {earlier.step(), later.step()},
          fix_between(earlier.walker->task, task)};
    });
  }

  // Only the first access to a page is heard, so any in a flag's region counts as reading the flag.
  void hear_flags(const Place& place) {
    const auto found = footprints_.find(place.region);
    if (walker_ || found == footprints_.end()) return;
    if (std::ranges::none_of(found->second, &Footprint::is_flag)) return;
    Clock learnt;
    for (const Footprint& footprint : found->second) {
      if (footprint.is_flag) learnt.join(footprint.walker->task.past);
    }
    forget(learnt);
  }

  void check_host(const Place& place, std::size_t bytes, AccessKind kind,
                  const Findings::Step& step) {
    if (!place.is_inside || place.region->layout.space != Space::managed) return;
    const auto found = footprints_.find(place.region);
    if (found == footprints_.end()) return;
    for (const Footprint& other : found->second) {
      if (other.walker == walker_ || (completed_ && completed_->has(other.walker->task.moment))) {
        continue;
      }
      if (!is_store(kind) && !is_store(other.kind)) continue;
      const std::optional<std::size_t> common = other.bytes.find(place.offset, bytes);
      if (!common) continue;
      return findings_.add({&host_race, place.region, other.site, step.site}, [&] {
        return Findings::Text{
            fmt::format("{} of {} by the host, while queued work may still {} it", verb_of(kind),
                        place.region->element(static_cast<std::ptrdiff_t>(*common)),
                        verb_of(other.kind)),
            {other.step(), step},
            "the call that starts such work returns before it is done; first wait with "
            "cudaStreamSynchronize or cudaDeviceSynchronize"};
      });
    }
  }

  void trim(const Region& region) {
    std::list<Footprint>& all = footprints_[&region];
    std::size_t bytes = 0;
    for (const Footprint& footprint : all) bytes += footprint.bytes.memory_bytes();
    while (all.size() > most_footprints || bytes > region.layout.bytes + (1 << 20)) {
      bytes -= all.front().bytes.memory_bytes();
      const Moment moment = all.front().walker->task.moment;
      dropped_[&region][moment.chain] = moment;
      all.pop_front();
    }
  }

  void note_if_dropped(const Region& region) {
    const auto found = dropped_.find(&region);
    if (found == dropped_.end()) return;
    for (const auto& [chain, moment] : found->second) {
      if (walker_->task.past.has(moment)) continue;
      findings_.add({&partial_check, &region}, [&] {
        return Findings::Text{"so much queued work uses " + region.name +
                                  " that races between streams may have been missed",
                              {},
                              "check fewer launches, or wait for the device now and then"};
      });
    }
  }

  void forget(const Clock& done) {
    for (auto& [region, all] : footprints_) {
      all.remove_if([&](const Footprint& one) { return done.has(one.walker->task.moment); });
    }
    std::erase_if(footprints_, [](const auto& entry) { return entry.second.empty(); });
  }

  // Closes all pages from the first footprint to the last, which costs few system calls.
  void guard_pages() {
    if (completed_) forget(*std::exchange(completed_, std::nullopt));
    for (const auto& [region, all] : footprints_) {
      if (region->layout.space != Space::managed) continue;
      for (const bool stores : {false, true}) {
        std::size_t first = SIZE_MAX, end = 0;
        for (const Footprint& footprint : all) {
          if (is_store(footprint.kind) != stores) continue;
          first = std::min(first, footprint.bytes.first());
          end = std::max(end, footprint.bytes.end());
        }
        close_pages(*region, first, end, stores);
      }
    }
  }

  Findings& findings_;
  std::map<const Region*, std::list<Footprint>> footprints_;        // the oldest first
  std::map<const Region*, std::map<std::size_t, Moment>> dropped_;  // the latest of each chain
  std::optional<Clock> completed_;  // tasks whose footprints have yet to be forgotten

  // Of the task that is running.
  std::shared_ptr<Walker> walker_;
  bool polls_host_ = false;
  std::map<std::tuple<const Region*, Site, AccessKind>, Footprint*> own_;
  std::array<Footprint*, 256> recent_{};
};

}  // namespace

std::unique_ptr<Analysis> check_streams(Scene& scene) {
  return std::make_unique<StreamRaces>(scene.findings);
}

}  // namespace gpuhost::emulator
