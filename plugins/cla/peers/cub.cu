// Addition is a scan: a run of limbs has the effect of its highest limb that does not propagate.
#include "../adders.hpp"

#if __has_include(<thrust/iterator/tabulate_output_iterator.h>)

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/tabulate_output_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_scan.cuh>

#include <gpuhost/cub.hpp>

#include "../effect.hpp"

namespace cla {
namespace {

// CUB picks its tile size by the type that it scans. Of limbs of 32 to 256 bits and of states of
// 1 to 24 bytes, this pair is the fastest for long numbers.
using State = std::uint64_t;

// The iterators fuse both additions into the scan, so no effect or carry goes through memory.
struct ReadEffect {
  const Limb* a;
  const Limb* b;
  __device__ State operator()(std::size_t i) const { return effect_of(__ldg(a + i), __ldg(b + i)); }
};

struct WriteSum {
  const Limb* a;
  const Limb* b;
  Limb* sum;
  __device__ void operator()(std::size_t i, State carry) const {
    sum[i] = __ldg(a + i) + __ldg(b + i) + carry;
  }
};

struct Concatenate {
  __device__ State operator()(State low, State high) const {
    return high == propagates ? low : high;
  }
};

}  // namespace

std::size_t add_cub(const Limbs& limbs, void* scratch, std::size_t bytes) {
  const auto [a, b, sum, count] = limbs;
  const cudaError_t error = cub::DeviceScan::ExclusiveScan(
      scratch, bytes,
      thrust::make_transform_iterator(thrust::counting_iterator<std::size_t>(0), ReadEffect{a, b}),
      thrust::make_tabulate_output_iterator(WriteSum{a, b, sum}), Concatenate{}, State{kills},
      count);
  gpuhost::require_cub_success(error);
  return bytes;
}

std::string why_no_cub() { return ""; }

}  // namespace cla

#else

std::string cla::why_no_cub() { return "needs a newer CUB, that of CUDA 12.8 or later"; }

#endif
