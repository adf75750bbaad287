#include <gpuhost/launch.hpp>

#include <gpuhost/text.hpp>

#include <stdexcept>

namespace gpuhost {

unsigned Launch::blocks_for(std::size_t items) const {
  constexpr std::size_t largest_grid = 0x7FFFFFFF;
  const std::size_t blocks = items / cuda_block + (items % cuda_block != 0 ? 1 : 0);
  if (blocks > largest_grid) {
    throw std::length_error(count_of(items, "item") + " need " + count_of(blocks, "block") +
                            ", and a grid holds " + format_count(largest_grid) +
                            "; use larger blocks or a grid-stride loop");
  }
  return static_cast<unsigned>(blocks);
}

}  // namespace gpuhost
