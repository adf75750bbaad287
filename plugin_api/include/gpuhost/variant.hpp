#pragma once

#include <gpuhost/parameters.hpp>
#include <gpuhost/results.hpp>

namespace gpuhost {

namespace detail {
struct VariantFacts;
}

// Bytes that a case needs at its peak. Give both in full; where one memory serves both, as on the
// CPU back end, the host adds them up.
struct MemoryNeed {
  double setup = 0;    // what `setup` and `verify` hold on the host
  double buffers = 0;  // what `allocate` asks for
};

// A handle to one way of solving the problem, good until `describe` returns. Description makes
// them; the methods refine one and can be chained. As it comes, it is a teaching kernel that runs
// on the device and takes every launch parameter.
class Variant {
 public:
  using MemoryEstimate = MemoryNeed (*)(const Parameters&);

  // Plain C++ on one core, with buffers in host memory. A baseline, unless it is marked as a peer.
  Variant on_host();

  // These three take no launch parameter, unless `takes` follows.
  Variant tuned();
  Variant peer();   // someone else's library
  Variant limit();  // what the hardware allows; it does not solve the problem and is not ranked

  // The launch parameters that it uses. It runs once, however the others are swept.
  Variant takes(std::vector<std::string> launch_parameters);

  // Lets the host refuse a problem that is too large before anything is allocated. The estimate
  // gets the case's parameters and the settings.
  Variant needs_memory(MemoryEstimate estimate);

  // Skips it on the CPU back end, as a variant that uses CUB, cuBLAS or PTX must be.
  Variant needs_gpu();
  // Skips it everywhere. An empty reason skips nothing.
  Variant skip(std::string reason);

  // Has its kernels' machine code analysed, for KernelRecord::loops.
  Variant with_loop_figures();

 private:
  friend class Description;
  explicit Variant(detail::VariantFacts& facts) : facts_(&facts) {}
  Variant as(VariantKind kind);

  detail::VariantFacts* facts_;
};

}  // namespace gpuhost
