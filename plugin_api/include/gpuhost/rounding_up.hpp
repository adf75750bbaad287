// Division that rounds up, for the host's code: 1,000 items fill divide_up(1000, 256) = 4 blocks.
#pragma once

#include <cstddef>

namespace gpuhost {

constexpr std::size_t divide_up(std::size_t count, std::size_t each) {
  return (count + each - 1) / each;
}

constexpr std::size_t round_up(std::size_t count, std::size_t multiple) {
  return divide_up(count, multiple) * multiple;
}

}  // namespace gpuhost
