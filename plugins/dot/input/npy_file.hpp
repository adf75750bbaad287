#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace dot {

// What numpy.save wrote: one row or one column of float32 or float64, in either byte order.
std::vector<float> parse_npy(std::string_view bytes, const std::string& path);

}  // namespace dot
