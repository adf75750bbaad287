#include <gpuhost/launch.hpp>

#include <gpuhost/text.hpp>

#include <stdexcept>

namespace gpuhost {

unsigned Launch::blocks_for(std::size_t items, std::size_t per_block) {
  if (per_block == 0) throw std::invalid_argument("blocks_for: a block must cover at least 1 item");
  constexpr std::size_t largest_grid = 0x7FFFFFFF;
  const std::size_t blocks = items / per_block + (items % per_block != 0 ? 1 : 0);
  if (blocks > largest_grid) {
    throw std::length_error(count_of(items, "item") + " need " + count_of(blocks, "block") +
                            ", and a grid holds " + format_count(largest_grid) +
                            "; use larger blocks or a grid-stride loop");
  }
  return static_cast<unsigned>(blocks);
}

}  // namespace gpuhost
