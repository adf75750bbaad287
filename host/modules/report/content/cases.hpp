// Names, keys and questions about cases, which all formats share.
#pragma once

#include <gpuhost/support/results_file.hpp>

namespace gpuhost {

// Wrong, faulted or timed out.
bool has_failed(const CaseResult& result);

// Whether some `ok` rests on the CPU's fixed order of threads.
bool races_are_unchecked(const RunInfo& run, const std::vector<CaseResult>& cases);

// What a pass of --check says nothing about. Empty unless a kernel has passed it.
std::string not_checked(const Results& results);

// Equal for the same plugin, variant and parameters, in whatever order those are listed.
std::string case_key(const CaseResult& result);

// "cla/stepwise bits=1024 cuda-block=64"
std::string case_name(const CaseResult& result);

// "the exercise's own kernels", or the learner's files.
std::string kernels_of(const RunInfo& run);

// "Intel Xeon with the PTX simulator, playing an H100"
std::string device_with_role(const DeviceInfo& device);

// The devices that ran kernels, each once.
std::vector<std::string> devices_of(const std::vector<CaseResult>& cases);

// The extra flags that its source was compiled with, or "none".
std::string flags_of(const RunInfo& run);

}  // namespace gpuhost
