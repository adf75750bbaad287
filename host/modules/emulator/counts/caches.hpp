// Models of a GPU's two caches. They decide no count, only the estimate of the time.
//
// Neither depends on the order in which the simulator happens to run blocks, nor on where the
// operating system has put an allocation. So the same launch always gets the same estimate.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <list>
#include <unordered_map>
#include <vector>

namespace gpuhost::emulator {

// Spreads neighbouring numbers evenly over all 32-bit values.
inline std::uint32_t spread(std::uint64_t number) {
  return (number + 1) * 0x9E3779B97F4A7C15 >> 32;
}

// One block's share of L1. A line stays until as many others have come in as the share holds.
class BlockCache {
 public:
  struct Line {
    std::uint64_t number = 0;
    std::int64_t stamp = INT64_MIN / 2;
    std::int64_t ready = 0;  // the cycle at which its last sectors arrive
    unsigned sectors = 0;
  };

  explicit BlockCache(unsigned capacity)
      : capacity_(capacity), lines_(std::bit_ceil(std::max(2 * capacity, 64U))) {}

  void clear() { arrivals_ += capacity_; }

  // `place` tells lines apart as `number` does, but is the same in every run. A line that was not
  // there has no sectors.
  Line& find(std::uint64_t number, std::uint64_t place) {
    Line* const pair =
        &lines_[std::uint64_t{spread(place)} * lines_.size() >> 32 & ~std::size_t{1}];
    Line& line = pair[pair[1].number == number ||
                      (pair[0].number != number && pair[1].stamp < pair[0].stamp)];
    if (line.number != number || arrivals_ - line.stamp >= capacity_) {
      line = {.number = number};
      ++arrivals_;
    }
    line.stamp = arrivals_;
    return line;
  }

 private:
  std::int64_t capacity_;
  std::int64_t arrivals_ = 0;
  std::vector<Line> lines_;
};

// A request for one line that has passed L1.
struct Visit {
  std::uint64_t line;
  std::int64_t when;  // in the order in which a GPU would make them
  std::uint64_t block;
  std::uint32_t lot;  // the same for all visits to a line; see Sample
  std::uint32_t instruction;
  std::uint8_t read;  // a bit for each sector
  std::uint8_t written;
  std::uint8_t bytes;  // that are written
};

// To follow every line through L2 would take longer than the kernel. So only one line in 2^level is
// followed, through a cache that is as many times smaller. The level rises until the visits are
// few.
struct Sample {
  unsigned level = 0;

  bool has(std::uint32_t lot) const { return std::uint64_t{lot} << level >> 32 == 0; }
  double weight() const { return static_cast<double>(std::uint64_t{1} << level); }
  void thin(std::vector<Visit>& visits);

  // The distinct bytes read plus the distinct bytes written, scaled from the sample to all lines.
  double data_bytes(const std::vector<Visit>& visits) const;
};

// What the visits of one instruction have come to, scaled up to all lines.
struct DramTraffic {
  double reads = 0;  // visits
  double missed_reads = 0;
  double read_bytes = 0;
  double written_bytes = 0;
  double lone_pieces = 0;  // of those bytes: 64 that are moved without the rest of their line
};

// Least recently used lines leave first. It keeps its contents from one launch to the next.
class SampledL2 {
 public:
  Sample sample;

  // Adds to the traffic of each visit's instruction.
  void pass(std::vector<Visit>& visits, double capacity_bytes, std::vector<DramTraffic>& traffic);

 private:
  struct Line {
    std::uint64_t number;
    std::uint32_t lot;
    unsigned fetched = 0;  // a bit for each sector, like the next
    unsigned dirty = 0;
    unsigned dirty_bytes = 0;
    std::uint32_t writer = 0;
    std::uint64_t pass = 0;  // in which it was last written
  };

  void evict(DramTraffic& of_visit, std::vector<DramTraffic>& traffic);
  void fetch(Line& line, unsigned sectors, DramTraffic& traffic) const;
  double weight() const { return sample.weight(); }

  std::list<Line> by_age_;
  std::unordered_map<std::uint64_t, std::list<Line>::iterator> by_number_;
  unsigned level_of_lines_ = 0;
  std::uint64_t passes_ = 0;
};

}  // namespace gpuhost::emulator
