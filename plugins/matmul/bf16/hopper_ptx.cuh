// The instructions that the tuned kernel needs from Hopper, each as a function. CUDA C++ has no
// names for most of them. Places in shared memory are the 32 bits that shared_address gives.
#pragma once

#include <cuda.h>

#include <cstdint>

#include "tensor_cores.cuh"

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

namespace matmul::bf16 {

// True in one lane of the warp, always the same. Unlike `lane == 0`, this lets the compiler see
// that one lane alone goes on, without which it wraps each of TMA's instructions in a loop.
__device__ inline bool is_elected() {
  unsigned elected = 0;
  asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.u32 %0, 1, 0, p; }"
               : "=r"(elected));
  return elected != 0;
}

// An mbarrier is a counter in shared memory. One of its phases ends when a set number of threads
// have arrived, and all the bytes that they announced have been copied. Then the next one begins.

__device__ inline void set_up_barrier(unsigned barrier, unsigned arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

__device__ inline void arrive_and_announce(unsigned barrier, unsigned bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
               : "memory");
}

// Arrives at the barrier that has this address in the given block of the cluster.
__device__ inline void arrive_in_block(unsigned barrier, unsigned block) {
  asm volatile(
      "{ .reg .b32 there; mapa.shared::cluster.u32 there, %0, %1;"
      "  mbarrier.arrive.shared::cluster.b64 _, [there]; }" ::"r"(barrier),
      "r"(block)
      : "memory");
}

// True once an even (0) or an odd (1) phase has ended. If it has not, the thread sleeps a moment.
__device__ inline bool has_ended(unsigned barrier, unsigned parity) {
  unsigned ended = 0;
  asm volatile(
      "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2;"
      "  selp.u32 %0, 1, 0, p; }"
      : "=r"(ended)
      : "r"(barrier), "r"(parity)
      : "memory");
  return ended != 0;
}

// On a new barrier, parity 1 does not wait. A wrong count of arrivals or bytes would hang the GPU,
// so after millions of tries this gives up and returns false.
[[nodiscard]] __device__ inline bool wait_for_phase(unsigned barrier, unsigned parity) {
  if (has_ended(barrier, parity)) return true;
#pragma unroll 1
  for (unsigned tries = 0; tries < 1 << 22; ++tries) {
    if (has_ended(barrier, parity)) return true;
  }
  return false;
}

// The two halves of a barrier for the whole cluster, after which its mbarriers are ready for use.
__device__ inline void publish_barriers() {
  asm volatile("fence.mbarrier_init.release.cluster; barrier.cluster.arrive.relaxed;" ::: "memory");
}
__device__ inline void wait_for_cluster() { asm volatile("barrier.cluster.wait;" ::: "memory"); }

// TMA, the tensor memory accelerator, copies a box of a matrix at one thread's request. A tensor
// map gives it the matrix's sides and the box's. Outside the matrix it reads zeros and writes
// nothing, so the kernel needs no code for the edges.

__device__ inline void prefetch_map(const CUtensorMap& map) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

// The barrier counts the bytes as they come.
__device__ inline void start_load(unsigned to, const CUtensorMap& map, unsigned row,
                                  unsigned column, unsigned barrier) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3}], [%4];" ::"r"(to),
      "l"(&map), "r"(column), "r"(row), "r"(barrier)
      : "memory");
}

// A "multicast": one read of L2 goes to this place, and this barrier, in several blocks of a
// cluster. `blocks` has a bit for each.
__device__ inline void start_shared_load(std::uint16_t blocks, unsigned to, const CUtensorMap& map,
                                         unsigned row, unsigned column, unsigned barrier) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      ".multicast::cluster [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(to),
      "l"(&map), "r"(column), "r"(row), "r"(barrier), "h"(blocks)
      : "memory");
}

// The whole warp calls this. TMA sees what a thread wrote to shared memory only after the fence.
__device__ inline void start_store(const CUtensorMap& map, uint3 to, unsigned from) {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncwarp();
  if (is_elected()) {
    asm volatile(
        "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, %3}], [%4];" ::"l"(
            &map),
        "r"(to.x), "r"(to.y), "r"(to.z), "r"(from)
        : "memory");
  }
}

__device__ inline void close_group_of_stores() {
  asm volatile("cp.async.bulk.commit_group;" ::: "memory");
}

// Waits until all of the warp's groups but the latest few have read their shared memory.
template <int latest>
__device__ inline void wait_for_stores_except() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(latest) : "memory");
  __syncwarp();
}

// The reverse of load_four_matrices.
__device__ inline void store_four_matrices(unsigned row, const unsigned* words) {
  asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(row),
               "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3])
               : "memory");
}

