#include "host/modules/emulator/runtime/authors.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "host/modules/emulator/runtime/state.hpp"

namespace gpuhost::emulator {
namespace {

constexpr std::size_t most_witnessed_bytes = 4096;

struct WitnessedByte {
  const std::byte* place;
  std::byte value;
  Author author = Author::nobody;
};

struct AuthorWatch {
  std::atomic<bool> is_on = false;
  std::mutex mutex;
  std::vector<std::vector<WitnessedByte>> buffers;
};

}  // namespace

void watch_authors(const std::vector<std::span<const std::byte>>& buffers) {
  auto& watch = the<AuthorWatch>();
  const std::lock_guard lock(watch.mutex);
  watch.buffers.clear();
  for (const std::span<const std::byte> buffer : buffers) {
    std::vector<WitnessedByte>& bytes = watch.buffers.emplace_back();
    // An odd step meets the high bytes of the elements as well as the low ones.
    const std::size_t step = buffer.size() / most_witnessed_bytes | 1;
    for (std::size_t i = 0; i < buffer.size(); i += step) bytes.push_back({&buffer[i], buffer[i]});
  }
  watch.is_on = true;
}

void credit_changes_to(Author author) {
  auto& watch = the<AuthorWatch>();
  if (!watch.is_on) return;
  const std::lock_guard lock(watch.mutex);
  for (std::vector<WitnessedByte>& bytes : watch.buffers) {
    for (WitnessedByte& byte : bytes) {
      if (*byte.place == byte.value) continue;
      byte.value = *byte.place;
      byte.author = byte.value == std::byte{0} ? Author::nobody : author;
    }
  }
}

std::vector<Author> take_authors() {
  credit_changes_to(Author::host);
  auto& watch = the<AuthorWatch>();
  const std::lock_guard lock(watch.mutex);
  watch.is_on = false;
  std::vector<Author> authors;
  for (const std::vector<WitnessedByte>& bytes : watch.buffers) {
    const auto by_host = std::ranges::count(bytes, Author::host, &WitnessedByte::author);
    const auto by_device = std::ranges::count(bytes, Author::device, &WitnessedByte::author);
    authors.push_back(by_host > by_device ? Author::host
                      : by_device > 0     ? Author::device
                                          : Author::nobody);
  }
  watch.buffers.clear();
  return authors;
}

}  // namespace gpuhost::emulator
