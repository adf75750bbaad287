#pragma once

#include <gpuhost/detail/variant_code.hpp>
#include <gpuhost/parameters.hpp>
#include <gpuhost/results.hpp>

#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace gpuhost {

class Device;
class Launch;
class Trial;
class Verdict;

namespace detail {
struct VariantFacts;
}

// Bytes that a case needs at its peak. Give both in full; where one memory serves both, as on the
// emulators, the host adds them up.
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

  // The variant's own code: a member of the exercise, or a lambda that takes the exercise first. It
  // gets what the stage is handed, unless it has no parameter for that, and then the `extra`
  // values.
  //
  //   .runs(&Dot::shuffle)                 void shuffle(const gpuhost::Launch&)
  //   .runs(&Dot::ladder, dot_shared)      void ladder(const gpuhost::Launch&, Kernel* kernel)
  //   .runs([](Dot& dot) { ... })
  //
  // `runs` is the work that is timed, in place of Exercise::launch. Once one variant has it, all
  // must, but for those that are skipped.
  template <class Code, class... Extra>
  Variant runs(Code code, Extra... extra) {
    return set_launch(detail::stage_code<const Launch>(std::move(code), extra...));
  }

  // Asks for more buffers, after Exercise::allocate has asked for those that all variants share. It
  // may be given several times, and the parts run in that order.
  template <class Code, class... Extra>
  Variant allocates(Code code, Extra... extra) {
    return add_allocate(detail::stage_code<Device>(std::move(code), extra...));
  }

  // These run in place of Exercise::verify and Exercise::cross_check, which they may call. A limit
  // needs the first, since it does not solve the problem.
  template <class Code, class... Extra>
  Variant verifies(Code code, Extra... extra) {
    return set_verify(detail::stage_code<Verdict>(std::move(code), extra...));
  }
  template <class Code, class... Extra>
  Variant cross_checks(Code code, Extra... extra) {
    return set_cross_check(detail::stage_code<Trial>(std::move(code), extra...));
  }

  // Plain C++ on one core, with buffers in host memory. A baseline, unless it is marked as a peer.
  Variant on_host();

  // These three take no launch parameter, unless `takes` follows.
  Variant tuned();
  Variant peer();   // someone else's library
  Variant limit();  // what the hardware allows; it does not solve the problem and is not ranked

  // The launch parameters that it uses. It runs once, however the others are swept.
  Variant takes(std::vector<std::string> launch_parameters);

  // An estimate of its own, in place of the one from Description::needs_memory.
  Variant needs_memory(MemoryEstimate estimate);
  Variant needs_memory(MemoryNeed each, std::vector<std::string> parameters);

  // Skips it on the back end `cpu`, as a variant that uses CUB, Thrust or PTX must be. It runs on
  // the simulator and on a GPU.
  Variant needs_nvcc();
  // Skips it on the simulator too, as for a peer from a closed library such as cuBLAS.
  Variant needs_gpu();
  // Skips it everywhere. An empty reason skips nothing.
  Variant skip(std::string reason);
  // The same, but asks for the reason only when the variant is about to run, so that a library is
  // not opened for --help or for the other variants.
  Variant skip_if(std::function<std::string()> reason);

  // Has its kernels' machine code analysed, for KernelRecord::loops.
  Variant with_loop_figures();

 private:
  friend class Description;
  explicit Variant(detail::VariantFacts& facts) : facts_(&facts) {}
  Variant as(VariantKind kind);
  Variant set_launch(detail::StageCode<const Launch> code);
  Variant add_allocate(detail::StageCode<Device> code);
  Variant set_verify(detail::StageCode<Verdict> code);
  Variant set_cross_check(detail::StageCode<Trial> code);

  detail::VariantFacts* facts_;
};

}  // namespace gpuhost

// Goes before the declaration of a function that a file in CUDA_SOURCES defines. The flavours for
// the CPU then link without it, so only a variant that `needs_nvcc` or `needs_gpu` may call it.
#if defined(__CUDACC__) && !defined(GPUHOST_CPU)
#define GPUHOST_NVCC_ONLY
#else
#define GPUHOST_NVCC_ONLY [[gnu::weak]]
#endif
