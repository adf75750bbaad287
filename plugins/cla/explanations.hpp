// The report's prose. A cause is given only where the measured figures show it.
#pragma once

#include "measurements.hpp"

namespace cla {

std::string name_best_block(const Sweep& sweep);
std::string explain_best_block(const Sweep& sweep);

// Needs a time for serial-ripple.
std::string explain_ripple(const Sweep& sweep);

// Empty without a time for packed.
std::string describe_packed(const Sweep& sweep);

}  // namespace cla
