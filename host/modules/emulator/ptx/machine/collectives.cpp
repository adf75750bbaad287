#include "host/modules/emulator/ptx/machine/collectives.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>

#include "host/modules/emulator/ptx/machine/sites.hpp"
#include "host/modules/emulator/ptx/machine/undefined_values.hpp"
#include "host/modules/emulator/ptx/machine/vectorised.hpp"
#include "host/modules/emulator/runtime/lanes.hpp"

namespace gpuhost::emulator::ptx {
namespace {

using Words = Each<std::uint32_t>;

struct Offers {
  const Words& members;
  const Words& values;
  const Words& seconds;
  const Words& thirds;
  Mask votes;
};

struct Answers {
  alignas(64) Words values;
  Mask flags = 0;
};

Offers offers_of(const Warp& warp, const Op& op) {
  const auto words = [&](int slot) -> const Words& { return warp.lanes<std::uint32_t>(op[slot]); };
  return {words(members_slot), words(value_slot), words(second_slot), words(third_slot),
          warp.predicate(op[vote_slot])};
}

void deliver(const Warp& warp, const Op& op, const Answers& answers, Mask lanes) {
  warp.write(op[result_slot], answers.values, lanes);
  warp.write_predicate(op[flag_slot], answers.flags, lanes);
}

// The third operand holds the bound in its low byte, and in the next one a mask of the bits that
// tell the warp's segments apart.
// Returns the lanes that read within those bounds; the others read themselves. This is source_of
// (runtime/lanes.hpp) for PTX, whose bounds can say more than a width in CUDA does.
Mask find_sources(Collective kind, const Offers& offers, Words& sources) {
  Mask flags = 0;
  for (int lane = 0; lane < warp_size; ++lane) {
    const int distance = offers.seconds[lane] & 31;
    const int segment = offers.thirds[lane] >> 8 & 31;
    const int bound = (lane & segment) | (offers.thirds[lane] & 31 & ~segment);
    const int source = kind == Collective::shuffle_up     ? lane - distance
                       : kind == Collective::shuffle_down ? lane + distance
                       : kind == Collective::shuffle_xor  ? lane ^ distance
                                                         : (lane & segment) | (distance & ~segment);
    const bool is_inside = kind == Collective::shuffle_up ? source >= bound : source <= bound;
    sources[lane] = is_inside ? source : lane;
    flags |= Warp::lane_bits[lane] & -Mask{is_inside};
  }
  return flags;
}

void shuffle(Collective kind, const Offers& offers, Mask lanes, Answers& answers) {
  Words sources;
  answers.flags = find_sources(kind, offers, sources);
  for (int lane = 0; lane < warp_size; ++lane) answers.values[lane] = offers.values[sources[lane]];
  if (lanes == all_lanes) return;

  // What an absent lane gives is undefined, but there are programs that rely on a GPU's 0.
  for (int lane = 0; lane < warp_size; ++lane) {
    answers.values[lane] &= -(lanes >> sources[lane] & 1);
  }
}

std::uint32_t reduce(std::uint32_t mode, const Words& values, Mask group) {
  return reduce_lanes(static_cast<Collective>(mode), group, [&](int lane) -> std::int64_t {
    if ((mode & compares_signed) != 0) return static_cast<std::int32_t>(values[lane]);
    return values[lane];
  });
}

Mask lanes_that_match(const Offers& offers, int lane) {
  Mask same = 0;
  for (int other = 0; other < warp_size; ++other) {
    const bool is_same = ((offers.values[other] ^ offers.values[lane]) |
                          (offers.seconds[other] ^ offers.seconds[lane])) == 0;
    same |= Warp::lane_bits[other] & -Mask{is_same};
  }
  return same;
}

// For the lanes of one mask.
void answer_group(std::uint32_t mode, const Offers& offers, Mask group, Answers& answers) {
  const Mask votes = offers.votes & group;
  std::uint32_t value = 0;
  bool flag = false;
  const auto kind = static_cast<Collective>(mode);
  // clang-format off
  switch (kind) {
    case Collective::sync: break;
    case Collective::ballot: value = votes; break;
    case Collective::any:
    case Collective::all:
    case Collective::uniform: flag = vote_passes(kind, votes, group); break;
    case Collective::elect:
      value = std::countr_zero(group);
      answers.flags |= group & -group;
      break;
    case Collective::match_any:
      for_each_bit(group, [&](int lane) {
        answers.values[lane] = lanes_that_match(offers, lane) & group;
      });
      return;
    case Collective::match_all:
      flag = (lanes_that_match(offers, std::countr_zero(group)) & group) == group;
      value = flag ? group : 0;
      break;
    default: value = reduce(mode, offers.values, group);
  }
  // clang-format on
  for_each_bit(group, [&](int lane) { answers.values[lane] = value; });
  if (flag) answers.flags |= group;
}

// Tiles of a warp may make the same call with different masks.
template <class Visit>
void for_each_group(const Offers& offers, Mask lanes, Visit visit) {
  for (Mask rest = lanes; rest != 0;) {
    const Mask group = (offers.members[std::countr_zero(rest)] & rest) | (rest & -rest);
    visit(group);
    rest &= ~group;
  }
}

void answer(std::uint32_t mode, const Offers& offers, Mask lanes, Answers& answers) {
  if (is_shuffle(static_cast<Collective>(mode))) {
    return shuffle(static_cast<Collective>(mode), offers, lanes, answers);
  }
  for_each_group(offers, lanes, [&](Mask group) { answer_group(mode, offers, group, answers); });
}

// CUDA's functions put 32 - width above the low byte of the third operand. A GPU reads five bits
// of that, and other code may leave anything in the rest.
std::uint8_t width_in(std::uint32_t third) {
  const int width = warp_size - (static_cast<std::int32_t>(third) >> 8);
  return width > warp_size + 1 && width < 256 ? width : warp_size - (third >> 8 & 31);
}

[[gnu::noinline]] void announce_meeting(ResidentWarp& warp, const Op& op, const Offers& offers,
                                        Mask lanes, const Each<Site>& sites) {
  const auto kind = static_cast<Collective>(op.mode);
  Words sources{};
  if (is_shuffle(kind)) find_sources(kind, offers, sources);
  std::array<WarpCall, warp_size> calls{};
  for_each_bit(lanes, [&](int lane) {
    calls[lane] = {offers.members[lane], kind, static_cast<std::uint8_t>(offers.seconds[lane] & 31),
                   width_in(offers.thirds[lane])};
  });
  const Block block = warp.block->for_events();
  for_each_group(offers, lanes, [&](Mask group) {
    const int first = std::countr_zero(group);
    const Meeting meeting{{warp.index, group}, calls, sites, !op.is_library, true};
    if (is_shuffle(kind)) shuffle_marks(warp, meeting, sources);
    if ((offers.members[first] >> first & 1) == 0) {
      announce<&Analysis::break_collective>(
          block, warp.thread(first), sites[first],
          std::string(name_of(calls[first].kind)) + " has a mask that leaves out its own lane");
    } else {
      announce<&Analysis::pass_collective>(block, meeting);
    }
  });
}

Mask partners_of(const Words& members, Mask lanes) {
  Mask partners = 0;
  for (int lane = 0; lane < warp_size; ++lane) {
    partners |= members[lane] & -Mask{(lanes & Warp::lane_bits[lane]) != 0};
  }
  return partners;
}

// `fixed` is the kind if that is known when this is compiled, and `sync` otherwise.
template <Collective fixed>
const Op* exchange(Warp& executing, const Op& op, Mask lanes) {
  ResidentWarp& warp = resident(executing);
  const Offers offers = offers_of(warp, op);
  if (lanes != warp.live && (partners_of(offers.members, lanes) & warp.live & ~lanes) != 0) {
    return warp.suspend(op, lanes, Path::collective);
  }
  if (analysing()) {
    Each<Site> sites;
    sites.fill(op.site);
    announce_meeting(warp, op, offers, lanes, sites);
  }
  Answers answers;
  answer(fixed == Collective::sync ? op.mode : static_cast<std::uint32_t>(fixed), offers, lanes,
         answers);
  deliver(warp, op, answers, lanes);
  return op.next();
}

const Op& op_of(const Path& path) { return path.op[-1]; }

Warp view_of(const ResidentWarp& warp, const Path& path) {
  Warp view = warp;
  view.banks[Slot::registers] = path.frame->registers.data();
  view.banks[Slot::numbers] = path.frame->function->numbers.data();
  return view;
}

bool waits_in(const Path& path, std::uint32_t mode) {
  return path.state == Path::collective && op_of(path).mode == mode;
}

void complete(ResidentWarp& warp, const Op& op) {
  const std::uint32_t mode = op.mode;
  alignas(64) Words members{}, values{}, seconds{}, thirds{};
  Offers offers{members, values, seconds, thirds, 0};
  Each<Site> sites{};
  Mask waiting = 0;
  for (const Path& path : warp.parked) {
    if (!waits_in(path, mode)) continue;
    const Offers own = offers_of(view_of(warp, path), op_of(path));
    for_each_bit(path.lanes, [&](int lane) {
      members[lane] = own.members[lane];
      values[lane] = own.values[lane];
      seconds[lane] = own.seconds[lane];
      thirds[lane] = own.thirds[lane];
      sites[lane] = op_of(path).site;
    });
    offers.votes |= own.votes & path.lanes;
    waiting |= path.lanes;
  }

  // A partner that waits with another mask is in another meeting, and will come to this one later.
  Mask done = 0;
  for_each_bit(waiting, [&](int lane) {
    Mask alike = 0;
    for_each_bit(waiting,
                 [&](int other) { alike |= Mask{members[other] == members[lane]} << other; });
    done |= Mask{(members[lane] & warp.live & ~alike) == 0} << lane;
  });
  if (done == 0) return;
  if (analysing()) announce_meeting(warp, op, offers, done, sites);
  Answers answers{};
  answer(mode, offers, done, answers);
  for (std::size_t i = 0, count = warp.parked.size(); i < count; ++i) {
    Path path = warp.parked[i];
    if (!waits_in(path, mode) || (path.lanes & done) == 0) continue;
    deliver(view_of(warp, path), op_of(path), answers, path.lanes & done);
    warp.parked[i] = {path.op, path.frame, path.lanes & done, Path::ready};
    path.lanes &= ~done;
    if (path.lanes != 0) warp.parked.push_back(path);
  }
}

}  // namespace

Handler collective_handler(Collective kind) {
  // clang-format off
  switch (kind) {
    case Collective::shuffle: return vectorised<exchange<Collective::shuffle>>();
    case Collective::shuffle_up: return vectorised<exchange<Collective::shuffle_up>>();
    case Collective::shuffle_down: return vectorised<exchange<Collective::shuffle_down>>();
    case Collective::shuffle_xor: return vectorised<exchange<Collective::shuffle_xor>>();
    default: return vectorised<exchange<Collective::sync>>();
  }
  // clang-format on
}

const Op* announce_gathering(Warp& executing, const Op& op, Mask lanes) {
  const ResidentWarp& warp = resident(executing);
  Each<WarpCall> calls;
  Each<Site> sites;
  calls.fill({lanes, Collective::sync});
  sites.fill(op.site);
  announce<&Analysis::pass_collective>(warp.block->for_events(),
                                       Meeting{{warp.index, lanes}, calls, sites});
  return op.next();
}

void complete_collectives(ResidentWarp& warp) {
  for (std::size_t i = 0; i < warp.parked.size(); ++i) {  // `complete` may add paths
    if (warp.parked[i].state == Path::collective) complete(warp, op_of(warp.parked[i]));
  }
}

Mask absent_partners(const ResidentWarp& warp, const Path& path) {
  const Offers offers = offers_of(view_of(warp, path), op_of(path));
  return partners_of(offers.members, path.lanes) & warp.live & ~path.lanes;
}

void announce_stuck_collectives(const ResidentWarp& warp) {
  Mask waiting = 0;
  for (const Path& path : warp.parked) waiting |= path.state > Path::polling ? path.lanes : 0;
  for (const Path& path : warp.parked) {
    const Mask elsewhere =
        path.state == Path::collective ? absent_partners(warp, path) & waiting : 0;
    if (elsewhere == 0) continue;
    const Op& op = op_of(path);
    announce<&Analysis::break_collective>(warp.block->for_events(),
                                          warp.thread(std::countr_zero(path.lanes)), op.site,
                                          fmt::format("{} at {} waits for {}, which wait elsewhere",
                                                      name_of(static_cast<Collective>(op.mode)),
                                                      line_of(op.site), describe_lanes(elsewhere)));
  }
}

}  // namespace gpuhost::emulator::ptx
