// The host's side of the tuned variant for bf16. It picks a kernel for the sides and the GPU:
//
//   no bf16 on tensor cores, before sm_80      matmul_without_tensor_cores
//   a small product                            matmul_small
//   Hopper, with machine code for sm_90a       matmul_wgmma
//   any other GPU, and the simulator           the rung `mma`
#include <cuda.h>
#include <cuda_bf16.h>

#include <gpuhost/device.hpp>
#include <gpuhost/error.hpp>
#include <gpuhost/extended_launch.hpp>
#include <gpuhost/ptx.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <string>

#include "launch.hpp"
#include "side_kernels.cuh"
#include "tiling.hpp"
#include "tuned.hpp"
#include "wgmma_kernel.cuh"

namespace matmul::bf16 {
namespace {

using gpuhost::Launch;

// The compute capability does not tell whether wgmma is there, since a Hopper may be running PTX
// for plain sm_90. This variable is loaded with the kernels, so it has their architecture.
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
__device__ bool compiled_with_wgmma = true;
#else
__device__ bool compiled_with_wgmma = false;
#endif

bool has_wgmma() {
  bool answer = false;
  cudaMemcpyFromSymbol(&answer, compiled_with_wgmma, sizeof answer);
  return answer;
}

Slices allocate_slices(gpuhost::Device& device, const Product& product, unsigned count) {
  const unsigned pairs = divide_up(product.n, 2);
  if (count == 1) return {nullptr, 1, pairs};
  return {device.scratch<float2>("sums of slices", count * product.m * pairs).data(), count, pairs};
}

void add_slices(const Product& product, const Slices& slices) {
  if (slices.count == 1) return;
  const unsigned sharing = slices.count > 32 ? 8 : slices.count > 8 ? 4 : 1;
  const dim3 block(256 / sharing, sharing);
  gpuhost::ExtendedLaunch{.grid = Launch::blocks_for(product.m * slices.pairs, block.x),
                          .block = block,
                          .starts_early = true}(matmul_add_slices, product, slices);
}

// `sides` and `box` start with the dimension along a row. `pitches` has the bytes of a step in each
// further dimension.
CUtensorMap map_of(const void* start, std::initializer_list<cuuint64_t> sides,
                   std::initializer_list<cuuint64_t> pitches,
                   std::initializer_list<cuuint32_t> box) {
  // The driver makes the map. Its function is asked for through the runtime, because a plugin that
  // is linked to the driver's library would not load on a machine without a GPU.
  void* encode = nullptr;
#if CUDART_VERSION >= 12050
  cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encode, 12000, cudaEnableDefault);
#else
  cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &encode, cudaEnableDefault);
#endif
  if (encode == nullptr) throw gpuhost::MachineError("the driver lacks cuTensorMapEncodeTiled");

