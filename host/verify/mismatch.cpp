#include "host/verify/mismatch.hpp"

#include <gpuhost/text.hpp>

#include <fmt/core.h>
#include <numeric>

namespace gpuhost {
namespace {

// Whether it is one element in each stretch of `stride`, over the whole array.
bool is_periodic(const IndexSpread& spread, std::size_t total) {
  return spread.count > 1 && spread.stride > 1 && spread.is_regular() &&
         spread.first < spread.stride && spread.last + spread.stride >= total;
}

std::string period_of(const IndexSpread& spread, unsigned cuda_block) {
  const char* unit = spread.stride == cuda_block ? "block" : spread.stride == 32 ? "warp" : nullptr;
  if (unit == nullptr) return fmt::format("one element in every {}", spread.stride);
  if (spread.first == 0) return fmt::format("the first thread of each {}", unit);
  if (spread.first + 1 == spread.stride) return fmt::format("the last thread of each {}", unit);
  return fmt::format("thread {} of each {}", spread.first, unit);
}

std::string pattern_of(const IndexSpread& wrong, const IndexSpread& right, unsigned cuda_block) {
  const std::size_t total = wrong.count + right.count;
  if (right.count == 0) return "";
  if (is_periodic(wrong, total)) return ": only " + period_of(wrong, cuda_block);
  if (is_periodic(right, total)) return ": all but " + period_of(right, cuda_block);
  if (!wrong.is_contiguous()) return "";
  if (wrong.last + 1 == total) {
    if (wrong.first == cuda_block && wrong.count >= cuda_block) return ": all but the first block";
    if (wrong.count > right.count) return ": all but the first " + format_count(right.count);
    const bool is_partial_block = wrong.count == total % cuda_block;
    return is_partial_block ? ": only the tail, past the last full block" : ": only the tail";
  }
  if (wrong.first == 0) return ": only the start";
  return wrong.count > 1 ? ": one stretch, " + wrong.to_string() : "";
}

}  // namespace

void IndexSpread::add(std::size_t index) {
  if (count == 0) {
    first = index;
  } else if (stride != 1) {
    stride = std::gcd(stride, index - last);
  }
  last = index;
  ++count;
}

void IndexSpread::add_run(std::size_t start, std::size_t length) {
  add(start);
  if (length == 1) return;
  stride = 1;
  last = start + length - 1;
  count += length - 1;
}

std::string IndexSpread::to_string() const {
  if (count == 1) return fmt::format("[{}]", first);
  if (is_contiguous()) return fmt::format("[{}..{}]", first, last);
  return fmt::format("{} from [{}] to [{}]", count_of(count, "place"), first, last);
}

std::string Mismatch::to_string(const std::string& buffer, unsigned cuda_block) const {
  const std::string share =
      format_count(wrong.count) + " of " + format_count(wrong.count + right.count);
  const std::string pattern = pattern_of(wrong, right, cuda_block);
  if (unwritten.count == wrong.count) {
    if (right.count == 0) {
      return fmt::format("'{}' was never written at {}", buffer, wrong.to_string()) +
             (wrong.count > 1 ? ", which is all of it" : "");
    }
    return fmt::format("'{}' was never written at {} ({} elements){}", buffer,
                       unwritten.to_string(), share, pattern);
  }
  std::string text =
      fmt::format("'{}' differs first at [{}]{} (got {}, expected {}{}); {} differ{}{}", buffer,
                  wrong.first, lane, got, expected, allowed.empty() ? "" : " within " + allowed,
                  share, wrong.count == 1 ? "s" : "", pattern);
  // One wrong byte in 256 equals the poison by chance.
  if (unwritten.count * 64 > wrong.count) text += "; never written at " + unwritten.to_string();
  if (zeros == wrong.count && zeros > 1) text += "; all of those are 0";
  if (not_finite > 0) {
    text += fmt::format(
        "; {} NaN or infinite, as happens too when a kernel reads scratch, an output or the "
        "memory around a buffer, which are poisoned",
        not_finite == 1 ? "1 is" : format_count(not_finite) + " are");
  }
  return text;
}

}  // namespace gpuhost
