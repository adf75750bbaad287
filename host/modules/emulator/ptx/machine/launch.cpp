#include "host/modules/emulator/ptx/machine/launch.hpp"

#include <algorithm>
#include <cstdio>

#include "host/modules/emulator/ptx/machine/events.hpp"
#include "host/modules/emulator/ptx/machine/heap.hpp"

namespace gpuhost::emulator::ptx {

Launch::Launch(Grid& its_grid, const Kernel& its_kernel, std::span<const std::byte> its_parameters)
    : grid(its_grid), kernel(its_kernel) {
  meter = LaunchMeter::open(kernel.code, kernel.facts, grid, its_parameters,
                            kernel.polls || kernel.uses_heap);
  lets_others_in = !meter || !meter->awaits_first_blocks();
  if (kernel.uses_heap) open_heap();
  if (grid.cooperative) {
    grid_workspace = allocate_symbol("(the grid's barrier)", {Space::device, 64});
  }
  reachable_ = reachable_memory();
  parameters = lend(its_parameters.size());
  std::ranges::copy(its_parameters, parameters);

  // A GPU hands shared memory out in pieces of 128 bytes, and faults only beyond the last.
  shared_bytes = round_up(kernel.shared.back().address + grid.dynamic_bytes, 128);
  if (analysing()) shared_bytes += shared_gap / 2;

  launch_bank.reserve(kernel.banks[Slot::launch].bytes);
  kernel.banks[Slot::launch].fill(launch_bank.data(), {*this}, false);
  const PresetBank& bank = kernel.banks[Slot::thread];
  thread_banks.reserve(divide_up(volume(grid.threads), warp_size) * bank.bytes);
  for (unsigned thread = 0; thread < volume(grid.threads); thread += warp_size) {
    bank.fill(thread_banks.data() + thread / warp_size * bank.bytes, {*this, {}, thread}, true);
  }
}

Launch::~Launch() {
  close_shared_regions(*this);
  if (grid_workspace != nullptr) release_symbol(grid_workspace);
}

Range Launch::range_around(std::uint64_t address) {
  const auto above = std::ranges::upper_bound(*reachable_, address, {}, &Range::end);
  if (above != reachable_->end() && above->first <= address) return *above;

  const std::lock_guard lock(mutex);
  // The kernel's parameters come first, and a child's are used soon after they were lent.
  for (std::size_t i = 0; i < lent_.size(); ++i) {
    const Storage& storage = lent_[i == 0 ? 0 : lent_.size() - i];
    const auto first = reinterpret_cast<std::uint64_t>(storage.data());
    if (address - first < storage.size()) return {first, first + storage.size()};
  }
  return {};
}

std::byte* Launch::lend(std::size_t bytes) {
  const std::lock_guard lock(mutex);
  lent_.emplace_back().reserve(bytes);
  return lent_.back().data();
}

void Launch::print(std::uint64_t block, std::string text) {
  const std::lock_guard lock(mutex);
  output_.emplace_back(block, std::move(text));
  if (output_.size() >= 1 << 16) write_output();
}

void Launch::flush_output() {
  const std::lock_guard lock(mutex);
  if (!output_.empty()) write_output();
}

void Launch::write_output() {
  std::ranges::stable_sort(output_, {}, [](const auto& line) { return line.first; });
  for (const auto& [block, text] : output_) std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
  output_.clear();
}

}  // namespace gpuhost::emulator::ptx
