#include "host/modules/tune/objective.hpp"

#include <gpuhost/text.hpp>

#include <fmt/core.h>
#include <algorithm>
#include <cmath>

namespace gpuhost::tune {
namespace {

Parameters figures_of(const CaseResult& result) {
  Parameters figures;
  if (result.status != Status::ok) return figures;
  if (result.rankable()) {
    figures.set("time", result.seconds.median);
    if (result.bytes > 0) figures.set("bytes_per_second", result.bytes_per_second());
    if (result.flops > 0) figures.set("flops_per_second", result.flops_per_second());
  }
  int registers = 0;
  for (const KernelRecord& kernel : result.kernels) {
    registers = std::max(registers, kernel.registers);
  }
  if (registers > 0) figures.set("registers", registers);
  if (const std::optional<Counts> counts = result.counts()) {
    for (const auto& [name, member] : detail::count_fields()) figures.set(name, *counts.*member);
  }
  for (const auto& [name, value] : result.metrics.entries()) {
    if (value.type() != Value::Type::text) figures.set(name, value);
  }
  return figures;
}

}  // namespace

std::optional<double> Objective::value_of(const CaseResult& result) const {
  const Parameters figures = figures_of(result);
  if (!figures.has(name) || !std::isfinite(figures.number(name))) return std::nullopt;
  return figures.number(name);
}

std::string Objective::text_of(double value) const {
  if (name == "time") return format_seconds(value);
  if (name == "bytes_per_second") return format_rate(value);
  if (name == "flops_per_second") return format_flop_rate(value);
  return value == std::floor(value) && std::abs(value) < 1e15 ? fmt::format("{:.0f}", value)
                                                              : fmt::format("{:.6g}", value);
}

bool Objective::rests_on_time() const {
  return name == "time" || name == "bytes_per_second" || name == "flops_per_second";
}

bool Objective::is_noisy(const CaseResult& result) const {
  return result.metrics.has(name) || (rests_on_time() && !result.estimated);
}

std::vector<std::string> objectives_of(const CaseResult& result) {
  std::vector<std::string> names;
  const Parameters figures = figures_of(result);
  for (const auto& [name, value] : figures.entries()) names.push_back(name);
  return names;
}

}  // namespace gpuhost::tune
