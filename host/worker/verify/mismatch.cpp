#include "host/worker/verify/mismatch.hpp"

#include <gpuhost/text.hpp>

#include <fmt/core.h>

namespace gpuhost {

std::string with_pattern(const std::string& text, const std::string& pattern) {
  return pattern.empty() ? text : text + ": " + pattern;
}

std::string Mismatch::to_string(const std::string& buffer, unsigned cuda_block) const {
  const std::size_t count = wrong.count();
  const std::string share = format_count(count) + " of " + format_count(wrong.total());
  const std::string pattern =
      is_transposed ? "it is the transpose of what was expected" : wrong.pattern(cuda_block);
  if (unwritten.count() == count) {
    const std::string text = fmt::format("'{}' was never written at {}", buffer, wrong.to_string());
    if (count < wrong.total()) return with_pattern(text + " (" + share + " elements)", pattern);
    return count > 1 ? text + ", which is all of it" : text;
  }
  std::string text = with_pattern(
      fmt::format("'{}' differs first at {}{} (got {}, expected {}{}); {} differ{}", buffer,
                  wrong.name_of(wrong.first()), lane, got, expected,
                  allowed.empty() ? "" : " within " + allowed, share, count == 1 ? "s" : ""),
      pattern);
  // One wrong byte in 256 equals the poison by chance.
  if (unwritten.count() * 64 > count) {
    text += with_pattern("; never written at " + unwritten.to_string(), unwritten.matrix_pattern());
  }
  if (zeros == count && zeros > 1) text += "; all of those are 0";
  if (not_finite.count() > 0) {
    const std::string where = not_finite.count() < count ? not_finite.matrix_pattern() : "";
    text += fmt::format(
        "; {} NaN or infinite{}, as happens too when a kernel reads memory that nothing has "
        "written, which gpuhost fills with junk on purpose (--check finds such reads)",
        not_finite.count() == 1 ? "1 is" : format_count(not_finite.count()) + " are",
        where.empty() ? "" : " (" + where + ")");
  }
  return text;
}

}  // namespace gpuhost
