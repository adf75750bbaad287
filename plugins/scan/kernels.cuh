// The ladder. Each block takes one tile of `in`, and block 0 takes the first. The last tile may be
// partly filled, and n may be past 2^32. A block has any multiple of 32 threads up to 1024.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>

// These three scan each tile as if nothing came before it, and write its sum to totals[blockIdx.x].
// The exercise then scans the totals with the same kernel, and adds them to the tiles. For that,
// `in` and `out` may be the same array.

// A tile has one element for each thread. Dynamic shared memory has two words for each.
__global__ void scan_hillis_steele(const unsigned* in, unsigned* out, std::size_t n,
                                   unsigned* totals);

// A tile has two elements for each thread, and the threads are a power of two. Dynamic shared
// memory has a word for each element, and one more for every 32. Leave those unused, as padding:
// the tree's strides are powers of two, and without it they would all fall into a few banks.
__global__ void scan_blelloch(const unsigned* in, unsigned* out, std::size_t n, unsigned* totals);

// A tile has four elements for each thread.
__global__ void scan_shuffle(const unsigned* in, unsigned* out, std::size_t n, unsigned* totals);

// What a tile tells the later ones. Each notice has a cache line to itself: if 16 shared one, a
// tile's store would queue behind the loads of all the tiles that wait for its neighbours.
struct alignas(128) Notice {
  // A sum in the low 32 bits, and in the high 32 bits what it is the sum of. Both change in one
  // store, so no fence is needed between them.
  unsigned long long word;
};
enum NoticeState : unsigned { not_posted, sum_of_tile, sum_from_start };

__device__ inline unsigned long long notice_word(unsigned state, unsigned sum) {
  return static_cast<unsigned long long>(state) << 32 | sum;
}

// This one does the whole scan. A tile has four elements for each thread. There is a notice for
// each tile; those and *next_tile start at zero.
__global__ void scan_look_back(const unsigned* in, unsigned* out, std::size_t n,
                               volatile Notice* notices, unsigned* next_tile);
