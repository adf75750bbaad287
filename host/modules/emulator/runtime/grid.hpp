// The blocks and threads of a launch, and how messages name them.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>

#include "host/modules/emulator/runtime/types.hpp"

namespace gpuhost::emulator {

// What new shared memory is filled with. A GPU's does not start as zeros either.
inline constexpr int unwritten_byte = 0xFF;

// One launch, as all workers see it.
struct Grid {
  std::string name;  // of the kernel
  dim3 blocks;
  dim3 threads;
  std::size_t dynamic_bytes = 0;  // of shared memory
  unsigned serial = 0;            // counts the launches
  dim3 cluster{1, 1, 1};          // in blocks
  bool cooperative = false;
  std::uint64_t resident_blocks = 1;  // how many the device holds at once

  // The order in which threads take turns, where an engine has a choice: 0 is ascending, 1 is
  // descending, and any other is the seed of a random one. Each is an order that a GPU could have.
  std::uint64_t order = 0;

  // Blocks are handed out in ascending order, so that the lowest unfinished one is always running
  // and a block may wait for a lower one.
  std::uint64_t blocks_per_claim = 1;
  std::atomic<std::uint64_t> next_block = 0;
  std::atomic<std::size_t> static_bytes = 0;  // of shared memory: the most that a worker has met
  std::atomic<std::uint64_t> arrivals =
      0;  // of blocks, at an engine's own barriers for the whole grid
  std::atomic<bool> stopped = false;
};

// Blocks, like the threads within one, are numbered along x first.
struct Block {
  const Grid& grid;
  std::uint64_t number;
  unsigned seat = 0;  // blocks that run at once have different ones, counted from 0
  unsigned rank = 0;  // within its cluster

  // "block 3, thread (4, 1)"
  std::string who(unsigned thread) const;
};

inline std::uint64_t volume(dim3 size) { return std::uint64_t{size.x} * size.y * size.z; }

// The lanes that have a thread. Only a block's last warp may lack some.
inline unsigned lanes_of_warp(unsigned warp, unsigned threads) {
  return threads - 32 * warp >= 32 ? ~0U : (1U << threads % 32) - 1;
}

inline std::uint64_t number_of(uint3 index, dim3 size) {
  return (std::uint64_t{index.z} * size.y + index.y) * size.x + index.x;
}

inline uint3 coordinates(std::uint64_t index, dim3 size) {
  if (index < size.x) return {static_cast<unsigned>(index), 0, 0};
  const std::uint64_t row = index / size.x;
  return {static_cast<unsigned>(index % size.x), static_cast<unsigned>(row % size.y),
          static_cast<unsigned>(row / size.y)};
}

}  // namespace gpuhost::emulator
