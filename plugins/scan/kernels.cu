// Four ways to an inclusive scan: out[i] = in[0] + ... + in[i], in unsigned arithmetic, which
// wraps. kernels.cuh says what each kernel is given.
#include "kernels.cuh"

#include "four.cuh"

constexpr unsigned all_lanes = 0xffffffff;

// Each step doubles the number of elements that every sum covers. That takes few steps, but nearly
// all threads add in each: 9,217 additions for 1,024 elements, where a loop makes 1,023.
__global__ void scan_hillis_steele(const unsigned* in, unsigned* out, std::size_t n,
                                   unsigned* totals) {
  // BEGIN SOLUTION
  extern __shared__ unsigned memory[];
  const unsigned t = threadIdx.x;
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + t;
  unsigned sum = i < n ? in[i] : 0;

  // The steps take turns with two arrays. With one, a second barrier would have to keep a step's
  // writes from overtaking the reads of the step before.
  unsigned turn = 0;
  for (unsigned reach = 1; reach < blockDim.x; reach *= 2) {
    unsigned* const sums = memory + turn * blockDim.x;
    sums[t] = sum;
    __syncthreads();
    if (t >= reach) sum += sums[t - reach];
    turn = 1 - turn;
  }

  if (i < n) out[i] = sum;
  if (t == blockDim.x - 1) totals[blockIdx.x] = sum;
  // END SOLUTION
}

// A tree adds pairs on the way up, and hands each half what lies before it on the way down. That is
// about two additions for each element, however large the tile is.
__global__ void scan_blelloch(const unsigned* in, unsigned* out, std::size_t n, unsigned* totals) {
  // BEGIN SOLUTION
  extern __shared__ unsigned memory[];
  // The tree's strides are powers of two. A gap after every 32 words spreads them over the banks.
  const auto node = [&](unsigned k) -> unsigned& { return memory[k + k / 32]; };
  const unsigned t = threadIdx.x;
  const unsigned tile = 2 * blockDim.x;
  const std::size_t low = std::size_t{blockIdx.x} * tile + t;
  const std::size_t high = low + blockDim.x;
  const unsigned low_value = low < n ? in[low] : 0;
  const unsigned high_value = high < n ? in[high] : 0;
  node(t) = low_value;
  node(t + blockDim.x) = high_value;

  // Up: the last node of each span gets the span's sum. The first threads do all the work, so that
  // the other warps have nothing to do but wait.
  for (unsigned half = 1; half < tile; half *= 2) {
    __syncthreads();
    const unsigned last = 2 * half * (t + 1) - 1;
    if (last < tile) node(last) += node(last - half);
  }
  if (t == 0) {
    totals[blockIdx.x] = node(tile - 1);
    node(tile - 1) = 0;
  }

  // Down: the last node of each span now holds the sum of all that lies before the span.
  for (unsigned half = tile / 2; half > 0; half /= 2) {
    __syncthreads();
    const unsigned last = 2 * half * (t + 1) - 1;
    if (last < tile) {
      const unsigned before = node(last);
      node(last) = before + node(last - half);
      node(last - half) = before;
    }
  }
  __syncthreads();

  // The tree leaves out each element itself, which an inclusive scan counts.
  if (low < n) out[low] = node(t) + low_value;
  if (high < n) out[high] = node(t + blockDim.x) + high_value;
  // END SOLUTION
}

// Gives each lane the sum of `value` in itself and the lanes below it. These are the steps of
// Hillis and Steele, but a shuffle needs neither shared memory nor a barrier.
__device__ unsigned scan_warp(unsigned value) {
  // BEGIN SOLUTION
  for (unsigned reach = 1; reach < 32; reach *= 2) {
    const unsigned below = __shfl_up_sync(all_lanes, value, reach);
    if (threadIdx.x % 32 >= reach) value += below;
  }
  // END SOLUTION
  return value;
}

