// Makes the inputs and counts them, on all cores. It shares no code with the kernels.
#include "inputs.hpp"

#include <gpuhost/arrays.hpp>
#include <gpuhost/error.hpp>
#include <gpuhost/parallel.hpp>
#include <gpuhost/random.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <mutex>
#include <string>

namespace histogram {
namespace {

constexpr std::size_t worth_a_thread = 1 << 18;

// `value_at(i)` gives value i, so that each core can make and count a part by itself.
template <class Value, class ValueAt>
Input make(const gpuhost::Problem& problem, const ValueAt& value_at) {
  constexpr std::size_t range = std::size_t{1} << 8 * sizeof(Value);
  const std::size_t n = problem.size("n");
  const std::size_t bins = problem.size("bins");
  Input input{std::vector<unsigned char>(n * sizeof(Value)), {}};
  std::vector<std::uint64_t> counts(bins);
  std::mutex mutex;
  const auto make_part = [&](std::size_t first, std::size_t end) {
    std::vector<std::uint64_t> own(bins);
    for (std::size_t i = first; i < end; ++i) {
      const auto value = static_cast<Value>(value_at(i));
      std::memcpy(&input.bytes[i * sizeof value], &value, sizeof value);
      ++own[value * bins / range];
    }
    const std::lock_guard lock(mutex);
    for (std::size_t bin = 0; bin < bins; ++bin) counts[bin] += own[bin];
  };
  gpuhost::parallel_for(n, make_part, worth_a_thread);

  if (const auto most = std::ranges::max(counts); most > std::numeric_limits<unsigned>::max()) {
    throw gpuhost::InputError("one bin would hold " + gpuhost::format_count(most) +
                              " values, and a count ends at 2^32 - 1; use a smaller --n");
  }
  input.counts.assign(counts.begin(), counts.end());
  return input;
}

template <class Value>
Input from_file(const gpuhost::Problem& problem) {
  const std::vector<Value> values = gpuhost::read_vector<Value>(problem.text("input"));
  return make<Value>(problem, [&](std::size_t i) { return values.at(i); });
}

// The low bits of what `value_at` gives are the value.
template <class ValueAt>
Input generate(const gpuhost::Problem& problem, const ValueAt& value_at) {
  return bits_of(problem) == 8 ? make<std::uint8_t>(problem, value_at)
                               : make<std::uint16_t>(problem, value_at);
}

}  // namespace

unsigned bits_of(const gpuhost::Parameters& problem) {
  return problem.text("type") == "u8" ? 8 : 16;
}

Input timed_input(const gpuhost::Problem& problem) {
  if (problem.has("input")) {
    return bits_of(problem) == 8 ? from_file<std::uint8_t>(problem)
                                 : from_file<std::uint16_t>(problem);
  }
  // The largest value, since zero is what a kernel reads by mistake in place of a missing one.
  if (problem.text("pattern") == "one-value") {
    return generate(problem, [](std::size_t) { return 0xffff; });
  }
  const std::uint64_t seed = problem.random("values").next();
  return generate(problem, [seed](std::size_t i) { return gpuhost::Random(seed + i).next(); });
}

Input alternating_input(const gpuhost::Problem& problem) {
  const std::uint64_t seed = problem.random("alternating").next();
  const std::uint64_t half = 1U << (bits_of(problem) - 1);
  return generate(problem, [seed, half](std::size_t i) {
    return gpuhost::Random(seed + i).below(half) + i % 2 * half;
  });
}

}  // namespace histogram
