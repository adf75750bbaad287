#include "host/modules/emulator/runtime/kernels.hpp"

#include <fmt/core.h>

#include <gpuhost/rounding_up.hpp>

#include <algorithm>
#include <map>

#include "host/modules/emulator/runtime/device.hpp"
#include "host/modules/emulator/runtime/errors.hpp"
#include "host/modules/emulator/runtime/state.hpp"

namespace gpuhost::emulator {
namespace {

using SettingsByKernel = std::map<const void*, KernelSettings>;

// A multiprocessor has four quarters of 16,384 registers, and a warp takes its own from one of
// them, 256 at a time. PTX does not tell how many the machine code needs, so the default is the
// most that leaves room for all warps.
int warps_by_registers(int registers) {
  return 4 * static_cast<int>(16384 / round_up(32 * (registers > 0 ? registers : 32), 256));
}

// L1 can be split only in certain ways. The device takes the first that honours the kernel's
// preference and holds a block.
int blocks_by_shared_memory(std::size_t bytes, int carveout) {
  constexpr std::size_t reserved = 1024;
  const std::size_t each = round_up(bytes + reserved, 128);
  const std::size_t wanted =
      std::max(each, std::size_t{228} * 1024 * (carveout < 0 ? 100 : carveout) / 100);
  const std::size_t most = attribute_value(cudaDevAttrMaxSharedMemoryPerMultiprocessor).value_or(0);
  for (const std::size_t kibibytes : {8, 16, 32, 64, 100, 132, 164, 196, 228}) {
    if (kibibytes * 1024 < wanted) continue;
    return static_cast<int>(std::max<std::size_t>(std::min(kibibytes * 1024, most) / each, 1));
  }
  return 0;
}

}  // namespace

const KernelFacts& facts_of(const void* kernel) {
  require(kernel != nullptr, "the kernel is null", cudaErrorInvalidDeviceFunction);
  const KernelFacts* const facts = engine().facts(kernel);
  if (facts == nullptr) refuse(peek_at_error(), "");
  return *facts;
}

KernelSettings settings_of(const void* kernel) {
  const auto lock = lock_state();
  const auto& all = the<SettingsByKernel>();
  const auto found = all.find(kernel);
  return found == all.end() ? KernelSettings{} : found->second;
}

void set_kernel_attribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  const KernelFacts& facts = facts_of(kernel);
  const auto lock = lock_state();
  KernelSettings& settings = the<SettingsByKernel>()[kernel];
  const auto set_cluster = [&](unsigned& extent) {
    require(volume(facts.cluster) == 0, "the kernel has __cluster_dims__");
    require(value >= 0, "a cluster's size is negative");
    extent = value;
  };
  switch (attribute) {
    case cudaFuncAttributeMaxDynamicSharedMemorySize:
      if (value < 0 || facts.static_shared_bytes + value > shared_bytes_on_request) {
        refuse(cudaErrorInvalidValue,
               fmt::format("{} bytes of shared memory are more than a block can have ({})",
                           facts.static_shared_bytes + value, shared_bytes_on_request));
      }
      settings.dynamic_bytes = value;
      return;
    case cudaFuncAttributePreferredSharedMemoryCarveout:
      require(value >= -1 && value <= 100, "the carveout is a percentage, or -1");
      settings.carveout = value;
      return;
    case cudaFuncAttributeRequiredClusterWidth:
      return set_cluster(settings.cluster.x);
    case cudaFuncAttributeRequiredClusterHeight:
      return set_cluster(settings.cluster.y);
    case cudaFuncAttributeRequiredClusterDepth:
      return set_cluster(settings.cluster.z);
    case cudaFuncAttributeNonPortableClusterSizeAllowed:
      settings.large_clusters = value != 0;
      return;
    case cudaFuncAttributeClusterSchedulingPolicyPreference:
      settings.cluster_policy = value;
      return;
    default:
      refuse(cudaErrorInvalidValue, "this attribute cannot be set");
  }
}

cudaFuncAttributes kernel_attributes(const void* kernel) {
  const KernelFacts& facts = facts_of(kernel);
  const KernelSettings settings = settings_of(kernel);
  const dim3 cluster = required_cluster(facts, settings);
  const unsigned bound =
      facts.most_threads != 0 ? facts.most_threads : volume(facts.required_threads);
  return {.sharedSizeBytes = facts.static_shared_bytes,
          .constSizeBytes = facts.constant_bytes,
          .localSizeBytes = facts.local_bytes,
          .maxThreadsPerBlock = static_cast<int>(
              bound != 0 ? std::min(bound, most_threads_per_block) : most_threads_per_block),
          .numRegs = facts.registers,
          .ptxVersion = facts.architecture != 0 ? facts.architecture : 90,
          .binaryVersion = 90,
          .maxDynamicSharedSizeBytes = static_cast<int>(most_dynamic_bytes(facts, settings)),
          .preferredShmemCarveout = settings.carveout,
          .clusterDimMustBeSet = static_cast<int>(volume(facts.cluster) != 0),
          .requiredClusterWidth = static_cast<int>(cluster.x),
          .requiredClusterHeight = static_cast<int>(cluster.y),
          .requiredClusterDepth = static_cast<int>(cluster.z),
          .clusterSchedulingPolicyPreference = settings.cluster_policy,
          .nonPortableClusterSizeAllowed = static_cast<int>(settings.large_clusters)};
}

void reset_kernel_settings() {
  const auto lock = lock_state();
  the<SettingsByKernel>().clear();
}

dim3 required_cluster(const KernelFacts& facts, const KernelSettings& settings) {
  return volume(facts.cluster) != 0 ? facts.cluster : settings.cluster;
}

dim3 cluster_of(const LaunchShape& shape, const KernelFacts& facts,
                const KernelSettings& settings) {
  if ((shape.cluster.x | shape.cluster.y | shape.cluster.z) != 0) return shape.cluster;
  const dim3 required = required_cluster(facts, settings);
  return volume(required) != 0 ? required : dim3();
}

std::size_t most_dynamic_bytes(const KernelFacts& facts, const KernelSettings& settings) {
  return settings.dynamic_bytes.value_or(
      shared_bytes_per_block - std::min(facts.static_shared_bytes, shared_bytes_per_block));
}

int blocks_per_multiprocessor(const KernelFacts& facts, const KernelSettings& settings,
                              std::uint64_t threads, std::size_t dynamic_bytes) {
  if (threads == 0 || threads > most_threads_per_block) return 0;
  if (!engine().plays_a_gpu()) return dynamic_bytes <= shared_bytes_on_request ? 1 : 0;
  if (dynamic_bytes > most_dynamic_bytes(facts, settings)) return 0;
  const int warps = static_cast<int>(threads + 31) / 32;
  return std::min(
      {attribute_value(cudaDevAttrMaxBlocksPerMultiprocessor).value_or(0),
       attribute_value(cudaDevAttrMaxThreadsPerMultiProcessor).value_or(0) / 32 / warps,
       std::max(1, warps_by_registers(facts.registers) / warps),
       blocks_by_shared_memory(facts.static_shared_bytes + dynamic_bytes, settings.carveout)});
}

}  // namespace gpuhost::emulator
