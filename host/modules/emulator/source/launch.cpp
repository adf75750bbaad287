// The source engine's side of a launch: what <<<>>> and __global__ become, and how the runtime's
// own calls reach a kernel that is only a function here.
//
// A kernel's function does nothing but hand its body, a lambda that holds the arguments, to
// `execute`. So the engine learns about a kernel, or binds it to arguments, by calling it.
#include <fmt/core.h>
#include <link.h>
#include <unwind.h>
#include <boost/core/demangle.hpp>
#include <gpuhost/support/kernel_name.hpp>
#include <gpuhost_cpu/launch.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "host/modules/emulator/runtime/call_lines.hpp"
#include "host/modules/emulator/runtime/engine.hpp"
#include "host/modules/emulator/runtime/errors.hpp"
#include "host/modules/emulator/runtime/state.hpp"
#include "host/modules/emulator/runtime/streams.hpp"
#include "host/modules/emulator/source/host_memory.hpp"
#include "host/modules/emulator/source/scheduler.hpp"

namespace gpuhost::emulator {
namespace {

struct alignas(256) Aligned {
  char bytes[256];
};

std::vector<Aligned> room_for(std::size_t bytes) {
  return std::vector<Aligned>(bytes / sizeof(Aligned) + 1);
}

// A kernel with a copy of its arguments. As on a GPU, they are copied byte for byte.
class CompiledCall final : public KernelCall {
 public:
  explicit CompiledCall(const cpu::Kernel& kernel)
      : kernel_(kernel), body_(room_for(kernel.body_bytes)) {
    kernel_.body = std::memcpy(body_.data(), kernel.body, kernel.body_bytes);
  }

  void run_blocks(Grid& grid) const override {
    Scheduler& scheduler = Scheduler::of_this_thread();
    if (analysing()) host_memory.begin_launch(kernel_, scheduler.stacks());
    scheduler.run(grid, kernel_);
  }

 private:
  cpu::Kernel kernel_;
  std::vector<Aligned> body_;
};

// The arguments that may be pointers lie in these.
std::vector<std::pair<std::size_t, const void*>> words_of_body(const cpu::Kernel& kernel) {
  std::vector<std::pair<std::size_t, const void*>> words;
  for (std::size_t at = 0; at + sizeof(void*) <= kernel.body_bytes; at += sizeof(void*)) {
    words.emplace_back(SIZE_MAX, static_cast<const char*>(kernel.body) + at);
  }
  return words;
}

thread_local const cpu::Launch* pending_launch = nullptr;

// While this is set, `execute` only leaves the call there.
thread_local std::shared_ptr<const KernelCall>* wanted_call = nullptr;

// Whether the address is that of a static variable, in the program or in a library.
bool is_static(const void* address) {
  const auto holds = [](dl_phdr_info* image, std::size_t, void* wanted) {
    const std::uintptr_t at = reinterpret_cast<std::uintptr_t>(wanted) - image->dlpi_addr;
    for (int i = 0; i < image->dlpi_phnum; ++i) {
      const auto& header = image->dlpi_phdr[i];
      if (header.p_type == PT_LOAD && at - header.p_vaddr < header.p_memsz) return 1;
    }
    return 0;
  };
  return dl_iterate_phdr(holds, const_cast<void*>(address)) != 0;
}

class SourceEngine final : public Engine {
 public:
  bool plays_a_gpu() const override { return false; }

  const KernelFacts* facts(const void* kernel) override {
    const auto lock = lock_state();
    const auto found = kernels_.find(kernel);
    if (found == kernels_.end()) return &no_facts_;
    Entry& entry = found->second;
    if (entry.facts.name.empty() && entry.takes_zeros) {
      // The body does not run, so any arguments will do for learning the name and the bounds.
      const std::vector<std::size_t>& sizes = entry.facts.parameter_bytes;
      std::vector<Aligned> zeros = room_for(sizes.empty() ? 0 : std::ranges::max(sizes));
      bind_by_calling(entry.caller, kernel, std::vector<void*>(sizes.size(), zeros.data()).data());
    }
    return &entry.facts;
  }

  std::shared_ptr<const KernelCall> bind(const void* kernel, void** arguments) override {
    auto lock = lock_state();
    const auto found = kernels_.find(kernel);
    const cpu::Caller caller = found != kernels_.end() ? found->second.caller : nullptr;
    lock.unlock();
    if (caller == nullptr) {
      refuse(fail_for_lack("the back end cpu cannot tell the parameters of a kernel that is given "
                           "as a void*, unless "
                           "a .cu file casts the kernel by its name; sim can"),
             "");
    }
    return bind_by_calling(caller, kernel, arguments);
  }

  std::optional<Symbol> symbol(const void* name) override {
    void* const address = const_cast<void*>(name);
    const auto allocation = find_allocation(name);  // under --check, most variables have one
    if (allocation && allocation->is_fixed && allocation->start == name) {
      return Symbol{address, allocation->bytes};
    }
    const auto lock = lock_state();
    const auto known = variables_.find(name);
    return known != variables_.end() ? std::optional(Symbol{address, known->second}) : std::nullopt;
  }

