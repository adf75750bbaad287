#pragma once

#include <gpuhost/problem.hpp>

#include "number.hpp"

namespace cla {

// The operands, from files or from a pattern, and their sum by the reference adder.
Addition make_addition(const gpuhost::Problem& problem);

}  // namespace cla
