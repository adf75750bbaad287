// Puts the records of several launches together.
#pragma once

#include <gpuhost/results.hpp>

namespace gpuhost {

// A library's template arguments can fill a screen, so a long name becomes "name<...>".
std::string brief_kernel_name(const std::string& name, std::size_t longest = 60);

// The name of the largest.
std::string largest_limit(const Estimate& estimate);

// Those of one kind at one line become one. The dearest come first.
void add_wastes(std::vector<Waste>& wastes, const std::vector<Waste>& more);

// Adds the launches of `more`, with their times and counts. The shape stays that of `kernel`.
void fold_launches(KernelRecord& kernel, const KernelRecord& more);

// Gives `kernel` the counts and the estimate of other launches of it, scaled to its own number.
void take_counts(KernelRecord& kernel, const KernelRecord& counted);

bool have_same_shape(const KernelRecord& a, const KernelRecord& b);

// Whether the kernels' counts have left any of the case's techniques in that state.
bool has_technique(const CaseResult& result, Technique::State state);

}  // namespace gpuhost
