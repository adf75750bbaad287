// Checks that the right threads meet at barriers and collectives. A thread that leaves by `return`
// means to take no further part; one that runs on to the kernel's end has gone past the meeting.
// PTX does not tell these apart, so on the simulator both get a note.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "host/modules/emulator/analyses/scene.hpp"
#include "host/modules/emulator/runtime/lanes.hpp"

namespace gpuhost::emulator {
namespace {

constexpr Defect barrier_divergence{"barrier-divergence"};
constexpr Defect skipped_barrier{"skipped-barrier", Defect::Weight::note};
constexpr Defect warp_mask{"warp-mask"};
constexpr Defect absent_lanes{"absent-lanes", Defect::Weight::note};

unsigned lanes_of_warp(const Block& block, unsigned warp) {
  const std::uint64_t threads = volume(block.grid.threads) - 32 * std::uint64_t{warp};
  return threads >= 32 ? ~0U : (1U << threads) - 1;
}

class Convergence final : public Analysis {
 public:
  explicit Convergence(Findings& findings) : findings_(findings) {}

  // Only `cpu` tells a `return` from reaching the kernel's end. It runs one block at a time, so one
  // array is enough.
  void begin_block(const Block&, std::span<const Region* const>) override { ran_to_end_ = {}; }

  void end_threads(const Block&, Lanes lanes, bool ran_to_end) override {
    if (ran_to_end) ran_to_end_[lanes.warp] |= lanes.mask;
  }

  void pass_barrier(const Block& block, std::span<const Arrival> arrivals) override;
  void pass_collective(const Block& block, const Meeting& meeting) override;

  void break_collective(const Block& block, unsigned thread, Site site,
                        const std::string& cause) override {
    report_mask(block, thread, site, [&] { return cause; });
  }

 private:
  template <class Cause>
  void report_mask(const Block& block, unsigned thread, Site site, Cause cause) {
    findings_.add({&warp_mask, nullptr, site}, [&] {
      return Findings::Text{
          cause() + in_kernel(block.grid),
          {{"called", site, "by " + block.who(thread)}},
          "let every lane of the mask make the call, with a neutral value if it has "
          "no data; or take the mask from __ballot_sync before the branch"};
    });
  }

  void note_absent_threads(const Block& block, std::span<const Arrival> arrivals);
  void note_absent_lanes(const Block& block, const Meeting& meeting);
  void check_width(const Block& block, const Meeting& meeting);