// Scans a tile that the block's threads hold four elements of each. A thread scans its own four, a
// warp its threads' sums, and the first warp the warps' sums, so two barriers do for any block.
__device__ uint4 scan_tile(uint4 four) {
  // BEGIN SOLUTION
  __shared__ unsigned warp_sums[32];
  const unsigned lane = threadIdx.x % 32;
  const unsigned warp = threadIdx.x / 32;
  four.y += four.x;
  four.z += four.y;
  four.w += four.z;
  four = add_to_each(four, scan_warp(four.w) - four.w);
  if (lane == 31) warp_sums[warp] = four.w;
  __syncthreads();

  if (warp == 0) warp_sums[lane] = scan_warp(lane < blockDim.x / 32 ? warp_sums[lane] : 0);
  __syncthreads();
  if (warp > 0) four = add_to_each(four, warp_sums[warp - 1]);
  // END SOLUTION
  return four;
}

// The sums stay in registers, and only one for each warp passes through shared memory.
__global__ void scan_shuffle(const unsigned* in, unsigned* out, std::size_t n, unsigned* totals) {
  // BEGIN SOLUTION
  const std::size_t first = 4 * (std::size_t{blockIdx.x} * blockDim.x + threadIdx.x);
  const uint4 four = scan_tile(load_four(in, first, n));
  store_four(out, first, n, four);
  if (threadIdx.x == blockDim.x - 1) totals[blockIdx.x] = four.w;
  // END SOLUTION
}

// For a whole warp: gives every lane the sum of all tiles before `tile`. It reads their notices 32
// at a time, from the nearest back to the first that holds a sum from the start.
__device__ unsigned look_back(const volatile Notice* notices, unsigned tile) {
  unsigned sum = 0;
  // BEGIN SOLUTION
  const unsigned lane = threadIdx.x % 32;
  unsigned from_start = 0;  // a bit for each lane that has found such a sum
  for (unsigned distance = 1 + lane; from_start == 0; distance += 32) {
    // A lane that would look before tile 0 takes that as a sum of zero from the start.
    unsigned long long word = notice_word(distance <= tile ? not_posted : sum_from_start, 0);
    while (word >> 32 == not_posted) word = notices[tile - distance].word;
    from_start = __ballot_sync(all_lanes, word >> 32 == sum_from_start);

    // A nearer sum from the start already covers this lane's tile.
    const unsigned nearer_lanes = (1U << lane) - 1;
    if ((from_start & nearer_lanes) == 0) sum += static_cast<unsigned>(word);
  }
  sum = __shfl_sync(all_lanes, scan_warp(sum), 31);
  // END SOLUTION
  return sum;
}

// Each tile learns what lies before it while it is still in registers, so the array is read and
// written once instead of twice. A tile posts its own sum before it looks back, and so no tile has
// to wait for another's look-back.
__global__ void scan_look_back(const unsigned* in, unsigned* out, std::size_t n,
                               volatile Notice* notices, unsigned* next_tile) {
  // BEGIN SOLUTION
  __shared__ unsigned tile;
  __shared__ unsigned before_tile;

  // CUDA may start blocks in any order. By drawing numbers, they wait only for blocks that run.
  if (threadIdx.x == 0) tile = atomicAdd(next_tile, 1);
  __syncthreads();
  const std::size_t first = 4 * (std::size_t{tile} * blockDim.x + threadIdx.x);
  const uint4 four = scan_tile(load_four(in, first, n));

  // The last thread holds the tile's sum, so its warp is the one that looks back.
  const bool is_last = threadIdx.x == blockDim.x - 1;
  if (is_last) notices[tile].word = notice_word(sum_of_tile, four.w);
  if (threadIdx.x >= blockDim.x - 32) {
    const unsigned before = look_back(notices, tile);
    if (is_last) {
      notices[tile].word = notice_word(sum_from_start, before + four.w);
      before_tile = before;
    }
  }
  __syncthreads();
  store_four(out, first, n, add_to_each(four, before_tile));
  // END SOLUTION
}
