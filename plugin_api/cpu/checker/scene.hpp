#pragma once

#include "plugin_api/cpu/checker/findings.hpp"
#include "plugin_api/cpu/checker/ordering.hpp"
#include "plugin_api/cpu/executor/grid.hpp"

namespace gpuhost::cpu {

// What all parts of the checker share: the launch in progress, and where findings go.
struct Scene {
  const Grid* grid = nullptr;
  Ordering ordering;
  Findings findings;

  // "block 3, thread (4, 1)"
  std::string who(Access access) const {
    return "block " + describe(coordinates(ordering.block_of(access), grid->blocks), grid->blocks) +
           ", thread " + describe(coordinates(access.thread, grid->threads), grid->threads);
  }

  Findings::Step step(Access access) const {
    return {access.verb(), access.site, "by " + who(access)};
  }
  std::string in_kernel() const { return ", in kernel " + grid->name; }
};

}  // namespace gpuhost::cpu
