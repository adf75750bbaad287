// The limit for any adder of packed bits: the same memory traffic, and no carry.
#include "packed.hpp"
#include "word.cuh"

namespace cla {
namespace {

constexpr unsigned floor_threads = 1024;  // the fastest, so that the limit is a true one

__global__ void xor_words(const Word* a, const Word* b, Word* sum, std::size_t words) {
  const std::size_t i = std::size_t{blockIdx.x} * floor_threads + threadIdx.x;
  if (i >= words) return;
  const Word x = __ldg(a + i);
  const Word y = __ldg(b + i);
  sum[i] = {x.x ^ y.x, x.y ^ y.y};
}

}  // namespace

void add_floor(const std::uint64_t* a, const std::uint64_t* b, std::uint64_t* sum,
               std::size_t limbs) {
  const std::size_t words = limbs / limbs_per_word;
  const auto blocks = static_cast<unsigned>((words + floor_threads - 1) / floor_threads);
  xor_words<<<blocks, floor_threads>>>(as_words(a), as_words(b), as_words(sum), words);
}

}  // namespace cla
