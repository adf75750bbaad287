#include "rounding.hpp"

#include <fmt/core.h>
#include <gpuhost/rounding_up.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <string>

namespace dot {
namespace {

using Float = std::numeric_limits<float>;

// A result this far off keeps fewer than three of a float's seven digits.
constexpr double eaten = 1e-3;

// Each rounding scales a term by at most 1 + 2^-24. Below the smallest normal float, where a GPU's
// atomics flush to zero, each product and each addition may lose that much instead.
double error_bound(const Reference& reference, const Summation& summation) {
  const double growth = std::expm1(static_cast<double>(summation.depth) * std::log1p(0x1p-24));
  return growth * reference.magnitude + 2.0 * static_cast<double>(summation.n) * Float::min();
}

std::string why_eaten(float value, const Reference& reference, const Summation& summation) {
  if (reference.magnitude < static_cast<double>(summation.n) * Float::min()) {
    return "the products are too small for a float";
  }
  if (reference.magnitude > 100 * std::abs(reference.sum)) {
    return fmt::format(
        "products of total size {:.3g} cancel down to {:.3g}, but their rounding errors do not "
        "cancel",
        reference.magnitude, reference.sum);
  }
  if (summation.into_total == 0) return "its partial sums grow far larger than their terms";

  const double spacing = std::nextafter(std::abs(value), Float::infinity()) - std::abs(value);
  const double term = reference.magnitude / static_cast<double>(summation.into_total);
  return fmt::format(
      "{} terms of about {:.3g} go into one float, whose steps are {:.3g} wide at {:.3g}, so {}",
      gpuhost::format_count(summation.into_total), term, spacing, value,
      spacing >= 4 * term ? "the total is stuck: a term under half a step adds nothing"
                          : "the smaller terms are rounded away");
}

// A product passes through `in_block` roundings, and then the blocks' sums are added one by one.
Summation then_by_atomics(std::size_t in_block, std::size_t n, unsigned block) {
  const std::size_t blocks = gpuhost::divide_up(n, block);
  return {n, in_block + blocks, blocks};
}

}  // namespace

Summation one_by_one(std::size_t n, unsigned /*block*/) { return {n, n, n}; }
Summation by_blocks(std::size_t n, unsigned block) { return then_by_atomics(block, n, block); }
Summation by_warps(std::size_t n, unsigned block) {
  return then_by_atomics(5 + block / 32, n, block);
}
Summation by_halves(std::size_t n, unsigned block) {
  return then_by_atomics(std::bit_width(block - 1), n, block);
}

// The libraries do not document their order. Allow for as few as 1024 running sums, which are then
// added one by one.
Summation in_unknown_order(std::size_t n, unsigned /*block*/) {
  return {n, std::min(n, n / 1024 + 1024), 0};
}

void judge_rounded(gpuhost::Verdict& verdict, float value, const Reference& reference,
                   const Summation& summation) {
  const double error = std::abs(value - reference.sum);
  const double bound = error_bound(reference, summation);
  const std::string mismatch = fmt::format(
      "total is {:.9g}, expected {:.9g}; rounding to a depth of {} explains an error of {:.3g} at "
      "most",
      value, reference.sum, gpuhost::format_count(summation.depth), bound);
  if (!verdict.expect(error <= bound, mismatch)) return;

  // A sum of exactly zero has no size of its own to compare the error with.
  const double scale = reference.sum != 0 ? std::abs(reference.sum) : reference.magnitude;
  const double relative_error = error > 0 ? error / scale : 0;
  verdict.metric("value", value);
  verdict.metric("reference", reference.sum);
  verdict.metric("relative_error", relative_error);
  verdict.metric("summation_depth", static_cast<double>(summation.depth));

  if (relative_error > eaten) {
    verdict.note(fmt::format("rounding has eaten {:.1f}% of the result: {}", 100 * relative_error,
                             why_eaten(value, reference, summation)));
  }
}

}  // namespace dot