// wgmma is made by a "warp group" of four warps. It reads both factors straight from shared memory,
// and goes on in the background. Each warp gets 16 rows of the sums, laid out like those of
// multiply_16x8x16, with four registers for every 8 columns.

// In units of 16 bytes, and without the high bits, which name the block within its cluster.
__device__ inline unsigned place_for_wgmma(const void* pointer) {
  return shared_address(pointer) % 0x40000 / 16;
}

// Tells wgmma of rows of 128 bytes with TMA's swizzle, so that groups of 8 are 1,024 bytes apart.
__device__ inline std::uint64_t describe_rows(unsigned place) {
  return place | std::uint64_t{1024 / 16} << 32 | std::uint64_t{1} << 62;
}

// The instruction lists every one of its registers, and `asm` takes only literal text.
#define SUMS_16 "%0, %1, %2, %3, %4, %5, %6, %7"
#define SUMS_32 SUMS_16 ", %8, %9, %10, %11, %12, %13, %14, %15"
#define SUMS_48 SUMS_32 ", %16, %17, %18, %19, %20, %21, %22, %23"
#define SUMS_64 SUMS_48 ", %24, %25, %26, %27, %28, %29, %30, %31"
#define SUMS_80 SUMS_64 ", %32, %33, %34, %35, %36, %37, %38, %39"
#define SUMS_96 SUMS_80 ", %40, %41, %42, %43, %44, %45, %46, %47"
#define SUMS_112 SUMS_96 ", %48, %49, %50, %51, %52, %53, %54, %55"
#define SUMS_128 SUMS_112 ", %56, %57, %58, %59, %60, %61, %62, %63"
#define SUMS_144 SUMS_128 ", %64, %65, %66, %67, %68, %69, %70, %71"
#define SUMS_160 SUMS_144 ", %72, %73, %74, %75, %76, %77, %78, %79"
#define SUMS_176 SUMS_160 ", %80, %81, %82, %83, %84, %85, %86, %87"
#define SUMS_192 SUMS_176 ", %88, %89, %90, %91, %92, %93, %94, %95"
#define SUMS_208 SUMS_192 ", %96, %97, %98, %99, %100, %101, %102, %103"
#define SUMS_224 SUMS_208 ", %104, %105, %106, %107, %108, %109, %110, %111"
#define SUMS_240 SUMS_224 ", %112, %113, %114, %115, %116, %117, %118, %119"
#define SUMS_256 SUMS_240 ", %120, %121, %122, %123, %124, %125, %126, %127"
#define TIE_4(i) "+f"(sums[i]), "+f"(sums[(i) + 1]), "+f"(sums[(i) + 2]), "+f"(sums[(i) + 3])
#define TIE_16(i) TIE_4(i), TIE_4((i) + 4), TIE_4((i) + 8), TIE_4((i) + 12)
#define TIE_64(i) TIE_16(i), TIE_16((i) + 16), TIE_16((i) + 32), TIE_16((i) + 48)
// clang-format off
#define WGMMA(n)                                                                         \
  if constexpr (width == (n))                                                            \
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %130, 0;"                                 \
               "  wgmma.mma_async.sync.aligned.m64n" #n "k16.f32.bf16.bf16"              \
               "  {" SUMS_##n "}, %128, %129, p, 1, 1, 0, 0; }"                          \
               : TIE_64(0), TIE_64(64) : "l"(a), "l"(b), "r"(static_cast<unsigned>(add)))

// Starts the product of 64 rows of A and `width` rows of B, each 16 long. It is added to the first
// width / 2 sums, or replaces them.
template <int width>
__device__ inline void start_wgmma(float (&sums)[128], std::uint64_t a, std::uint64_t b, bool add) {
  WGMMA(16);  WGMMA(32);  WGMMA(48);  WGMMA(64);  WGMMA(80);  WGMMA(96);  WGMMA(112); WGMMA(128);
  WGMMA(144); WGMMA(160); WGMMA(176); WGMMA(192); WGMMA(208); WGMMA(224); WGMMA(240); WGMMA(256);
}
// clang-format on

__device__ inline void open_group_of_wgmma() {
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}
__device__ inline void close_group_of_wgmma() {
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}
__device__ inline void wait_for_wgmma_except_latest() {
  asm volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory");
}

// Naming the sums keeps the compiler from reading any of them before the wait.
__device__ inline void wait_for_all_wgmma(float (&sums)[128]) {
  asm volatile("wgmma.wait_group.sync.aligned 0;" : TIE_64(0), TIE_64(64)::"memory");
}

}  // namespace matmul::bf16

#endif
