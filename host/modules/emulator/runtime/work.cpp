#include "host/modules/emulator/runtime/work.hpp"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <string>
#include <utility>

#include "host/modules/emulator/runtime/authors.hpp"
#include "host/modules/emulator/runtime/backlog.hpp"
#include "host/modules/emulator/runtime/copies.hpp"
#include "host/modules/emulator/runtime/events.hpp"
#include "host/modules/emulator/runtime/kernels.hpp"
#include "host/modules/emulator/runtime/refusal.hpp"
#include "host/modules/emulator/runtime/streams.hpp"
#include "host/modules/emulator/runtime/timeline.hpp"

namespace gpuhost::emulator {
namespace {

std::shared_ptr<void*> copy_arguments(const std::vector<std::size_t>& sizes, void** arguments) {
  struct Copies {
    std::vector<std::vector<char>> values;
    std::vector<void*> pointers;
  };
  const auto copies = std::make_shared<Copies>();
  copies->values.reserve(sizes.size());
  for (const std::size_t bytes : sizes) {
    const auto* const value = static_cast<const char*>(*arguments++);
    require(value != nullptr, "a pointer to an argument is null");
    copies->pointers.push_back(copies->values.emplace_back(value, value + bytes).data());
  }
  return {copies, copies->pointers.data()};
}

struct Performer {
  void operator()(const KernelWork& work) const {
    require_success(launch_now(work.kernel, work.shape, *work.call));
  }
  void operator()(const LibraryWork& work) const { require_success(work()); }
  void operator()(const cudaMemcpy3DParms& copy) const { do_copy(copy); }
  void operator()(const cudaMemsetParams& fill) const { do_fill(fill); }
  void operator()(const cudaHostNodeParams& call) const {
    call_host_function([&] { call.fn(call.userData); });
  }
  void operator()(const cudaEventRecordNodeParams& record) const { stamp_event(record.event); }
  void operator()(const cudaEventWaitNodeParams& wait) const { follow_event(wait.event); }
  void operator()(const AllocationWork& work) const { occupy(work.memory); }
  void operator()(const cudaMemFreeNodeParams& work) const { free_memory(work.dptr); }

  // plans.cpp runs the graphs within a graph.
  void operator()(const auto& /*other*/) const {}
};

// Empty for work that touches no memory.
std::string name_of_task(const Work& work) {
  if (const auto* const launch = std::get_if<KernelWork>(&work)) {
    return "kernel " + facts_of(launch->kernel).name;
  }
  if (std::holds_alternative<cudaMemcpy3DParms>(work)) return copy_task;
  if (std::holds_alternative<cudaMemsetParams>(work)) return "a memset";
  if (std::holds_alternative<cudaMemFreeNodeParams>(work)) return free_task;
  return std::holds_alternative<LibraryWork>(work) ? "a library's call" : "";
}

// Only the host's functions, and copies from its memory, bring values that the host has worked out.
Author author_of(const Work& work) {
  if (const auto* const copy = std::get_if<cudaMemcpy3DParms>(&work)) {
    const bool is_within = copy->kind == cudaMemcpyDeviceToDevice || is_on_device(copy->srcPtr.ptr);
    return is_within ? Author::device : Author::host;
  }
  return std::holds_alternative<cudaHostNodeParams>(work) ? Author::host : Author::device;
}

}  // namespace

KernelWork bind_kernel(const void* kernel, const LaunchShape& shape, void** arguments) {
  const std::vector<std::size_t>& sizes = facts_of(kernel).parameter_bytes;
  require(arguments != nullptr || sizes.empty(),
          "the kernel has parameters, and is given no arguments");
  require_success(admit_launch(kernel, shape));
  std::shared_ptr<void*> copies = copy_arguments(sizes, arguments);
  if (analysing()) {
    std::vector<std::pair<std::size_t, const void*>> places;
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      if (sizes[i] == sizeof(void*)) places.emplace_back(i, arguments[i]);
    }
    announce_arguments(kernel, places);
  }
  return {kernel, shape, engine().bind(kernel, arguments), std::move(copies)};
}

void announce_arguments(const void* kernel,
                        const std::vector<std::pair<std::size_t, const void*>>& places) {
  std::vector<Argument> arguments;
  for (const auto& [position, place] : places) {
    Argument& argument = arguments.emplace_back(Argument{nullptr, position});
    std::memcpy(&argument.value, place, sizeof argument.value);
    if (const auto symbol = engine().symbol(argument.value)) argument.variable = symbol->address;
  }
  const KernelFacts& facts = facts_of(kernel);
  announce_on_host<&HostAnalysis::pass_arguments>(facts.name, facts.symbol, arguments);
}

void apply_attribute(LaunchShape& shape, cudaLaunchAttributeID id,
                     const cudaLaunchAttributeValue& value) {
  require(static_cast<unsigned>(id) <= cudaLaunchAttributeNvlinkUtilCentricScheduling,
          "there is no such attribute");
  if (id == cudaLaunchAttributeCooperative) shape.cooperative = value.cooperative != 0;
  if (id == cudaLaunchAttributeClusterDimension) {
    shape.cluster = {value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
  }
}

void check_work(const Work& work) {
  if (const auto* const copy = std::get_if<cudaMemcpy3DParms>(&work)) check_copy(*copy);
  if (const auto* const fill = std::get_if<cudaMemsetParams>(&work)) check_fill(*fill);
  if (const auto* const call = std::get_if<cudaHostNodeParams>(&work)) {
    require(call->fn != nullptr, "the function is null");
  }
}

void perform(const Work& work) {
  const auto action = [&] {
    credit_changes_to(Author::host);
    std::visit(Performer{}, work);
    credit_changes_to(author_of(work));
  };
  std::string name = Turn::current() != nullptr ? name_of_task(work) : "";
  name.empty() ? action() : Turn::current()->run_task(std::move(name), action);
}

bool can_wait_for_host(const Work& work) {
  const auto* const launch = std::get_if<KernelWork>(&work);
  return launch != nullptr && can_wait_for_host(*launch->call);
}

}  // namespace gpuhost::emulator
