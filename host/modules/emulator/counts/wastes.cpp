#include "host/modules/emulator/counts/wastes.hpp"

#include <gpuhost/occupancy.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "host/modules/emulator/runtime/lanes.hpp"

namespace gpuhost::emulator {
namespace {

// A cure changes one instruction's labour to what it would be without a waste, and says whether the
// instruction had that waste.
using Cure = std::function<bool(Labour& labour)>;

double ratio(std::uint64_t part, std::uint64_t whole) {
  return static_cast<double>(part) / static_cast<double>(std::max<std::uint64_t>(whole, 1));
}

void drop_waits(Labour& labour, Traffic::Figure which, double share = 1) {
  labour.steps.waits -= static_cast<std::uint64_t>(share * labour.figures[which]);
  labour.figures[which] *= 1 - share;
}

void limit(double& figure, double most) { figure = std::min(figure, most); }

bool spread_over_banks(Labour& labour) {
  const Counts& counts = labour.counts;
  if (counts.wavefronts == counts.ideal_wavefronts || counts.shared_atomics > 0) return false;
  labour.figures[Traffic::shared_turns] = static_cast<double>(counts.ideal_wavefronts);
  drop_waits(labour, Traffic::conflict_waits);
  return true;
}

bool is_global_load(const Labour& labour) {
  return labour.counts.global_requests > 0 && labour.instruction.access <= Access::uncached_load;
}

// `loaded_bytes` is what all loads of the kernel would move if they were coalesced.
bool coalesce(Labour& labour, double loaded_bytes) {
  const Counts& counts = labour.counts;
  if (counts.sectors == counts.ideal_sectors) return false;
  const auto sectors = static_cast<double>(counts.ideal_sectors);
  const double lines = std::max(sectors / 4, static_cast<double>(counts.global_requests));
  limit(labour.figures[Traffic::l1_lookups], 4 * lines);
  for (const auto figure : {Traffic::read_lines, Traffic::written_lines}) {
    limit(labour.figures[figure], lines);
  }
  for (const auto figure :
       {Traffic::read_sectors, Traffic::written_sectors, Traffic::atomic_sectors}) {
    limit(labour.figures[figure], sectors);
  }
  // Sectors that a neighbouring instruction uses would still have to be fetched.
  if (is_global_load(labour)) limit(labour.dram.read_bytes, loaded_bytes);
  if (labour.dram.lone_pieces > 0) {
    limit(labour.dram.read_bytes,
          counts.global_atomics > 0 || labour.instruction.outputs > 0 ? sectors * sector_bytes : 0);
    limit(labour.dram.written_bytes, sectors * sector_bytes);
    labour.dram.lone_pieces = 0;
  }
  drop_waits(labour, Traffic::conflict_waits);
  return true;
}

bool read_one_constant(Labour& labour) {
  Counts& counts = labour.counts;
  if (counts.constant_passes == counts.constant_requests) return false;
  counts.constant_passes = counts.constant_requests;
  labour.figures[Traffic::constant_misses] = 0;
  drop_waits(labour, Traffic::conflict_waits);
  drop_waits(labour, Traffic::far_waits);
  return true;
}

bool keep_in_registers(Labour& labour) {
  if (labour.counts.local_bytes == 0) return false;
  labour.figures[Traffic::local_lookups] = labour.figures[Traffic::local_sectors] = 0;
  labour.steps.waits = 0;
  return true;
}

bool spread_global_atomics(Labour& labour) {
  if (labour.counts.most_at_global_address < 32) return false;
  labour.atomic_seconds = 0;
  for (const auto figure :
       {Traffic::atomic_sectors, Traffic::written_lines, Traffic::written_sectors}) {
    labour.figures[figure] = 0;
  }
  return true;
}

bool spread_shared_atomics(Labour& labour) {
  const Counts& counts = labour.counts;
  const double least = static_cast<double>(counts.shared_requests) *
                       (labour.instruction.access == Access::float_atomic ? 3 : 1);
  if (counts.shared_atomics == 0 || labour.figures[Traffic::shared_turns] <= least) return false;
  labour.figures[Traffic::shared_turns] = least;
  drop_waits(labour, Traffic::conflict_waits);
  return true;
}

bool shift_instead(Labour& labour) {
  if (!labour.instruction.is_division) return false;
  labour.instruction = {.unit = Unit::logic, .issued = 1, .uses = 1};
  labour.steps.waits /= 8;
  return true;
}

// The next cures change the whole kernel, and one line stands for each.

bool stay_in_float(Labour& labour) {
  Instruction& instruction = labour.instruction;
  if (instruction.unit == Unit::float64) {
    instruction.unit = Unit::float32;
    labour.steps.waits /= 2;
  }
  if (instruction.widens_float) labour.steps = {};
  return true;
}

// The same lanes' work, done by only `share` as many warps.
bool pack_lanes(Labour& labour, double share) {
  if (labour.instruction.unit == Unit::memory || labour.instruction.unit == Unit::barrier) {
    return false;
  }
  for (std::uint64_t* figure :
       {&labour.steps.executions, &labour.steps.skips, &labour.steps.waits}) {
    *figure = static_cast<std::uint64_t>(share * static_cast<double>(*figure));
  }
  return true;
}

bool fill_warps(Labour& labour) {
  return pack_lanes(labour, 1 - ratio(labour.steps.inactive_lanes, 32 * labour.steps.executions));
}

bool drop_barriers(Labour& labour) {
  if (labour.instruction.unit == Unit::barrier) labour.steps = {};
  return true;
}

bool load_a_quarter(Labour& labour) {
  if (!is_global_load(labour)) return false;
  for (const auto figure : {Traffic::l1_lookups, Traffic::read_lines, Traffic::read_sectors}) {
    labour.figures[figure] /= 4;
  }
  labour.steps.executions /= 4;
  drop_waits(labour, Traffic::far_waits, 0.75);
  return true;
}

bool load_twice_as_much_at_once(Labour& labour) {
  drop_waits(labour, Traffic::far_waits, 0.5);
  return true;
}

class Finder {
 public:
  explicit Finder(const Launched& launch)
      : launch_(launch), whole_(launch.model.whole()), seconds_(launch.model.seconds(whole_)) {}

