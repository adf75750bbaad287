// What gpuhost needs to know of a source file without compiling it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpuhost {

// As UTF-8 with "\n" line ends, and plain spaces outside strings. Throws InputError.
std::string read_source(const std::string& path);

// The names in its #include "..." lines, or between other marks.
std::vector<std::string> includes_in(std::string_view source, char open = '"', char close = '"');

// The first line, from 1, on which `name(` stands outside a // comment; 0 if there is none.
int line_of_call(std::string_view source, std::string_view name);

}  // namespace gpuhost
