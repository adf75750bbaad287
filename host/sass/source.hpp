// Gets the text of a listing, from a file of text or of machine code.
#pragma once

#include <string>

namespace gpuhost::sass {

inline constexpr std::size_t largest_listing = std::size_t{256} << 20;

// Throws InputError, or MachineError where cuobjdump is needed and missing.
std::string listing_of(const std::string& path);

}  // namespace gpuhost::sass
