// Finds where a buffer first differs from the reference, and says so in bits.
#pragma once

#include <gpuhost/buffer.hpp>

#include "number.hpp"

namespace cla {

struct Mismatch {
  std::size_t count = 0;  // of the bits that differ; the rest describes the first
  std::size_t index = 0;
  unsigned got = 0;
  unsigned expected = 0;

  explicit operator bool() const { return count > 0; }

  // "sum differs first at bit 1024 (got 0, expected 1); 3,071 bits differ"
  std::string describe(std::string_view name, std::string_view item = "bit") const;
};

Mismatch compare(const std::vector<Limb>& got, const std::vector<Limb>& expected);

// Where `either` has a 1, both 0 and 1 pass.
Mismatch compare(const gpuhost::Buffer<Bit>& got, const Number& expected,
                 const Number* either = nullptr);

}  // namespace cla