  std::vector<FoundWaste> found;

  // The waste gets an example of a request to `memory`, if that is given.
  void at_each_line(const char* kind, const Cure& cure, std::optional<Memory> memory = {}) {
    struct Line {
      Load load;
      const Example* example = nullptr;
    };
    std::map<Site, Line> lines;
    for (const Labour& labour : launch_.labour) {
      Labour cured = labour;
      if (!cure(cured)) continue;
      Line& line = lines.try_emplace(labour.instruction.site, Line{whole_}).first->second;
      line.load.add(launch_.model.load_of(labour), -1).add(launch_.model.load_of(cured));
      const Example* const example = labour.example;
      if (example != nullptr && example->memory == memory &&
          example->excess > (line.example != nullptr ? line.example->excess : 0)) {
        line.example = example;
      }
    }
    for (const auto& [site, line] : lines) {
      add(kind, line.load, site);
      if (line.example != nullptr) found.back().waste.request = request_of(*line.example);
    }
  }

  // It is put down to the line with the most `blame`, if any has some.
  template <class Blame>
  void in_whole_kernel(const char* kind, const Cure& cure, Blame blame) {
    std::map<Site, double> blames;
    for (const Labour& labour : launch_.labour) {
      blames[labour.instruction.site] += static_cast<double>(blame(labour));
    }
    const auto worst = std::ranges::max_element(blames, {}, [](auto& one) { return one.second; });
    if (worst != blames.end() && worst->second > 0) add(kind, load_after(cure), worst->first);
  }

  void at_no_line(const char* kind, const Cure& cure) { add(kind, load_after(cure), {}); }

  void in_launch() {
    const DeviceInfo& device = launch_.gpu.device;
    const Seating& seating = launch_.seating;
    const double most_warps = device.max_threads_per_multiprocessor / 32.0;
    const double room = static_cast<double>(device.multiprocessors) * seating.resident;
    Load load = whole_;
    if (static_cast<double>(seating.blocks) <= room / 2) {
      for (int part = 0; part < Load::l2; ++part) load[part] /= launch_.model.imbalance();
      // However the work is divided, a block has to start, load and store.
      const double least = 2 * device.load_latency_cycles / device.clock_hz;
      limit(load[Load::latency],
            std::max(least, load[Load::latency] * static_cast<double>(seating.blocks) / room));
      add("small-grid", load, {});
    } else if (static_cast<double>(seating.blocks) > room) {
      load[Load::starting] /= 4;
      add("many-blocks", load, {});
      if (const double fill = seating.resident * seating.warps / most_warps; fill < 0.76) {
        load = whole_;
        load[Load::latency] *= fill;
        add("low-occupancy", load, {});
      }
    }
    if (launch_.record.spilled_bytes > 0) add("spills", whole_, {});
  }

