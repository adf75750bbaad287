// Finds calls of the runtime that fail through misuse, and those that take the host's memory or
// code for the device's, or the other way round.
#include <dlfcn.h>
#include <fmt/core.h>
#include <boost/core/demangle.hpp>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "host/modules/emulator/analyses/scene.hpp"
#include "host/modules/emulator/runtime/call_lines.hpp"
#include "host/modules/emulator/runtime/copies.hpp"
#include "host/modules/emulator/runtime/errors.hpp"
#include "host/modules/emulator/runtime/host_events.hpp"

namespace gpuhost::emulator {
namespace {

constexpr Defect failed_call{"failed-call"};
constexpr Defect failed_launch{"failed-launch"};
constexpr Defect copy_direction{"copy-direction"};
constexpr Defect host_argument{"host-pointer", Defect::Weight::cause};

// Programs, and Thrust and CUB above all, ask what the device can do and go on if the call fails.
bool is_misuse(const std::string& call, cudaError_t code) {
  const bool is_question = (call.find("Get") != call.npos && !call.starts_with("cudaGetSymbol")) ||
                           call.starts_with("cudaOccupancy") || call == "cudaStreamIsCapturing";
  constexpr cudaError_t answers[] = {cudaErrorNotReady,
                                     cudaErrorMemoryAllocation,
                                     cudaErrorNotSupported,
                                     cudaErrorInvalidDevice,
                                     cudaErrorUnsupportedLimit,
                                     cudaErrorHostMemoryAlreadyRegistered,
                                     cudaErrorGraphExecUpdateFailure};
  return !is_question && std::ranges::count(answers, code) == 0;
}

// "int&" and "float*" for the symbol of `void kernel(int&, float*)`.
std::vector<std::string> parameter_types(const std::string& symbol) {
  const std::string text = boost::core::demangle(symbol.c_str());
  std::vector<std::string> types;
  if (!text.ends_with(')')) return types;
  int depth = 0;
  for (std::size_t end = text.size() - 1, at = end; at-- > 0 && depth >= 0;) {
    const char letter = text[at];
    depth += static_cast<int>(letter == ')' || letter == '>');
    depth -= static_cast<int>(letter == '(' || letter == '<');
    if (depth > 0 || (depth == 0 && letter != ',')) continue;
    const std::size_t start = at + (letter == ',' ? 2 : 1);
    types.insert(types.begin(), text.substr(start, std::exchange(end, at) - start));
  }
  return types;
}

bool is_function_pointer(const std::string& type) {
  return type.ends_with(')') && type.find(" (*)(") != type.npos;
}

class Calls final : public HostAnalysis {
 public:
  explicit Calls(Findings& findings) : findings_(findings) {}

  void begin_task(const Task& task) override { findings_.set_call(task.line); }

  void refuse_call(const std::string& call, cudaError_t code, const std::string& cause) override {
    if (!is_misuse(call, code)) return;
    const bool is_launch = call.find("LaunchKernel") != call.npos || !call.starts_with("cuda");
    report(is_launch ? failed_launch : failed_call,
           fmt::format("{} failed with {}: {}", call, text_of(code).name, cause), "call");
  }

  void refuse_launch(const std::string& cause) override { report(failed_launch, cause, "launch"); }

  // CUDA refuses the host's memory in place of the device's, but not the reverse.
  void ask_for_copy(const cudaMemcpy3DParms& copy) override {
    const bool both_on_host = copy.kind == cudaMemcpyHostToHost;
    const bool is_source_wrong =
        (both_on_host || copy.kind == cudaMemcpyHostToDevice) && is_devices(copy.srcPtr.ptr);
    const bool is_target_wrong =
        (both_on_host || copy.kind == cudaMemcpyDeviceToHost) && is_devices(copy.dstPtr.ptr);
    if (!is_source_wrong && !is_target_wrong) return;
    report(copy_direction,
           fmt::format("a copy's direction has its {} on the host, but that is the device's memory",
                       is_source_wrong ? "source" : "destination"),
           "call", "the destination comes first; name the real direction, or cudaMemcpyDefault");
  }

