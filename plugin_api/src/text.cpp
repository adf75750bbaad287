#include <gpuhost/text.hpp>

#include <fmt/core.h>
#include <array>
#include <cmath>

namespace gpuhost {

std::string format_count(std::uint64_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string format_figure(double value) {
  if (value == 0) return "0";
  const double size = std::abs(value);
  if (!std::isfinite(value) || size < 1e-4 || size >= 1e15) return fmt::format("{:.2e}", value);
  if (size >= 99.95) return (value < 0 ? "-" : "") + format_count(std::llround(size));
  // The factor keeps 9.996 from becoming "10.00".
  const int decimals = 2 - static_cast<int>(std::floor(std::log10(size / 0.9995)));
  return fmt::format("{:.{}f}", value, decimals);
}

std::string format_seconds(double seconds) {
  const double size = std::abs(seconds) / 0.9995;
  if (size >= 1 || size == 0) return format_figure(seconds) + " s";
  if (size >= 1e-3) return format_figure(seconds * 1e3) + " ms";
  if (size >= 1e-6) return format_figure(seconds * 1e6) + " us";
  return format_figure(seconds * 1e9) + " ns";
}

std::string format_bytes(double bytes) {
  if (bytes < 1024) return fmt::format("{:.0f} B", bytes);
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (bytes /= 1024; bytes >= 1023.5 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return format_figure(bytes) + " " + units.at(unit);
}

std::string format_rate(double bytes_per_second) {
  return format_figure(bytes_per_second / 1e9) + " GB/s";
}

std::string format_flop_rate(double flops_per_second) {
  return flops_per_second < 999.5e9 ? format_figure(flops_per_second / 1e9) + " GFLOP/s"
                                    : format_figure(flops_per_second / 1e12) + " TFLOP/s";
}

std::string format_ratio(double ratio) { return format_figure(ratio) + "x"; }
std::string format_percent(double fraction) {
  if (fraction > 0 && fraction < 1e-5) return "<0.001%";
  return format_figure(fraction * 100) + "%";
}

std::string count_of(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string joined;
  for (const std::string& part : parts) {
    if (&part != parts.data()) joined += separator;
    joined += part;
  }
  return joined;
}

std::string list_of(const std::vector<std::string>& parts, std::string_view last) {
  if (parts.size() < 2) return join(parts, "");
  return fmt::format("{} {} {}", join({parts.begin(), parts.end() - 1}, ", "), last, parts.back());
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n\f\v";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return text.substr(text.size());
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string csv_text(std::string_view text) {
  // Quotes alone do not stop a spreadsheet from running a formula; a leading apostrophe does.
  const bool is_formula = trim(text).find_first_of("=+-@") == 0 || text.find_first_of("\t\r") == 0;
  std::string cell = is_formula ? "'" : "";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  const bool needs_quotes =
      text.find_first_of(",;\"\r\n\t") != std::string_view::npos || trim(text) != text;
  return needs_quotes ? '"' + cell + '"' : cell;
}

}  // namespace gpuhost