 private:
  Load load_after(const Cure& cure) const {
    Load load = whole_;
    for (const Labour& labour : launch_.labour) {
      Labour cured = labour;
      if (!cure(cured)) continue;
      load.add(launch_.model.load_of(labour), -1).add(launch_.model.load_of(cured));
    }
    return load;
  }

  void add(const char* kind, const Load& cured, std::optional<Site> site) {
    const double saved = std::max(seconds_ - launch_.model.seconds(cured), 0.0);
    found.push_back({{.kind = kind, .seconds = saved}, site});
  }

  WarpRequest request_of(const Example& example) const {
    WarpRequest request{.is_store = example.is_store, .bytes = example.bytes};
    std::uint64_t lowest = UINT64_MAX;
    for_each_bit(example.lanes,
                 [&](int lane) { lowest = std::min(lowest, example.addresses[lane]); });
    request.offsets.assign(32, -1);
    for_each_bit(example.lanes, [&](int lane) {
      request.offsets[lane] = example.addresses[lane] - lowest / line_bytes * line_bytes;
    });
    for (const SharedArray& array : launch_.code.arrays) {
      if (example.memory == Memory::shared && array.address <= lowest) request.array = array.name;
    }
    return request;
  }

  const Launched& launch_;
  const Load& whole_;
  double seconds_;
};

}  // namespace

std::vector<FoundWaste> find_wastes(const Launched& launch) {
  Finder finder(launch);
  finder.at_each_line("bank-conflict", spread_over_banks, Memory::shared);
  double loaded_bytes = 0;
  for (const Labour& labour : launch.labour) {
    if (!is_global_load(labour)) continue;
    loaded_bytes += static_cast<double>(labour.counts.ideal_sectors * sector_bytes);
  }
  finder.at_each_line(
      "uncoalesced", [&](Labour& labour) { return coalesce(labour, loaded_bytes); },
      Memory::global);
  finder.at_each_line("constant-passes", read_one_constant, Memory::constant);
  finder.at_each_line("global-atomics", spread_global_atomics);
  finder.at_each_line("shared-atomics", spread_shared_atomics, Memory::shared);
  finder.at_each_line("division", shift_instead);

  using One = const Labour&;
  finder.in_whole_kernel("local-memory", keep_in_registers,
                         [](One l) { return l.counts.local_bytes; });
  finder.in_whole_kernel("doubles", stay_in_float,
                         [](One l) { return l.instruction.widens_float ? l.steps.executions : 0; });
  finder.in_whole_kernel("barriers", drop_barriers, [](One l) { return l.counts.barriers; });
  const Counts& counts = launch.record.counts.value();
  // Lanes that a block lacks are idle whatever its branches do.
  const double present = ratio(launch.record.threads_per_block(), 32 * launch.seating.warps);
  if (present < 0.85) {
    finder.at_no_line("partial-warps", [&](Labour& labour) { return pack_lanes(labour, present); });
  }
  if (counts.active_share() < 0.85 * present) {
    finder.in_whole_kernel("divergence", fill_warps, [](One l) { return l.steps.splits; });
  }
  if (static_cast<double>(counts.ideal_sectors * sector_bytes) >
      4 * launch.record.estimate.value().data_bytes) {
    finder.in_whole_kernel("rereading", load_a_quarter,
                           [](One l) { return is_global_load(l) ? l.counts.ideal_sectors : 0; });
  } else {
    finder.in_whole_kernel("waiting", load_twice_as_much_at_once, [](One l) {
      return l.counts.global_requests > 0 ? l.figures[Traffic::far_waits] : 0;
    });
  }
  finder.in_launch();
  return std::move(finder.found);
}

}  // namespace gpuhost::emulator
