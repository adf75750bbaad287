// Standard output, which is for results alone.
#pragma once

#include <string>
#include <string_view>

namespace gpuhost {

// `-` for any name of standard output.
std::string output_path(const std::string& typed);

void print(std::string_view text);
// Throws a MachineError if something could not be printed, unless its reader had gone, as head
// does.
void finish_standard_output();

}  // namespace gpuhost
