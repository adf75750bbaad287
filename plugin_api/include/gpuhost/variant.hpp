#pragma once

#include <gpuhost/parameters.hpp>
#include <gpuhost/results.hpp>

namespace gpuhost {

// Bytes that a case needs at its peak. Give both in full; where one memory serves both, as on the
// CPU back end, the host adds them up.
struct MemoryNeed {
  double setup = 0;    // what `setup` and `verify` hold on the host
  double buffers = 0;  // what `allocate` asks for
};

// One way to solve the problem. Description makes them; the methods refine one and can be chained.
// As it comes, it is a teaching kernel that runs on the device and takes every launch parameter.
class Variant {
 public:
  using MemoryEstimate = MemoryNeed (*)(const Parameters&);

  // For the host. Not part of the API.
  struct Facts {
    std::string name;
    std::string help;
    VariantKind kind = VariantKind::teaching;
    bool on_host = false;
    bool takes_all = true;
    std::vector<std::string> takes;
    std::string skip_reason;
    bool loop_figures = false;
    MemoryEstimate memory = nullptr;
  };

  explicit Variant(Facts facts) : facts_(std::move(facts)) {}

  // Plain C++ on one core, with buffers in host memory. A baseline, unless it is marked as a peer.
  Variant& on_host();

  // These three take no launch parameter, unless `takes` follows.
  Variant& tuned();
  Variant& peer();   // someone else's library
  Variant& limit();  // what the hardware allows; it does not solve the problem and is not ranked

  // The launch parameters that it uses. It runs once, however the others are swept.
  Variant& takes(std::vector<std::string> launch_parameters);

  // Lets the host refuse a problem that is too large before anything is allocated.
  Variant& needs_memory(MemoryEstimate estimate);

  // An empty reason skips nothing.
  Variant& skip(std::string reason);

  // Has its kernels' machine code analysed, for KernelRecord::loops.
  Variant& with_loop_figures();

  const Facts& facts() const { return facts_; }

 private:
  Variant& as(VariantKind kind);

  Facts facts_;
};

}  // namespace gpuhost
