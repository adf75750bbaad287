// Which GPUs nvcc is to compile for.
#pragma once

#include <string>
#include <vector>

namespace gpuhost {

// `architectures` are written as for CMake: "86", "90-real", "75-virtual", "all" or "native", which
// here means the GPU in use. Throws a MachineError where this nvcc has no code for that GPU.
std::vector<std::string> architecture_flags(const std::vector<std::string>& architectures,
                                            const std::string& nvcc, int compute_capability);

// Those flags, with machine code for sm_90a in place of any for sm_90. The PTX stays plain.
std::vector<std::string> with_all_of_hopper(const std::vector<std::string>& flags);

}  // namespace gpuhost
