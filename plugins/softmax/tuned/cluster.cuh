// The kernel for rows that are too long for one block's registers. On Hopper and later, the blocks
// of a cluster run at the same time and can write to each other's shared memory. So each holds a
// piece of the row, and they exchange nothing but their partials.
#pragma once

#include <cuda_runtime.h>

#include <gpuhost/extended_launch.hpp>
#include <gpuhost/ptx.hpp>
#include <gpuhost/rounding_up.hpp>

#include <cstddef>
#include <cstdint>
#include <stdexcept>

#include "held.cuh"

// st.async came with CUDA 12.1.
#if !defined(GPUHOST_CPU) && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1201

namespace softmax {

#if __CUDA_ARCH__ >= 900

// Where the partials of a cluster's blocks arrive. The barrier is an mbarrier, which counts bytes.
//
// Plain stores and cluster.sync() would do too. But that barrier includes a fence, which is slow
// while memory is busy: rows of 50,257 then take 18% longer.
struct Inbox {
  std::uint64_t barrier;
  Partial partials[16];
};

using gpuhost::shared_address;

// The address that a shared variable has in another block of the cluster.
__device__ inline unsigned address_in(unsigned block, const void* pointer) {
  unsigned address = 0;
  asm("mapa.shared::cluster.u32 %0, %1, %2;"
      : "=r"(address)
      : "r"(shared_address(pointer)), "r"(block));
  return address;
}

// Sets up the barrier, and tells the other blocks that they may send.
__device__ inline void open_inbox(Inbox& inbox) {
  if (threadIdx.x == 0) {
    asm volatile(
        "mbarrier.init.shared::cta.b64 [%0], 1;"
        "fence.mbarrier_init.release.cluster;"
        :
        : "r"(shared_address(&inbox.barrier))
        : "memory");
  }
  asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
}

// Thread 0 tells the barrier how many bytes to wait for; any that came earlier count too. Thread i
// sends this block's partial to block i, and all wait for the inbox to fill. No block can end while
// a partial is on its way to it, since it waits for every one.
__device__ inline Partial exchange(Inbox& inbox, Partial own, unsigned block, unsigned blocks) {
  asm volatile("barrier.cluster.wait;" ::: "memory");
  if (threadIdx.x == 0) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
                 :
                 : "r"(shared_address(&inbox.barrier)), "r"(blocks * unsigned{sizeof(Partial)})
                 : "memory");
  }
  if (threadIdx.x < blocks) {
    asm volatile(
        "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v2.f32 [%0], {%1, %2}, [%3];"
        :
        : "r"(address_in(threadIdx.x, &inbox.partials[block])), "f"(own.max), "f"(own.sum),
          "r"(address_in(threadIdx.x, &inbox.barrier))
        : "memory");
  }
  for (unsigned full = 0; full == 0;) {
    asm volatile(
        "{ .reg .pred full;"
        "mbarrier.try_wait.parity.acquire.cluster.shared::cta.b64 full, [%1], 0;"
        "selp.u32 %0, 1, 0, full; }"
        : "=r"(full)
        : "r"(shared_address(&inbox.barrier))
        : "memory");
  }
  return merge_array(inbox.partials, blocks);
}

#endif

// A cluster for each row, and `piece` elements for each of its blocks but the last.
template <unsigned quads>
__global__ void __launch_bounds__(1024)
    softmax_cluster(const float* x, float* y, unsigned columns, unsigned piece) {
#if __CUDA_ARCH__ >= 900
  __shared__ Inbox inbox;
  const unsigned block = __clusterRelativeBlockRank();
  const unsigned blocks = __clusterSizeInBlocks();
  open_inbox(inbox);

  const unsigned first = block * piece;
  Held<quads> held(x, std::size_t{__clusterIdx().x} * columns + first, min(piece, columns - first));
  held.store(y, exchange(inbox, merge_warps(held.exponentiate(32)), block, blocks));
#endif
}

// The most blocks of this many threads that a cluster can have, or 0 where there are no clusters.
// Only 8 are promised, and an H100 allows 16 on request.
template <unsigned quads>
unsigned largest_cluster(unsigned threads, int compute_capability) {
  // A new GPU may be running code that was compiled for an old one, where the kernel is empty.
  if (compute_capability < 90 || gpuhost::ptx_version(softmax_cluster<quads>) < 90) return 0;

  cudaFuncSetAttribute(softmax_cluster<quads>, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
  cudaLaunchConfig_t config{};
  config.gridDim = 16;
  config.blockDim = threads;
  int blocks = 0;
  cudaOccupancyMaxPotentialClusterSize(&blocks, softmax_cluster<quads>, &config);
  return min(blocks, 16);
}

template <unsigned quads>
void launch_clusters(const float* x, float* y, gpuhost::MatrixShape shape, const Layout& layout) {
  const gpuhost::ExtendedLaunch launch{.grid = static_cast<unsigned>(shape.rows * layout.pieces),
                                       .block = layout.threads,
                                       .cluster = layout.pieces};
  // Pieces are equal to within 128 bytes, so that no block keeps the others waiting.
  const unsigned piece = gpuhost::divide_up(shape.columns, 32 * layout.pieces) * 32;
  launch(softmax_cluster<quads>, x, y, shape.columns, piece);
}

}  // namespace softmax

#else

namespace softmax {

template <unsigned quads>
unsigned largest_cluster(unsigned /*threads*/, int /*compute_capability*/) {
  return 0;
}

template <unsigned quads>
void launch_clusters(const float* /*x*/, float* /*y*/, gpuhost::MatrixShape /*shape*/,
                     const Layout& /*layout*/) {
  throw std::logic_error("this build of softmax has no clusters");
}

}  // namespace softmax

#endif
