#include "host/verify/judge.hpp"

#include "host/backend/checksum.hpp"
#include "host/verify/poison.hpp"

#include <gpuhost/text.hpp>

#include <fmt/core.h>
#include <algorithm>
#include <cmath>
#include <utility>

namespace gpuhost {

using detail::Role;

Judge::Judge(const Launch& launch, const Buffers& buffers, CaseResult& result, bool copies_are_dear)
    : launch_(launch), buffers_(buffers), result_(result), copies_are_dear_(copies_are_dear) {}

Judge::~Judge() {
  for (const auto& buffer : buffers_) buffer->on_read = nullptr;
}

void Judge::begin_round() {
  earlier_sights_ = std::exchange(sights_, {});
  needs_other_poison_ = false;
  expectations_ = 0;
  earlier_notes_ = result_.notes.size();
  for (const auto& buffer : buffers_) {
    buffer->on_read = [this, &read = *buffer](auto... piece) { watch(read, piece...); };
  }
}

void Judge::end_round() {
  for (const auto& buffer : buffers_) {
    buffer->on_read = nullptr;
    const auto sight = sights_.find(buffer.get());
    if (sight == sights_.end() || std::exchange(sight->second.judged, true)) continue;
    const std::string complaint = complaint_about(*buffer, sight->second);
    if (!complaint.empty()) failure_ += (failed() ? "; " : "") + complaint;
  }
}

// A plugin's own test, such as `abs(a - b) > tolerance`, may let poison and NaN through.
void Judge::watch(const GuardedBuffer& buffer, const std::byte* values, std::size_t first,
                  std::size_t count) {
  if (count == 0 && buffer.shape.count > 0) return;
  Sight& sight = sights_[&buffer];
  if (!buffer.is_result() && buffer.shape.role != Role::zeroed) return;
  const detail::ElementType type = buffer.shape.type;
  const bool is_real = type.scalar == detail::ElementType::Scalar::real;
  const std::optional<std::uint64_t> poison = buffer.poison();
  const std::size_t lanes = type.lanes();
  if (!is_real && !(poison && holds_poison(values, count * lanes, type.scalar_bytes, *poison))) {
    return;
  }
  constexpr std::size_t most_suspects = 1 << 22;
  sight.poison = poison.value_or(0);
  const auto mark = [](IndexSpread& spread, std::size_t index) {
    if (spread.count == 0 || index > spread.last) spread.add(index);
  };
  for (std::size_t index = first; index < first + count; ++index) {
    for (std::size_t lane = 0; lane < lanes; ++lane, values += type.scalar_bytes) {
      if (poison && is_poison(values, type.scalar_bytes, *poison)) {
        mark(sight.unwritten, index);
        if (!is_real && sight.suspects.size() < most_suspects) sight.suspects.push_back(index);
      } else if (is_real && !std::isfinite(real_at(values, type.scalar_bytes))) {
        mark(sight.not_finite, index);
      }
    }
  }
}

std::string Judge::complaint_about(const GuardedBuffer& buffer, Sight& sight) {
  const std::string name = "'" + buffer.shape.name + "'";
  if (!sight.suspects.empty()) {
    std::ranges::sort(sight.suspects);
    // Once the run has failed anyway, a long or wide match is no coincidence.
    const bool is_plain = buffer.shape.type.scalar_bytes >= 4 ||
                          (sight.unwritten.count >= 4 && sight.unwritten.is_regular());
    const Sight& earlier = earlier_sights_[&buffer];
    if (!(failed() && is_plain)) {
      needs_other_poison_ = true;
      sight.unwritten = {};
      for (const std::size_t index : sight.suspects) {
        const bool is_new = sight.unwritten.count == 0 || index > sight.unwritten.last;
        if (is_new && earlier.poison != sight.poison &&
            std::ranges::binary_search(earlier.suspects, index)) {
          sight.unwritten.add(index);
        }
      }
    }
  }
  if (sight.unwritten.count > 0) {
    return name + " was never written at " + sight.unwritten.to_string();
  }
  if (sight.not_finite.count > 0) {
    return name + " holds NaN or infinity at " + sight.not_finite.to_string();
  }
  return "";
}

void Judge::require_coverage() {
  if (failed()) return;
  if (expectations_ == 0) {
    failure_ =
        "nothing was verified: `verify` must call expect_equal, expect_close or expect, on at "
        "least "
        "one element";
    return;
  }
  for (const auto& buffer : buffers_) {
    if (!buffer->is_result() || buffer->shape.count == 0 || looked_at(*buffer)) continue;
    failure_ = "nothing was verified of '" + buffer->shape.name +
               "': have `verify` compare it or read() it, or allocate it as scratch";
    return;
  }
}

void Judge::require_substance() {
  if (!failed() && !has_substance_) failure_ = "nothing was verified: " + too_wide_;
}

void Judge::check_surroundings() {
  for (const auto& buffer : buffers_) {
    std::string cause = buffer->overrun();
    if (cause.empty() && buffer->has_changed()) {
      cause = buffer->shape.role == Role::input
                  ? "changed its input '" + buffer->shape.name +
                        "'; allocate it with in_out if that is meant"
                  : "changed the reference '" + buffer->shape.name + "'";
    }
    if (cause.empty()) continue;
    failure_ = failed() ? cause + "; also, " + failure_ : cause;
    return;
  }
}

std::optional<std::uint64_t> Judge::fingerprint() const {
  if (sights_.empty()) return std::nullopt;
  std::uint64_t sum = 0;
  for (const auto& buffer : buffers_) {
    if (looked_at(*buffer) && !buffer->is_constant()) sum = checksum_term(buffer->checksum(), sum);
  }
  return sum;
}

bool Judge::expect(bool holds, const std::string& message) {
  ++expectations_;
  has_substance_ = true;
  if (!holds && !failed()) failure_ = message.empty() ? "an expectation does not hold" : message;
  return holds;
}

bool Judge::expect_close(const std::string& name, double got, double expected,
                         Tolerance tolerance) {
  const auto single = [](const double& value) {
    return elements_of({&value, detail::element_type<double>(), 1});
  };
  const Comparison comparison = compare_elements(single(got), single(expected), &tolerance, {});
  const Mismatch& mismatch = comparison.mismatch;
  if (mismatch.wrong.count > 0) {
    return expect(false,
                  fmt::format("{} is {}, expected {}{}{}", name, mismatch.got, mismatch.expected,
                              mismatch.allowed.empty() ? "" : " within ", mismatch.allowed));
  }
  if (comparison.zero_passes == 0) return expect(true, "");
  // An honest error bound can be that wide, so this fails only if nothing else has substance.
  ++expectations_;
  too_wide_ = "the tolerance for " + name + " is so wide that 0 would pass";
  note(too_wide_);
  return true;
}

bool Judge::compare(detail::Storage& got, const detail::HostArray& expected,
                    const Tolerance* tolerance) {
  return compare(static_cast<GuardedBuffer&>(got), elements_of(expected), tolerance);
}

bool Judge::compare(detail::Storage& got, detail::Storage& expected, const Tolerance* tolerance) {
  auto& buffer = static_cast<GuardedBuffer&>(got);
  const auto& reference = static_cast<GuardedBuffer&>(expected);
  buffer.require_alive();
  if (!reference.is_constant()) {
    return expect(false, "nothing was verified: '" + reference.shape.name +
                             "' is no reference, since the kernel may write it");
  }
  const Elements wanted = reference.elements();
  // Such a back end makes runs with both poisons, so a reference that holds one hides nothing.
  if (copies_are_dear_ && wanted.count == got.shape.count && wanted.count > (1 << 16) &&
      buffer.checksum() == reference.checksum()) {
    sights_[&buffer].judged = true;
    return expect(true, "");
  }
  return compare(buffer, wanted, tolerance);
}

bool Judge::compare(GuardedBuffer& got, const Elements& expected, const Tolerance* tolerance) {
  const detail::BufferShape& shape = got.shape;
  const Elements values = got.elements();
  sights_[&got].judged = true;
  if (expected.count != shape.count || expected.type.lanes() != shape.type.lanes()) {
    return expect(false, fmt::format("'{}' has {}, and what it is compared with has {}", shape.name,
                                     count_of(shape.count * shape.type.lanes(), "value"),
                                     format_count(expected.count * expected.type.lanes())));
  }
  if (shape.count == 0) return true;

  const Comparison comparison = compare_elements(values, expected, tolerance, got.poison());
  if (comparison.mismatch.wrong.count > 0) {
    return expect(false, comparison.mismatch.to_string(shape.name, launch_.cuda_block));
  }
  needs_other_poison_ |= comparison.matched_poison;
  if (comparison.zero_passes * 100 > comparison.non_zero) {
    const std::string remark = fmt::format(
        "the tolerance for '{}' is so wide that zeros would pass for {} of its {}", shape.name,
        format_count(comparison.zero_passes), count_of(comparison.non_zero, "non-zero value"));
    const bool is_default = tolerance->absolute + tolerance->relative + tolerance->ulps == 0;
    if (!is_default && comparison.zero_passes * 2 >= comparison.non_zero) {
      return expect(false, remark + "; use a relative one, or the default, which follows the data");
    }
    note(remark);
  }
  return expect(true, "");
}

void Judge::explain(const std::string& context) {
  if (failed()) failure_ = context + ": " + failure_;
}

void Judge::metric(const std::string& name, double value) {
  if (!result_.metrics.has(name)) result_.metrics.set(name, value);
}

void Judge::note(const std::string& text) {
  // A note with a figure in it may differ from sample to sample; the first stays.
  const auto wording = [](std::string words) {
    std::erase_if(words, [](char c) { return (c >= '0' && c <= '9') || c == ',' || c == '.'; });
    return words;
  };
  const auto earlier = result_.notes.begin() + static_cast<std::ptrdiff_t>(earlier_notes_);
  const bool is_repeat = std::any_of(result_.notes.begin(), earlier, [&](const std::string& old) {
    return wording(old) == wording(text);
  });
  if (!is_repeat && std::ranges::count(result_.notes, text) == 0) result_.notes.push_back(text);
}

}  // namespace gpuhost
