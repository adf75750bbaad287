#pragma once

#include <gpuhost/report.hpp>

namespace cla {

// The assignment's hand-in, about `stepwise`. Without a time for that, the default overview.
void write_report(gpuhost::Report& report);

}  // namespace cla
