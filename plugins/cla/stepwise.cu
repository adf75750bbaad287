// A carry-lookahead adder in eleven kernels. Steps 1 to 5 climb from the bits to ever larger blocks
// and find which of them generate or propagate a carry. Steps 6 to 10 hand the carries back down.
// circuit.hpp has the data. Each kernel gets at least one thread for each item that it writes.
#include "circuit.hpp"

namespace cla {

// The cast keeps the product from wrapping at 2^32.
__device__ std::size_t thread_index() {
  return static_cast<std::size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
}

// Steps 2 to 5 are one computation on different levels, and so are steps 7 to 10. Device functions
// that they share go here.
// BEGIN SOLUTION
struct Span {
  Bit generate;
  Bit propagate;
};

// What the items from `first` to `last` do together. The highest one that does not propagate
// decides, so the search runs downward and stops there: after two items on average, not 32.
__device__ Span look_ahead(const Level& level, std::size_t first, std::size_t last) {
  for (std::size_t i = last;; --i) {
    const Span item{level.generate[i], level.propagate[i]};
    if (!item.propagate || i == first) return item;
  }
}

__device__ void combine_block(const Level& children, const Level& parents) {
  const std::size_t parent = thread_index();
  if (parent >= parents.count) return;
  const std::size_t first = parent * block_size;
  const std::size_t end = parent + 1 < parents.count ? first + block_size : children.count;
  const Span block = look_ahead(children, first, end - 1);
  parents.generate[parent] = block.generate;
  parents.propagate[parent] = block.propagate;
}

// No carry waits for its neighbour's: each follows from the carry into its block.
__device__ void hand_carry_down(const Level& parents, const Level& children) {
  const std::size_t child = thread_index();
  if (child >= children.count) return;
  const std::size_t parent = child / block_size;
  const Bit carry_in = parent == 0 ? 0 : parents.carry[parent - 1];
  const Span so_far = look_ahead(children, parent * block_size, child);
  children.carry[child] = so_far.generate | (so_far.propagate & carry_in);
}
// END SOLUTION

// Step 1. A bit generates a carry if both operands have a 1 there, and propagates one if just one
// of them has.
__global__ void bit_gp(const Bit* a, const Bit* b, Level bits) {
  // BEGIN SOLUTION
  const std::size_t i = thread_index();
  if (i >= bits.count) return;
  const Bit x = a[i];
  const Bit y = b[i];
  bits.generate[i] = x & y;
  bits.propagate[i] = x ^ y;
  // END SOLUTION
}

// Step 2. A group of 32 bits propagates if all its bits do. It generates if one of its bits does
// and all those above that one propagate.
__global__ void group_gp(Level bits, Level groups) {
  // BEGIN SOLUTION
  combine_block(bits, groups);
  // END SOLUTION
}

// Step 3. The same for each section of 32 groups.
__global__ void section_gp(Level groups, Level sections) {
  // BEGIN SOLUTION
  combine_block(groups, sections);
  // END SOLUTION
}

// Step 4. The same for each super section of 32 sections.
__global__ void super_section_gp(Level sections, Level super_sections) {
  // BEGIN SOLUTION
  combine_block(sections, super_sections);
  // END SOLUTION
}

// Step 5. The same for each super-super section of 32 super sections.
__global__ void super_super_section_gp(Level super_sections, Level super_super_sections) {
  // BEGIN SOLUTION
  combine_block(super_sections, super_super_sections);
  // END SOLUTION
}

// Step 6. A carry leaves an item that generates one, or that propagates the one from the item
// below. None enters the first. This level has no parent, and so few items (32 at 2^25 bits, more
// above that) that the kernel gets a single thread for all of them.
__global__ void super_super_section_carries(Level super_super_sections) {
  // BEGIN SOLUTION
  Bit carry = 0;
  for (std::size_t i = 0; i < super_super_sections.count; ++i) {
    carry = super_super_sections.generate[i] | (super_super_sections.propagate[i] & carry);
    super_super_sections.carry[i] = carry;
  }
  // END SOLUTION
}

// Step 7. The carry that leaves each super section. What enters a block of 32 is the carry that
// leaves the super-super section below their own, or 0 for the first block.
__global__ void super_section_carries(Level super_super_sections, Level super_sections) {
  // BEGIN SOLUTION
  hand_carry_down(super_super_sections, super_sections);
  // END SOLUTION
}

// Step 8. The same for each section.
__global__ void section_carries(Level super_sections, Level sections) {
  // BEGIN SOLUTION
  hand_carry_down(super_sections, sections);
  // END SOLUTION
}

// Step 9. The same for each group.
__global__ void group_carries(Level sections, Level groups) {
  // BEGIN SOLUTION
  hand_carry_down(sections, groups);
  // END SOLUTION
}

// Step 10. The same for each bit.
__global__ void bit_carries(Level groups, Level bits) {
  // BEGIN SOLUTION
  hand_carry_down(groups, bits);
  // END SOLUTION
}

// Step 11. Each bit of the sum is a xor b xor the carry that leaves the bit below.
__global__ void sum_bits(const Bit* a, const Bit* b, Level bits, Bit* sum) {
  // BEGIN SOLUTION
  const std::size_t i = thread_index();
  if (i >= bits.count) return;
  const Bit carry_in = i == 0 ? 0 : bits.carry[i - 1];
  sum[i] = a[i] ^ b[i] ^ carry_in;
  // END SOLUTION
}

// Kernels on one stream run one after another, so each step sees all that the last one wrote.
void add_stepwise(const Circuit& c, unsigned threads) {
  const auto grid = [threads](const Level& level) {
    return static_cast<unsigned>((level.count + threads - 1) / threads);
  };
  bit_gp<<<grid(c.bits), threads>>>(c.a, c.b, c.bits);
  group_gp<<<grid(c.groups), threads>>>(c.bits, c.groups);
  section_gp<<<grid(c.sections), threads>>>(c.groups, c.sections);
  super_section_gp<<<grid(c.super_sections), threads>>>(c.sections, c.super_sections);
  super_super_section_gp<<<grid(c.super_super_sections), threads>>>(c.super_sections,
                                                                    c.super_super_sections);
  super_super_section_carries<<<1, 1>>>(c.super_super_sections);
  super_section_carries<<<grid(c.super_sections), threads>>>(c.super_super_sections,
                                                             c.super_sections);
  section_carries<<<grid(c.sections), threads>>>(c.super_sections, c.sections);
  group_carries<<<grid(c.groups), threads>>>(c.sections, c.groups);
  bit_carries<<<grid(c.bits), threads>>>(c.groups, c.bits);
  sum_bits<<<grid(c.bits), threads>>>(c.a, c.b, c.bits, c.sum);
}

}  // namespace cla
