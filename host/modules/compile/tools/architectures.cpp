#include "host/modules/compile/tools/architectures.hpp"

#include "host/system/strings.hpp"

#include <gpuhost/error.hpp>
#include <gpuhost/support/process.hpp>
#include <gpuhost/text.hpp>

#include <fmt/core.h>
#include <cstdlib>
#include <iterator>
#include <set>

namespace gpuhost {
namespace {

// nvcc lists them a line each, as in "sm_90".
std::set<int> architectures_known_to(const std::string& nvcc) {
  const std::string list = run_program({{nvcc, "--list-gpu-code"}}).out;
  std::set<int> known;
  for (const std::string_view line : split(list, '\n')) {
    if (line.starts_with("sm_")) known.insert(std::atoi(line.data() + 3));
  }
  if (known.empty()) throw MachineError(nvcc + " --list-gpu-code names no GPU; is it nvcc?");
  return known;
}

// A GPU that is newer than the compiler gets PTX, which its driver compiles when it is loaded.
std::string native_architecture(const std::string& nvcc, int compute_capability) {
  const std::set<int> known = architectures_known_to(nvcc);
  if (compute_capability == 0) return std::to_string(*known.rbegin());
  if (known.contains(compute_capability)) return std::to_string(compute_capability);
  const auto newer = known.upper_bound(compute_capability);
  if (newer != known.begin()) return fmt::format("{}-virtual", *std::prev(newer));
  throw MachineError(fmt::format(
      "{} compiles for sm_{} and later, and this GPU is sm_{}; it needs an older CUDA Toolkit",
      nvcc, *newer, compute_capability));
}

std::string flag_for(const std::string& architecture) {
  if (!is_digit(architecture[0])) return "-arch=" + architecture;
  const std::string number = architecture.substr(0, architecture.find('-'));
  std::vector<std::string> codes;
  if (!architecture.ends_with("-real")) codes.push_back("compute_" + number);
  if (!architecture.ends_with("-virtual")) codes.push_back("sm_" + number);
  return fmt::format("--generate-code=arch=compute_{},code=[{}]", number, join(codes, ","));
}

}  // namespace

std::vector<std::string> architecture_flags(const std::vector<std::string>& architectures,
                                            const std::string& nvcc, int compute_capability) {
  std::vector<std::string> flags;
  flags.reserve(architectures.size());
  for (const std::string& one : architectures) {
    flags.push_back(
        flag_for(one == "native" ? native_architecture(nvcc, compute_capability) : one));
  }
  return flags;
}

std::vector<std::string> with_all_of_hopper(const std::vector<std::string>& flags) {
  std::vector<std::string> changed;
  for (const std::string& flag : flags) {
    const bool has_both = flag == flag_for("90");
    changed.push_back(has_both || flag == flag_for("90-real") ? flag_for("90a-real") : flag);
    if (has_both) changed.push_back(flag_for("90-virtual"));
  }
  return changed;
}

}  // namespace gpuhost