  bool may_be_variable(const void* address) override {
    if (has_unlisted_variables && is_static(address)) return true;
    const auto lock = lock_state();
    const auto above = variables_.upper_bound(address);
    return above != variables_.begin() &&
           address < static_cast<const char*>(std::prev(above)->first) + std::prev(above)->second;
  }

  // Variables keep their values: nothing here has a copy of the first ones.
  void reset() override {}

  void add_variable(const void* address, std::size_t bytes) {
    const auto lock = lock_state();
    variables_[address] = bytes;
  }

  std::atomic<bool> has_unlisted_variables = false;

  void add_kernel(const void* kernel, const cpu::Signature& signature) {
    auto lock = lock_state();
    Entry& entry = kernels_[kernel];
    if (entry.caller != nullptr) return;
    entry.caller = signature.caller;
    entry.takes_zeros = signature.takes_zeros;
    entry.facts.parameter_bytes.assign(signature.parameter_bytes,
                                       signature.parameter_bytes + signature.parameters);
  }

  // `inside` is an address in the kernel's function. Returns that function's own.
  const void* meet(const cpu::Kernel& kernel, void* inside) {
    const auto lock = lock_state();
    const void*& address = functions_[inside];
    if (address != nullptr) return address;
    address = _Unwind_FindEnclosingFunction(inside);
    if (address == nullptr) address = inside;  // compiled without unwind tables
    // The body is a lambda in the kernel, so its type reads "ns::scan<4>(float*)::{lambda()#1}".
    const std::string type = boost::core::demangle(kernel.body_type);
    KernelFacts& facts = kernels_[address].facts;
    facts.name = kernel_name(type.substr(0, type.rfind("::{lambda")));
    facts.most_threads = kernel.most_threads;
    return address;
  }

 private:
  static std::shared_ptr<const KernelCall> bind_by_calling(cpu::Caller caller, const void* kernel,
                                                           void** arguments) {
    std::shared_ptr<const KernelCall> call;
    wanted_call = &call;
    caller(kernel, arguments);
    wanted_call = nullptr;
    require(call != nullptr, "the function is no kernel", cudaErrorInvalidResourceHandle);
    return call;
  }

  struct Entry {
    KernelFacts facts;
    cpu::Caller caller = nullptr;
    bool takes_zeros = false;
  };

  KernelFacts no_facts_{.name = "a kernel"};
  std::map<const void*, Entry> kernels_;
  std::map<const void*, const void*> functions_;
  std::map<const void*, std::size_t> variables_;
};

}  // namespace

Engine& engine() { return the<SourceEngine>(); }

}  // namespace gpuhost::emulator

namespace gpuhost::cpu {

Launch::Launch(dim3 blocks, dim3 threads, std::size_t dynamic_shared_bytes, cudaStream_t in_stream)
    : grid(blocks),
      block(threads),
      dynamic_bytes(dynamic_shared_bytes),
      stream(in_stream),
      outer_(std::exchange(emulator::pending_launch, this)) {
  emulator::begin_chevrons();
}

Launch::~Launch() {
  emulator::pending_launch = outer_;
  emulator::end_chevrons();
}

void execute(const Kernel& kernel) {
  using namespace emulator;
  if (Scheduler* const scheduler = Scheduler::running()) {
    scheduler->stop(cudaErrorNotSupported,
                    "it launches a kernel, which is not available on the CPU back end");
  }
  const void* const address = the<SourceEngine>().meet(kernel, __builtin_return_address(0));
  const auto call = std::make_shared<CompiledCall>(kernel);
  if (wanted_call != nullptr) {
    *std::exchange(wanted_call, nullptr) = call;
    return;
  }
  const std::string& name = engine().facts(address)->name;
  const Launch* const launch = pending_launch;
  if (launch == nullptr) {
    fail(cudaErrorMissingConfiguration,
         fmt::format("{0} was called like a function; write {0}<<<blocks, threads>>>(...)", name));
    return;
  }
  answer_launch(name.c_str(), [&] {
    const LaunchShape shape{launch->grid, launch->block, launch->dynamic_bytes};
    launch_in(launch->stream, [&] {
      require_success(admit_launch(address, shape));
      if (analysing()) announce_arguments(address, words_of_body(kernel));
      enqueue(launch->stream, KernelWork{address, shape, call});
    });
  });
}

void add_kernel(const void* kernel, const Signature& signature) {
  emulator::the<emulator::SourceEngine>().add_kernel(kernel, signature);
}

bool add_variable(const void* address, std::size_t bytes) {
  emulator::the<emulator::SourceEngine>().add_variable(address, bytes);
  return true;
}

bool expect_unlisted_variables() {
  return emulator::the<emulator::SourceEngine>().has_unlisted_variables = true;
}

void guess_variable(const void* address, std::size_t bytes) {
  if (emulator::the<emulator::SourceEngine>().has_unlisted_variables &&
      emulator::is_static(address)) {
    add_variable(address, bytes);
  }
}

}  // namespace gpuhost::cpu
