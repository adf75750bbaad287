// Addition is a scan: a run of words has the effect of its highest word that does not propagate.
#include <stdexcept>

#include "peers.hpp"

#ifdef GPUHOST_CPU

namespace cla {

std::string why_no_cub() { return "CUB needs a GPU"; }

std::size_t cub_scratch_bytes(std::size_t) { throw std::logic_error(why_no_cub()); }

void add_cub(const Limb*, const Limb*, Limb*, std::size_t, void*, std::size_t) {
  throw std::logic_error(why_no_cub());
}

}  // namespace cla

#else

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/tabulate_output_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_scan.cuh>

#include "word.hpp"

namespace cla {
namespace {

// The iterators fuse both additions into the scan, so no effect or carry goes through memory.
struct ReadEffect {
  const Word* a;
  const Word* b;
  __device__ unsigned operator()(std::size_t i) const {
    return add_words(__ldg(a + i), __ldg(b + i)).effect;
  }
};

struct WriteSum {
  const Word* a;
  const Word* b;
  Word* sum;
  __device__ void operator()(std::size_t i, unsigned carry) const {
    sum[i] = with_carry(add_words(__ldg(a + i), __ldg(b + i)).value, carry);
  }
};

struct Chain {
  __device__ unsigned operator()(unsigned low, unsigned high) const {
    return high == propagates ? low : high;
  }
};

void scan(const Word* a, const Word* b, Word* sum, std::size_t limbs, void* scratch,
          std::size_t& scratch_bytes) {
  const cudaError_t error = cub::DeviceScan::ExclusiveScan(
      scratch, scratch_bytes,
      thrust::make_transform_iterator(thrust::counting_iterator<std::size_t>(0), ReadEffect{a, b}),
      thrust::make_tabulate_output_iterator(WriteSum{a, b, sum}), Chain{}, unsigned{kills},
      limbs / limbs_per_word);
  if (error != cudaSuccess)
    throw std::runtime_error(std::string("CUB: ") + cudaGetErrorString(error));
}

}  // namespace

std::string why_no_cub() { return ""; }

std::size_t cub_scratch_bytes(std::size_t limbs) {
  std::size_t bytes = 0;
  scan(nullptr, nullptr, nullptr, limbs, nullptr, bytes);
  return bytes;
}

void add_cub(const Limb* a, const Limb* b, Limb* sum, std::size_t limbs, void* scratch,
             std::size_t scratch_bytes) {
  scan(as_words(a), as_words(b), as_words(sum), limbs, scratch, scratch_bytes);
}

}  // namespace cla

#endif
