// Each float rung is a lesson, so the right product by another way is not enough.
#pragma once

#include <gpuhost/verdict.hpp>

#include "factors.hpp"

namespace matmul {

// In the ladder's order.
enum class Lesson { none, coalescing, shared_tiles, register_tiles, wide_loads };

inline void require_lesson(gpuhost::Verdict& verdict, Lesson lesson, const Factors& f) {
  using gpuhost::Counts;
  if (lesson == Lesson::coalescing) {
    verdict.require("moves at most twice the ideal number of sectors",
                    [](const Counts& c) { return c.sectors <= 2 * c.ideal_sectors; });
  }
  if (lesson >= Lesson::shared_tiles) {
    verdict.require("uses shared memory", [](const Counts& c) { return c.shared_requests > 0; });
  }

  // The other two show in the counts only where the tiles are full.
  if (f.m % 128 != 0 || f.n % 128 != 0 || f.k % 32 != 0) return;
  if (lesson >= Lesson::register_tiles) {
    const std::size_t terms = f.m * f.n * f.k;
    verdict.require("makes at least 3 multiply-adds for each access to shared memory",
                    [terms](const Counts& c) {
                      return c.shared_requests > 0 && terms >= c.shared_requests * 32 * 3;
                    });
  }
  if (lesson == Lesson::wide_loads) {
    // A warp that stores c float by float makes a request for every 128 bytes of it.
    const std::size_t c_bytes = f.m * f.n * sizeof(float);
    verdict.require("loads 16 bytes at a time from global memory", [c_bytes](const Counts& c) {
      return c.global_requests <= (c.global_bytes - c_bytes) / (32 * 16) + c_bytes / 128;
    });
  }
}

}  // namespace matmul
