#include "host/worker/verify/judge.hpp"

#include "host/system/strings.hpp"

#include <gpuhost/text.hpp>

#include <fmt/core.h>
#include <algorithm>
#include <utility>

namespace gpuhost {

using detail::Role;

Judge::Judge(const Launch& launch, const Buffers& buffers, CaseResult& result, bool copies_are_dear)
    : launch_(launch), buffers_(buffers), result_(result), copies_are_dear_(copies_are_dear) {}

Judge::~Judge() {
  for (const auto& buffer : buffers_) buffer->on_read = nullptr;
}

void Judge::begin_round() {
  looked_at_.clear();
  compared_.clear();
  earlier_readings_ = std::exchange(readings_, {});
  needs_other_poison_ = false;
  expectations_ = 0;
  earlier_notes_ = result_.notes.size();
  for (const auto& buffer : buffers_) {
    buffer->on_read = [this, &read = *buffer](const std::byte* values, std::size_t first,
                                              std::size_t count) {
      if (count == 0) return;
      looked_at_.insert(&read);
      if (read.may_be_result()) readings_[&read].add(read, values, first, count);
    };
  }
}

void Judge::end_round() {
  const bool had_failed = failed();
  for (const auto& buffer : buffers_) {
    const auto reading = readings_.find(buffer.get());
    if (!std::exchange(buffer->on_read, nullptr) || reading == readings_.end()) continue;
    // A comparison has the last word, as it knows where NaN is expected.
    if (compared_.contains(buffer.get())) continue;
    needs_other_poison_ |= reading->second.resolve(earlier_readings_[buffer.get()], had_failed);
    const std::string complaint = reading->second.complaint();
    if (complaint.empty()) continue;
    failure_ += fmt::format("{}'{}' {}", failed() ? "; " : "", buffer->shape.name, complaint);
  }
  if (failed() && !had_failed) {
    failure_ +=
        ", which `verify` let pass; if that is meant, read only the rest or use expect_equal";
  }
}

const Reading* Judge::reading_of(const GuardedBuffer& buffer) const {
  const auto found = readings_.find(&buffer);
  return found == readings_.end() ? nullptr : &found->second;
}

void Judge::require_coverage() {
  if (failed()) return;
  if (expectations_ == 0) {
    failure_ =
        "nothing was verified: `verify` must call expect_equal, expect_close or expect, on at "
        "least one element";
    return;
  }
  // A zeroed buffer may be a mere counter, unless there is nothing else to look at.
  const bool saw_some = std::ranges::any_of(buffers_, [this](const auto& buffer) {
    return !buffer->is_constant() && looked_at(*buffer);
  });
  for (const auto& buffer : buffers_) {
    const bool is_due = saw_some ? buffer->is_result() : buffer->may_be_result();
    if (!is_due || buffer->shape.count == 0 || looked_at(*buffer)) continue;
    failure_ = "nothing was verified of '" + buffer->shape.name +
               "': have `verify` compare it or read() it, or allocate it as scratch";
    return;
  }
}

void Judge::discount(const GuardedBuffer& buffer) {
  has_substance_ = false;
  if (why_no_substance_.empty()) discounted_ = buffer.shape.name;
}

void Judge::require_substance() {
  if (failed()) return;
  if (!has_substance_) {
    failure_ =
        "nothing was verified: " +
        (discounted_ ? "`verify` also passes with '" + *discounted_ +
                           "' set to zeros; tighten its test, or use expect_equal or expect_close"
                     : why_no_substance_);
    std::erase(result_.notes, why_no_substance_);
  } else if (discounted_) {
    note("on the timed inputs even zeros in '" + *discounted_ +
         "' would pass, so the verdict rests on the exercise's other inputs");
  }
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
  if (mismatch.wrong.count() > 0) {
    return expect(false,
                  fmt::format("{} is {}, expected {}{}{}", name, mismatch.got, mismatch.expected,
                              mismatch.allowed.empty() ? "" : " within ", mismatch.allowed));
  }
  if (comparison.zero_passes == 0) return expect(true, "");
  // An honest error bound can be that wide, so this fails only if nothing else has substance.
  ++expectations_;
  why_no_substance_ = "the tolerance for " + name + " is so wide that 0 would pass";
  note(why_no_substance_);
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
                             "' cannot be the reference, since the kernel may write it");
  }
  const Elements wanted = reference.elements();
  // Such a back end makes runs with every poison, so a reference that holds one hides nothing.
  if (copies_are_dear_ && wanted.type == got.shape.type && wanted.count == got.shape.count &&
      wanted.count > (1 << 16) && buffer.checksum() == reference.checksum()) {
    mark_compared(buffer);
    return expect(true, "");
  }
  return compare(buffer, wanted, tolerance);
}

bool Judge::compare(GuardedBuffer& got, const Elements& expected, const Tolerance* tolerance) {
  const detail::BufferShape& shape = got.shape;
  const Elements values = got.elements();
  mark_compared(got);
  if (expected.count != shape.count || expected.type.lanes() != shape.type.lanes()) {
    return expect(false, fmt::format("'{}' has {}, and what it is compared with has {}", shape.name,
                                     count_of(shape.count * shape.type.lanes(), "value"),
                                     format_count(expected.count * expected.type.lanes())));
  }
  if (shape.count == 0) return true;

  const Comparison comparison = compare_elements(values, expected, tolerance, got.poison());
  if (comparison.mismatch.wrong.count() > 0) {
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

void Judge::mark_compared(const GuardedBuffer& buffer) {
  looked_at_.insert(&buffer);
  compared_.insert(&buffer);
}

// The counts are those of the first run, so the first answer stands.
void Judge::require(const std::string& technique, const std::function<bool(const Counts&)>& holds) {
  if (std::ranges::count(result_.techniques, technique, &Technique::name) > 0) return;
  using enum Technique::State;
  const std::optional<Counts> counts = result_.counts();
  result_.techniques.push_back({technique, !counts ? unchecked : holds(*counts) ? met : missed});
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
    std::erase_if(words, [](char c) { return is_digit(c) || c == ',' || c == '.'; });
    return words;
  };
  const auto earlier = result_.notes.begin() + static_cast<std::ptrdiff_t>(earlier_notes_);
  const bool is_repeat = std::any_of(result_.notes.begin(), earlier, [&](const std::string& old) {
    return wording(old) == wording(text);
  });
  if (!is_repeat && std::ranges::count(result_.notes, text) == 0) result_.notes.push_back(text);
}

}  // namespace gpuhost
