#pragma once

#include <gpuhost/report.hpp>

namespace gpuhost {

// Charts of what was swept, or else of what there is. `headline` are the cases of one problem.
std::vector<Chart> overview_charts(const Report::Cases& all, const Report::Cases& headline);

}  // namespace gpuhost
