// Which cases run where the user leaves the choice open.
#pragma once

#include <gpuhost/plan.hpp>

namespace vertex {

void plan_sweep(gpuhost::Plan& plan);
void adjust_case(gpuhost::Case& planned);

}  // namespace vertex
