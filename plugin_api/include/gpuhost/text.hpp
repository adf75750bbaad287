// Figures and words as gpuhost prints them. For the rest, include <fmt/core.h> and use fmt::format.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gpuhost {

std::string format_count(std::uint64_t count);     // 33,554,432
std::string format_figure(double value);           // three digits that matter: 0.0123, 12.3, 1,234
std::string format_seconds(double seconds);        // 6.70 us
std::string format_bytes(double bytes);            // 12.0 MiB
std::string format_rate(double bytes_per_second);  // 1,877 GB/s
std::string format_flop_rate(double flops_per_second);  // 412 GFLOP/s, 51.2 TFLOP/s
std::string format_ratio(double ratio);                 // 2.46x
std::string format_percent(double fraction);            // 39.0%

// "1 block", "2,048 blocks"
std::string count_of(std::uint64_t count, std::string_view noun);

std::string join(const std::vector<std::string>& parts, std::string_view separator);

// "a, b and c"
std::string list_of(const std::vector<std::string>& parts, std::string_view last = "and");

std::string_view trim(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);

// One cell of a CSV file that a spreadsheet shows as this text, and never runs as a formula.
std::string csv_text(std::string_view text);

}  // namespace gpuhost