  Findings& findings_;
  std::array<unsigned, 32> ran_to_end_{};  // lanes, for each warp
};

void Convergence::pass_barrier(const Block& block, std::span<const Arrival> arrivals) {
  const Arrival& first = arrivals.front();
  const auto waits = [&](const Arrival& arrival) {
    return Findings::Step{block.who(arrival.lanes.first_thread()) + " waits", arrival.site};
  };
  const char* const fix =
      "move __syncthreads() out of the branch or loop, so that all threads reach the same one";

  const auto stray = std::ranges::find_if(
      arrivals, [&](const Arrival& arrival) { return arrival.site != first.site; });
  if (stray != arrivals.end()) {
    return findings_.add({&barrier_divergence, nullptr, first.site}, [&] {
      return Findings::Text{
          "threads of one block wait at different barriers" + in_kernel(block.grid),
          {waits(first), waits(*stray)},
          fix};
    });
  }
  if (first.may_be_skipped) return note_absent_threads(block, arrivals);
  for (unsigned warp = 0; warp < ran_to_end_.size(); ++warp) {
    if (ran_to_end_[warp] == 0) continue;
    const unsigned gone = Lanes{warp, ran_to_end_[warp]}.first_thread();
    return findings_.add({&skipped_barrier, nullptr, first.site}, [&] {
      return Findings::Text{"only some threads of a block reach a barrier" + in_kernel(block.grid),
                            {waits(first), {block.who(gone) + " ran to the kernel's end"}},
                            fix};
    });
  }
}

void Convergence::note_absent_threads(const Block& block, std::span<const Arrival> arrivals) {
  std::array<unsigned, 32> present{};
  for (const Arrival& arrival : arrivals) present[arrival.lanes.warp] |= arrival.lanes.mask;
  for (unsigned warp = 0; 32 * std::uint64_t{warp} < volume(block.grid.threads); ++warp) {
    const Lanes gone{warp, lanes_of_warp(block, warp) & ~present[warp]};
    if (gone.mask == 0) continue;
    const Arrival& first = arrivals.front();
    return findings_.add({&skipped_barrier, nullptr, first.site}, [&] {
      return Findings::Text{
          "only some threads of a block reach a barrier" + in_kernel(block.grid),
          {{block.who(first.lanes.first_thread()) + " waits", first.site},
           {block.who(gone.first_thread()) + " has exited without it"}},
          "if __syncthreads() is inside a branch or loop that some threads skip, move it out. If "
          "those threads left by an early `return`, nothing is wrong"};
    });
  }
}

void Convergence::note_absent_lanes(const Block& block, const Meeting& meeting) {
  const WarpCall call = meeting.call();
  const Lanes lanes = meeting.lanes;
  const unsigned gone = call.mask & ~lanes.mask & lanes_of_warp(block, lanes.warp);
  if (gone == 0) return;
  const Site site = meeting.sites[std::countr_zero(lanes.mask)];
  findings_.add({&absent_lanes, nullptr, site}, [&] {
    return Findings::Text{
        fmt::format("{} with mask {:#010x} names {}, which exited without it{}", name_of(call.kind),
                    call.mask, describe_lanes(gone), in_kernel(block.grid)),
        {{"called", site, "by " + block.who(lanes.first_thread())}},
        "if the call is inside a branch, take its mask from __ballot_sync before the branch. If "
        "those lanes left by an early `return`, nothing is wrong"};
  });
}

void Convergence::check_width(const Block& block, const Meeting& meeting) {
  const WarpCall call = meeting.call();
  if (std::has_single_bit(call.width)) return;
  const Site site = meeting.sites[std::countr_zero(meeting.lanes.mask)];
  findings_.add({&warp_mask, nullptr, site, site}, [&] {
    return Findings::Text{fmt::format("{} has a width of {}, which is not a power of two{}",
                                      name_of(call.kind), call.width, in_kernel(block.grid)),
                          {{"called", site, "by " + block.who(meeting.lanes.first_thread())}},
                          "give it a width of 2, 4, 8, 16 or 32"};
  });
}

void Convergence::pass_collective(const Block& block, const Meeting& meeting) {
  const WarpCall call = meeting.call();
  const Lanes lanes = meeting.lanes;
  const unsigned absent = call.mask & ~lanes.mask;
  if (is_shuffle(call.kind)) check_width(block, meeting);
  if (absent == 0) return;
  if (meeting.may_be_skipped) note_absent_lanes(block, meeting);

  const auto report = [&](int lane, const std::string& cause) {
    const Site site = meeting.sites[lane];
    report_mask(block, lanes.thread(lane), site, [&] {
      return fmt::format("{} at {} with mask {:#010x} {}", name_of(call.kind),
                         findings_.line_of(site), call.mask, cause);
    });
  };
  if (const unsigned passed_by = absent & ran_to_end_[lanes.warp]; passed_by != 0) {
    return report(std::countr_zero(lanes.mask),
                  "names " + describe_lanes(passed_by) + ", which never arrived");
  }
  if (!is_shuffle(call.kind) || meeting.follows_results) return;
  for (unsigned rest = lanes.mask; rest != 0; rest &= rest - 1) {
    const int lane = std::countr_zero(rest);
    const int source = source_of(meeting.calls[lane], lane);
    if ((absent >> source & 1) == 0) continue;
    const bool exists = lanes.thread(source) < volume(block.grid.threads);
    return report(lane, fmt::format("reads lane {}, which {}", source,
                                    exists ? "has returned" : "the block does not have"));
  }
}

}  // namespace

std::unique_ptr<Analysis> check_convergence(Scene& scene) {
  return std::make_unique<Convergence>(scene.findings);
}

}  // namespace gpuhost::emulator
