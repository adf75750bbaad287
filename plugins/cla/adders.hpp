// Connects each variant with its buffers and its verdict.
#pragma once

#include <gpuhost/device.hpp>
#include <gpuhost/verdict.hpp>

#include "number.hpp"

namespace cla {

class Adder {
 public:
  virtual ~Adder() = default;
  virtual void launch(const gpuhost::Launch& launch) = 0;
  virtual void verify(gpuhost::Verdict& verdict) = 0;
  virtual void cross_check(gpuhost::Trial& /*trial*/) {}
};

// The adder of the device's variant, with its buffers. `addition` must outlive it.
std::unique_ptr<Adder> make_adder(gpuhost::Device& device, const Addition& addition);

}  // namespace cla
