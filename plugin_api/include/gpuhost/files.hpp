// Users' files. Every failure is an InputError that names the file and the cause.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace gpuhost {

// A file larger than `limit` bytes is refused before it is read.
std::string read_file(const std::string& path, std::size_t limit);

// The same as UTF-8 with "\n" line ends and no byte-order mark. It may have been saved as UTF-8,
// UTF-16 or Windows-1252, with any system's line ends.
std::string read_text_file(const std::string& path, std::size_t limit);

// Finds out whether `replace_file` can work, so that a long run does not end in losing its output.
void require_writable(const std::string& path);

// Whatever happens, the path holds either the old contents or all of the new.
void replace_file(const std::string& path, std::string_view contents);

}  // namespace gpuhost