  void tell_address(const void* of_variable) override { told_.insert(of_variable); }

  // The host may also fetch a variable's address that a kernel has taken.
  void copy(const Place& to, const Place& from, std::size_t bytes) override {
    if (to.region != nullptr || from.region == nullptr || bytes > 4096) return;
    for (std::size_t at = 0; at + sizeof(void*) <= bytes; at += sizeof(void*)) {
      const void* word = nullptr;
      std::memcpy(&word, static_cast<const char*>(from.address) + at, sizeof word);
      if (variable_at(word) != nullptr) told_.insert(word);
    }
  }

  void pass_arguments(const std::string& kernel, const std::string& symbol,
                      std::span<const Argument> arguments) override {
    const auto [known, is_new] = types_.try_emplace(symbol);
    if (is_new) known->second = parameter_types(symbol);
    const std::vector<std::string>& types = known->second;
    for (const Argument& argument : arguments) {
      const Region* const variable = variable_at(argument.variable);
      if (variable != nullptr && !told_.contains(argument.value)) {
        report(host_argument,
               fmt::format("kernel {} is given the host's address of {}, which is not its address "
                           "on the device",
                           kernel, variable->name),
               "launch", "get it from cudaGetSymbolAddress, or name the variable in the kernel");
      } else if (argument.position < types.size() && argument.value != nullptr) {
        check_parameter(kernel, types[argument.position], argument);
      }
    }
  }

  void trap(const Place& place, std::size_t /*bytes*/, AccessKind kind,
            const std::string& line) override {
    const Region& region = *place.region;
    if (region.layout.space == Space::managed) return;
    findings_.add({&device_pointer, identity_of_text(line)}, [&] {
      return device_pointer_text(place, name_of(kind),
                                 {fmt::format("{} at {} outside any kernel", name_of(kind), line)});
    });
  }

 private:
  static bool is_devices(const void* address) {
    const Region* const region = device_regions->find(address);
    return region != nullptr && region->layout.space != Space::managed;
  }

  static const Region* variable_at(const void* address) {
    const Region* const region = device_regions->find(address);
    if (region == nullptr) return nullptr;
    const Space space = region->layout.space;
    return space == Space::device || space == Space::constant ? region : nullptr;
  }

  void check_parameter(const std::string& kernel, const std::string& type,
                       const Argument& argument) {
    const auto parameter = [&] {
      return fmt::format("parameter {} of kernel {}", argument.position + 1, kernel);
    };
    Dl_info image{};
    if (type.ends_with('&') && !find_allocation(argument.value)) {
      report(host_argument,
             fmt::format("{} is a reference ({}) to the host's memory", parameter(), type),
             "launch", "pass it by value, or pass a pointer to the device's memory");
    } else if (is_function_pointer(type) && dladdr(argument.value, &image) != 0) {
      report(host_argument, parameter() + " points to a function of the host's", "launch",
             "put the function's address in a __device__ variable, and fetch that with "
             "cudaMemcpyFromSymbol");
    }
  }

  const void* identity_of_text(const std::string& text) { return &*texts_.insert(text).first; }

  void report(const Defect& defect, const std::string& headline, const char* what,
              const char* fix = "") {
    const std::string line = call_line();
    findings_.add({&defect, identity_of_text(line)}, [&] {
      return Findings::Text{headline, {{fmt::format("{} at {}", what, line)}}, fix};
    });
  }

  Findings& findings_;
  std::set<std::string> texts_;
  std::set<const void*> told_;  // addresses of variables that the host has come by rightly
  std::map<std::string, std::vector<std::string>> types_;  // by the kernel's symbol
};

}  // namespace

std::unique_ptr<Analysis> check_calls(Scene& scene) {
  return std::make_unique<Calls>(scene.findings);
}

}  // namespace gpuhost::emulator
