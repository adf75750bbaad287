// The second test of a product. In a long sum of real numbers, one lost term hides among the
// rounding errors, so each kernel also multiplies whole numbers, and must get them exactly.
//
// All terms but eight come in pairs that cancel, at random places along k. So the right result
// takes only eight multiply-adds an element to work out. No term is near zero, so a kernel that
// drops one, repeats one or takes a factor from the wrong place leaves its partner standing.
#include <gpuhost/parallel.hpp>
#include <gpuhost/random.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "factors.hpp"

namespace matmul {
namespace {

// The two terms of a pair have the same factors but for b's sign. `pair` names their values.
struct Term {
  std::uint32_t pair = 0;
  std::int8_t a_bits = 0, b_bits = 0;
  std::int8_t b_sign = 1;
};

// A whole number of exactly so many bits, with either sign. It depends on nothing but the key.
float whole_number(std::uint64_t key, int bits) {
  const std::uint64_t random = gpuhost::Random(key).next();
  const auto size = static_cast<int>((random >> (64 - bits)) | (1U << (bits - 1)));
  return static_cast<float>(size * (1 - 2 * static_cast<int>(random & 1)));
}

// Fills `unpaired` with the places of the terms that have no partner.
std::vector<Term> deal_terms(const Factors& f, gpuhost::Random& random,
                             std::vector<std::uint32_t>& unpaired) {
  std::vector<std::uint32_t> places(f.k);
  std::iota(places.begin(), places.end(), 0);
  for (std::size_t i = f.k; i > 1; --i) std::swap(places[i - 1], places[random.below(i)]);
  unpaired.assign(places.begin(), places.begin() + std::min<std::size_t>(f.k, 8 - f.k % 2));

  // A float holds whole numbers up to 2^24. The pairs' partial sums, which stay within 8 sqrt(k)
  // terms, get half of that range, and the unpaired terms get the other half.
  const auto bits = static_cast<std::int8_t>(std::min(7.0, 10 - std::log2(f.k) / 4));
  std::vector<Term> terms(f.k);
  for (std::size_t i = unpaired.size(); i < f.k; i += 2) {
    terms[places[i]] = {places[i], bits, bits, 1};
    terms[places[i + 1]] = {places[i], bits, bits, -1};
  }

  // A bf16 result has 8 bits, so it must not dwarf a term. In float, factors of 13 bits show a
  // kernel that computes in TF32, which keeps 11.
  for (std::size_t i = 0; i < unpaired.size(); ++i) {
    Term& term = terms[unpaired[i]] = {unpaired[i], bits, bits, 1};
    if (!f.is_bf16) (i % 2 == 0 ? term.a_bits : term.b_bits) = 13;
  }
  return terms;
}

template <class Element>
std::vector<float> matrix_of(std::size_t rows, std::size_t columns, const Element& element) {
  std::vector<float> values(rows * columns);
  gpuhost::parallel_for(rows, [&](std::size_t first, std::size_t end) {
    for (std::size_t row = first; row < end; ++row) {
      for (std::size_t j = 0; j < columns; ++j) values[row * columns + j] = element(row, j);
    }
  });
  return values;
}

}  // namespace

ExactProduct exact_product_like(const Factors& factors, std::uint64_t seed) {
  Factors f{factors.m, factors.n, factors.k, factors.is_bf16, {}, {}};
  gpuhost::Random random(seed);
  std::vector<std::uint32_t> unpaired;
  const std::vector<Term> terms = deal_terms(f, random, unpaired);

  f.a = matrix_of(f.m, f.k, [&, key = random.next()](std::size_t row, std::size_t i) {
    return whole_number(key + row * f.k + terms[i].pair, terms[i].a_bits);
  });
  f.b = matrix_of(f.k, f.n, [&, key = random.next()](std::size_t i, std::size_t column) {
    const Term& term = terms[i];
    return static_cast<float>(term.b_sign) *
           whole_number(key + term.pair * f.n + column, term.b_bits);
  });
  std::vector<float> c = matrix_of(f.m, f.n, [&](std::size_t row, std::size_t column) {
    float sum = 0;
    for (const std::size_t i : unpaired) sum += f.a[row * f.k + i] * f.b[i * f.n + column];
    return f.is_bf16 ? round_to_bf16(sum) : sum;
  });
  return {std::move(f), std::move(c)};
}

}  // namespace matmul
