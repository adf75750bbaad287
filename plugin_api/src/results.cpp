#include <gpuhost/results.hpp>

namespace gpuhost {

std::string_view to_string(Status status) {
  constexpr std::array names{"ok", "wrong", "fault", "timeout", "skipped"};
  return names.at(static_cast<std::size_t>(status));
}

std::string_view to_string(VariantKind kind) {
  constexpr std::array names{"baseline", "teaching", "tuned", "peer", "limit"};
  return names.at(static_cast<std::size_t>(kind));
}

double CaseResult::bytes_per_second() const {
  return seconds.median > 0 ? static_cast<double>(bytes) / seconds.median : 0;
}

Parameters CaseResult::parameters() const {
  Parameters all = problem;
  for (const auto& [name, value] : launch.entries()) all.set(name, value);
  return all;
}

}  // namespace gpuhost
