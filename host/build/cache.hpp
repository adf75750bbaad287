// Compiled files under XDG_CACHE_HOME. An entry's name is a fingerprint of all that went into it,
// so entries never change, and runs need not wait for one another.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuhost {

class Fingerprint {
 public:
  Fingerprint& add(std::string_view text);
  Fingerprint& add_all(const std::vector<std::string>& texts);
  Fingerprint& add_file(const std::string& path);  // its contents, or that it is missing

  std::string hex() const;

 private:
  std::size_t state_ = 0;
};

// No run evicts the file while a copy of this lives.
struct CacheEntry {
  std::string path;
  std::shared_ptr<const int> pin;

  std::string contents() const;
};

namespace cache {

// Empty also for an entry that is damaged.
std::optional<CacheEntry> find(const std::string& name);

// The file ends in a checksum, which linkers and loaders pass over. Throws MachineError.
CacheEntry store(const std::string& name, std::string_view contents);

// Drops the entries that were used longest ago, down to GPUHOST_CACHE_MIB.
void trim();

}  // namespace cache
}  // namespace gpuhost
