#include "host/driver/plugin.hpp"
#include "host/model/module_interfaces.hpp"
#include "host/modules/sass/analyser/analysis.hpp"
#include "host/modules/sass/analyser/figures.hpp"
#include "host/modules/sass/analyser/source.hpp"
#include "host/modules/sass/analyser/text.hpp"
#include "host/modules/sass/request.hpp"
#include "host/system/installation.hpp"

#include <algorithm>
#include <set>

namespace gpuhost::sass {
namespace {

// Returns what is missing and how to get it, or nothing.
std::string analyse(const std::string& library, const DeviceInfo& device,
                    const std::vector<KernelRecord*>& kernels) {
  if (library.empty()) {
    const std::string lack = "this run had no CUDA build to take machine code from; ";
    return lack +
           (find_cuda_tool("nvcc").empty()
                ? "install the CUDA Toolkit's nvcc and cuobjdump, which need no GPU, and "
                  "build again"
                : "`gpuhost sass PLUGIN`, with the same --with if any, builds and analyses one");
  }
  std::set<std::string> names;
  for (const KernelRecord* kernel : kernels) names.insert(kernel->name);
  const auto is_wanted = [&](const std::string& symbol) { return names.contains(name_of(symbol)); };
  try {
    return set_loop_figures(read_listing(listing_of(library, is_wanted)), device, kernels);
  } catch (const std::exception& error) {
    return error.what();
  }
}

class SassModule final : public LoopAnalyser {
 public:
  std::vector<Command> commands() const override {
    return {{"sass", "FILE", "predict from machine code the warps that hide latency", run_sass}};
  }

  // An emulated device gives only the predictions that need no GPU's figures.
  void add_loop_figures(Results& results, const PluginFacts& facts, const Plugin& plugin,
                        const std::string& library_in_use) const override {
    if (!results.run.macros.empty()) {
      results.run.why_no_loop_figures = "each case has its own machine code; run without --define";
      return;
    }
    std::vector<KernelRecord*> kernels;
    for (CaseResult& result : results.cases) {
      if (!result.timed() || !facts.variant(result.variant).loop_figures) continue;
      for (KernelRecord& kernel : result.kernels) kernels.push_back(&kernel);
    }
    if (kernels.empty()) return;

    // A run on the CPU uses a CUDA build that is there, but does not wait for nvcc to make one.
    std::string library = library_in_use.ends_with(".cuda.so") ? library_in_use : "";
    if (!plugin.recipe && why_not(plugin, {Flavor::cuda}).empty()) {
      library = plugin.built->libraries.at(Flavor::cuda);
    }
    try {
      results.run.why_no_loop_figures = analyse(library, results.run.device, kernels);
    } catch (const MachineError& error) {
      results.run.why_no_loop_figures = error.what();
    }
  }
};

}  // namespace
}  // namespace gpuhost::sass

GPUHOST_MODULE(gpuhost::sass::SassModule)