  const cuuint32_t every_element[] = {1, 1, 1};
  CUtensorMap map;
  const CUresult status = reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(encode)(
      &map, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, sides.size(), const_cast<void*>(start), sides.begin(),
      pitches.begin(), box.begin(), every_element, CU_TENSOR_MAP_INTERLEAVE_NONE,
      CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
      CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  if (status != CUDA_SUCCESS) {
    throw gpuhost::MachineError("cuTensorMapEncodeTiled failed with status " +
                                std::to_string(status));
  }
  return map;
}

// Where k is no multiple of 8, TMA reads a padded copy of A and then B.
struct Padding {
  uint4* rows = nullptr;
  unsigned pieces = 0;  // of 16 bytes, in a row
};

Padding allocate_padding(gpuhost::Device& device, const Product& p) {
  if (p.k % 8 == 0) return {};
  // Long rows are padded to whole lines of 128 bytes, which TMA loads fastest.
  const unsigned pieces = p.k < 256 ? divide_up(p.k, 8) : divide_up(p.k, 64) * 8;
  return {device.scratch<uint4>("padded rows", (p.m + p.n) * pieces).data(), pieces};
}

void add_maps(Job& job, const Padding& padding) {
  const auto [a, b, c, m, n, k] = job.product;
  const unsigned width = job.tiling.width;
  const bool is_padded = padding.rows != nullptr;
  const std::size_t length = is_padded ? std::size_t{8} * padding.pieces : k;
  const auto* const padded = reinterpret_cast<const __nv_bfloat16*>(padding.rows);
  job.rows_of_a = std::min<std::size_t>(job.tiling.height, divide_up(m, 8) * 8);
  job.a = map_of(is_padded ? padded : a, {length, m}, {2 * length},
                 {step_depth, job.rows_of_a / job.tiling.cluster_columns()});
  job.b = map_of(is_padded ? padded + m * length : b, {length, n}, {2 * length},
                 {step_depth, width / job.tiling.cluster_rows()});

  if (n % 8 != 0) return;
  // compute-sanitizer does not see TMA's stores, and would report all of C as never written. So C
  // is filled once, with NaN, which no verification accepts where the kernel has missed an element.
  cudaMemset(c, 0xFF, m * n * sizeof *c);
  const auto map_of_c = [&](const void* start, std::size_t columns, std::size_t tiles) {
    return map_of(start, {columns, tiles, job.product.m}, {2 * columns, 2 * job.product.n},
                  {patch_columns, 1, patch_rows});
  };
  job.whole_tiles = n / width;
  if (n >= width) job.c = map_of_c(c, width, n / width);
  if (n % width != 0) job.c_at_right = map_of_c(c + n - n % width, n % width, 1);
}

// A block may have 227 KiB of shared memory, of which the barriers take one.
constexpr unsigned shared_bytes = 226 * 1024;

Capacity capacity_of(gpuhost::Device& device) {
  cudaFuncSetAttribute(matmul_wgmma, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
  cudaLaunchAttribute cluster{cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {4, 1, 1};
  const cudaLaunchConfig_t config{4, 384, shared_bytes, nullptr, &cluster, 1};
  int clusters = 0;
  cudaOccupancyMaxActiveClusters(&clusters, matmul_wgmma, &config);
  return {static_cast<unsigned>(device.info().multiprocessors), static_cast<unsigned>(clusters)};
}

std::function<void()> prepare_wgmma(gpuhost::Device& device, const Product& product,
                                    const Capacity& gpu, const Tiling& tiling) {
  const auto [a, b, c, m, n, k] = product;
  Job job{};
  job.product = product;
  job.tiling = tiling;
  job.down = tiling.down(m);
  job.across = tiling.across(n);
  job.steps = tiling.steps(k);
  job.slices = allocate_slices(device, product, divide_up(k, std::size_t{job.steps} * step_depth));
  const Padding padding = allocate_padding(device, product);
  add_maps(job, padding);

  const unsigned patches_bytes = 2 * tiling.height * row_bytes;
  const std::size_t rounds = tiling.rounds(m, n, gpu);
  job.stage_bytes = (tiling.height + tiling.width) * row_bytes;
  job.stages = std::min<std::size_t>(
      {(shared_bytes - patches_bytes) / job.stage_bytes, most_stages, rounds * job.steps});
  // The first consumer can get no further ahead than the ring is long.
  const unsigned lead = std::min<unsigned>({BF16_LEAD, job.stages - 1, job.steps - 1});
  job.lead = tiling.height == 128 ? lead : 0;

  // Without clusters, CUDA takes each block for a cluster of its own, which is up to 13% faster
  // than asking for that. But compute-sanitizer's synccheck then reports the cluster's barrier as
  // divergent.
  const bool names_cluster = tiling.cluster > 1 || device.checking();

  // No more blocks than the rounds need: 512 tiles take four rounds on 128 blocks as on 132, but on
  // 128 each block keeps its rows of A from round to round, which saves 0.6%.
  const gpuhost::ExtendedLaunch launch{
      .grid = {Launch::blocks_for(tiling.tiles(m, n), rounds) * tiling.cluster, job.slices.count},
      .block = 128 + 2 * tiling.height,
      .shared_bytes = job.stages * job.stage_bytes + patches_bytes,
      .cluster = names_cluster ? tiling.cluster : 0,
      .starts_early = padding.rows != nullptr};
  return [job, launch, padding] {
    if (padding.rows != nullptr) {
      const unsigned blocks =
          Launch::blocks_for((job.product.m + job.product.n) * padding.pieces, 256);
      matmul_pad_rows<<<blocks, 256>>>(job.product, padding.rows, padding.pieces);
    }
    launch(matmul_wgmma, job);
    add_slices(job.product, job.slices);
  };
}

// matmul_small reads A once for every 16 columns of C and B once for every 16 rows, and its warps
// wait for DRAM once for every 512 of k.
bool is_small(const Product& p) {
  const double pieces = 1.0 * divide_up(p.m, 16) * divide_up(p.n, 16);
  return p.k <= 1024 && pieces * (p.k + 64) <= (p.k % 8 == 0 ? 1.5e5 : 1e5);
}

std::function<void()> prepare_small(const Product& product) {
  const unsigned across = Launch::blocks_for(product.n, 16);
  const unsigned blocks = Launch::blocks_for(product.m, 16) * across;
  const unsigned warps = std::min(Launch::blocks_for(product.k, 32), 16U);
  auto* const kernel = product.k % 8 == 0 ? matmul_small<true> : matmul_small<false>;
  return [=] { kernel<<<blocks, dim3(32, warps)>>>(product, across); };
}

}  // namespace

std::string why_no_tensor_cores() {
  const int version = gpuhost::ptx_version(matmul_without_tensor_cores);
  if (version >= 80) return "";
  return "bf16 on tensor cores needs code for sm_80 or later, and this GPU runs code for sm_" +
         std::to_string(version);
}

std::function<void()> prepare_tuned(gpuhost::Device& device, const Product& product) {
  if (!why_no_tensor_cores().empty()) {
    const unsigned across = Launch::blocks_for(product.n, 16);
    const unsigned blocks = Launch::blocks_for(product.m, 16) * across;
    return [=] { matmul_without_tensor_cores<<<blocks, dim3(16, 16)>>>(product, across); };
  }
  if (is_small(product)) return prepare_small(product);
  if (!has_wgmma()) return [=] { launch_mma(product); };
  const Capacity gpu = capacity_of(device);
  return prepare_wgmma(device, product, gpu, choose_tiling(product.m, product.n, product.k, gpu));
}

}  // namespace matmul::bf16
