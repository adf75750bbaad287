#include "host/modules/emulator/backend/emulated_backend.hpp"

#include "host/modules/emulator/backend/checking_backend.hpp"
#include "host/modules/emulator/runtime/authors.hpp"
#include "host/modules/emulator/runtime/device.hpp"
#include "host/modules/emulator/runtime/errors.hpp"
#include "host/modules/emulator/runtime/launch.hpp"
#include "host/modules/emulator/runtime/memory.hpp"
#include "host/modules/emulator/runtime/reach.hpp"
#include "host/modules/emulator/runtime/stand_ins.hpp"
#include "host/modules/emulator/runtime/streams.hpp"
#include "host/system/machine.hpp"
#include "host/system/strings.hpp"

#include <gpuhost/error.hpp>

#include <utility>

namespace gpuhost {

using emulator::storage_of;

// `cpu` gives no clock and no peak rate, so that no report sets an emulated time against them.
DeviceInfo EmulatedBackend::info() {
  DeviceInfo device = HostBackend::info();
  device.emulated = true;
  device.multiprocessors = usable_cores();
  device.max_threads_per_block = emulator::most_threads_per_block;
  device.shared_bytes_per_block = emulator::shared_bytes_per_block;
  if (!emulator_.played) return device;
  device.name += " with the PTX simulator";
  return played_by(device, *emulator_.played);
}

void* EmulatedBackend::device_pointer(void* storage) const {
  if (storage == nullptr || managed_ || !emulator_.played) return storage;
  return static_cast<char*>(storage) + emulator::device_bit;
}

void* EmulatedBackend::allocate(const detail::BufferShape& shape, std::size_t guard_bytes) {
  char* const storage = static_cast<char*>(HostBackend::allocate(shape, guard_bytes));
  if (storage != nullptr) {
    emulator::add_reachable(storage - guard_bytes, shape.bytes() + 2 * guard_bytes);
    using enum detail::Role;
    if (shape.role == output || shape.role == in_out || shape.role == zeroed) {
      outputs_[storage] = shape;
    }
  }
  return device_pointer(storage);
}

void EmulatedBackend::release(void* address, std::size_t guard_bytes) {
  outputs_.erase(storage_of(address));
  emulator::remove_reachable(static_cast<char*>(storage_of(address)) - guard_bytes);
  HostBackend::release(storage_of(address), guard_bytes);
}

void EmulatedBackend::upload(void* to, const void* from, std::size_t bytes) {
  copy(to, from, bytes);
}

void EmulatedBackend::download(void* to, const void* from, std::size_t bytes) {
  emulator::await_device();
  HostBackend::copy(to, storage_of(from), bytes);
}

void EmulatedBackend::copy(void* to, const void* from, std::size_t bytes) {
  emulator::await_device();
  HostBackend::copy(storage_of(to), storage_of(from), bytes);
}

void EmulatedBackend::fill(void* to, std::size_t bytes, std::uint64_t pattern) {
  emulator::await_device();
  HostBackend::fill(storage_of(to), bytes, pattern);
}

std::uint64_t EmulatedBackend::checksum(const void* from, std::size_t bytes) {
  emulator::await_device();
  return HostBackend::checksum(storage_of(from), bytes);
}

Run EmulatedBackend::run(const Work& work) {
  // What other stages have left.
  emulator::await_device();
  emulator::take_kernels();
  emulator::take_stand_in_use();

  std::vector<KernelRecord> kernels;
  Run result = HostBackend::run([&] {
    work();
    emulator::await_device();
    kernels = emulator::take_kernels();
  });
  require_no_lack();
  result.kernels = std::move(kernels);
  result.used_stand_in = emulator::take_stand_in_use();
  if (Fault error = emulator::take_error()) result.fault = std::move(error);
  return result;
}

Run EmulatedBackend::count(const Work& work, const Counting& how) {
  if (!how.watches_outputs) return run(work);
  std::vector<std::span<const std::byte>> buffers;
  buffers.reserve(outputs_.size());
  for (const auto& [storage, shape] : outputs_) {
    buffers.emplace_back(static_cast<const std::byte*>(storage), shape.bytes());
  }
  std::vector<emulator::Author> authors;
  Run result;
  {
    emulator::watch_authors(buffers);
    const auto stop = [&](void*) { authors = emulator::take_authors(); };
    const std::unique_ptr<void, decltype(stop)> watching(this, stop);  // `work` may throw
    result = run(work);
  }

  std::set<std::string> by_host;
  auto author = authors.begin();
  for (const auto& [storage, shape] : outputs_) {
    if (*author++ == emulator::Author::host) by_host.insert("'" + shape.name + "'");
  }
  const std::string rule = ", but the task requires that kernels write the outputs";
  if (result.kernels.empty()) {
    result.not_by_kernels = "no kernel was launched" + rule;
  } else if (!by_host.empty()) {
    result.not_by_kernels = "the host wrote " + some_of({by_host.begin(), by_host.end()}, 4) + rule;
  }
  return result;
}

// That is no verdict on the kernel, so it ends the sweep and fails no case.
void EmulatedBackend::require_no_lack() {
  if (const std::optional<std::string> lack = emulator::take_lack()) {
    emulator::take_error();
    throw MachineError(*lack);
  }
}

DeviceList EmulatorModule::devices() const {
  return {.devices = {EmulatedBackend(emulator({}), false).info()}};
}

std::unique_ptr<Backend> EmulatorModule::open(const BackendSettings& settings) const {
  emulator::set_machine({processor_name(), usable_cores(), total_memory(), available_memory});
  if (!settings.checking) return open_unchecked(emulator(settings), settings);
  return std::make_unique<CheckingBackend>(emulator(settings), settings.managed);
}

std::unique_ptr<Backend> EmulatorModule::open_unchecked(Emulator which,
                                                        const BackendSettings& settings) const {
  return std::make_unique<EmulatedBackend>(std::move(which), settings.managed);
}

}  // namespace gpuhost
