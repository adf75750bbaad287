// The tuned transpose.
#pragma once

#include <cstddef>

namespace transpose {

// `in` has `rows` rows of `columns` floats. Both matrices are aligned to 128 bytes.
void launch_tuned(const float* in, float* out, std::size_t rows, std::size_t columns);

}  // namespace transpose
