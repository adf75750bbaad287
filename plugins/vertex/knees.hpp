// Turns a sweep into curves of rate against warps, and finds where each stops paying.
#pragma once

#include <gpuhost/report.hpp>

#include "teaching.hpp"

namespace vertex {

// A rate counts as reached from this fraction of it.
inline constexpr double near_enough = 0.95;

struct Reading {
  int warps = 0;    // resident on one multiprocessor
  double rate = 0;  // bytes a second: of the device, or of one multiprocessor, as the goal has it
  const gpuhost::CaseResult* result = nullptr;

  // Both 0 where the kernel was not traced.
  int registers_a_thread() const;
  int registers() const;  // that the multiprocessor hands out to these warps
};

struct Curve {
  const Teaching* teaching = nullptr;
  std::vector<Reading> readings;  // by rising warps; the fastest case for each number

  const Reading& best() const;

  // The fewest warps that come near this rate, or null.
  const Reading* reaching(double rate) const;

  const Reading& knee() const { return *reaching(best().rate); }

  // Whether the sweep ended before the curve flattened, so that the true knee lies further on.
  bool still_rising() const;
};

// The cases that bear on one of the assignment's two goals, all of one array size.
struct Goal {
  enum class Kind { bandwidth, one_multiprocessor };

  Kind kind = Kind::bandwidth;
  double mib = 0;
  std::vector<std::int64_t> block_counts;
  std::vector<Curve> curves;  // none if the sweep has no such case

  const Curve& fastest() const;
  double best_rate() const { return fastest().best().rate; }
};

// Bandwidth takes grids that cover every multiprocessor. The other goal takes the smallest grid
// that does not, in which each block has a multiprocessor to itself.
Goal measure(Goal::Kind kind, const gpuhost::Report& report);

}  // namespace vertex
