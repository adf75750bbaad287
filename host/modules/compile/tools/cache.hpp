// Compiled files under XDG_CACHE_HOME. An entry's name is a fingerprint of all that went into it,
// so entries never change, and runs need not wait for one another.
#pragma once

#include "host/model/recipe.hpp"
#include "host/system/fingerprint.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuhost {

namespace cache {

const std::string& folder();

// Empty also for an entry that is damaged.
std::optional<HeldFile> find(const std::string& name);

std::string contents_of(const HeldFile& entry);

// The file ends in a checksum, which linkers and loaders pass over. Throws MachineError.
HeldFile store(const std::string& name, std::string_view contents);

// Drops the entries that were used longest ago, down to GPUHOST_CACHE_MIB.
void trim();

}  // namespace cache
}  // namespace gpuhost
