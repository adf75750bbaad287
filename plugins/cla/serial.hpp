// The two adders for one core, with a byte for each bit.
#pragma once

#include "circuit.hpp"

namespace cla {

// `sum` gets bits + 1 elements, the last for the carry-out.
void add_serial_ripple(const Bit* a, const Bit* b, Bit* sum, std::size_t bits);

void add_serial_cla(const Circuit& circuit);

}  // namespace cla
