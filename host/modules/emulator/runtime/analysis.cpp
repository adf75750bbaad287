// The analyses that are switched on.
#include "host/modules/emulator/runtime/analysis.hpp"

#include <cstdlib>
#include <utility>

#include "host/modules/emulator/runtime/memory.hpp"

namespace gpuhost::emulator {

std::span<const std::unique_ptr<Analysis>> analyses;

void start_analyses(std::vector<std::unique_ptr<Analysis>> list) {
  const Region& dynamic_shared = start_regions();
  // They are never destroyed, since a plugin's destructors still cause events. The pointer stays,
  // so that a leak checker does not blame the user's program.
  static auto* volatile kept = new std::vector<std::unique_ptr<Analysis>>;
  analyses = *kept = std::move(list);
  announce<&Analysis::allocate>(dynamic_shared);
}

std::unique_lock<std::recursive_mutex> lock_events() {
  static std::recursive_mutex mutex;
  return std::unique_lock(mutex);
}

std::pair<std::string, unsigned> file_and_line(const std::string& text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string::npos) return {};
  return {text.substr(0, colon), std::strtoul(text.c_str() + colon + 1, nullptr, 10)};
}

const char* name_of(AccessKind kind) {
  if (is_atomic(kind)) return kind == AccessKind::block_atomic ? "block-scoped atomic" : "atomic";
  if (is_plain(kind)) return is_store(kind) ? "write" : "read";
  return is_store(kind) ? "volatile write" : "volatile read";
}

}  // namespace gpuhost::emulator
