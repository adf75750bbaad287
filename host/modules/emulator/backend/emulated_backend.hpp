// The back ends `cpu` and `sim`. Kernels run in the emulator's library, which the plugin uses too,
// and have finished when their launch returns. So this adds to host memory and the host's clock
// only what the emulator recorded.
#pragma once

#include "host/model/host_backend.hpp"
#include "host/modules/emulator/gpus/gpu.hpp"

#include <map>

namespace gpuhost {

// What tells the two apart.
struct Emulator {
  std::optional<Gpu> played;  // by `sim`
};

class EmulatedBackend : public HostBackend {
 public:
  EmulatedBackend(Emulator emulator, bool managed)
      : emulator_(std::move(emulator)), managed_(managed) {}

  DeviceInfo info() override;
  void* allocate(const detail::BufferShape& shape, std::size_t guard_bytes) override;
  void release(void* address, std::size_t guard_bytes) override;
  void upload(void* to, const void* from, std::size_t bytes) override;
  void download(void* to, const void* from, std::size_t bytes) override;
  void copy(void* to, const void* from, std::size_t bytes) override;
  void fill(void* to, std::size_t bytes, std::uint64_t pattern) override;
  std::uint64_t checksum(const void* from, std::size_t bytes) override;
  Run run(const Work& work) override;
  Run count(const Work& work, const Counting& how) override;
  void leave_stage() override { require_no_lack(); }

 protected:
  bool is_managed() const { return managed_; }

  // The address that the plugin gets. On `sim` the host's code cannot follow it, as on a GPU.
  void* device_pointer(void* storage) const;

 private:
  static void require_no_lack();

  Emulator emulator_;
  bool managed_;
  std::map<const void*, detail::BufferShape> outputs_;  // by their storage
};

class EmulatorModule : public BackendModule {
 public:
  DeviceList devices() const override;
  std::unique_ptr<Backend> open(const BackendSettings& settings) const override;

 private:
  virtual Emulator emulator(const BackendSettings& settings) const = 0;
  virtual std::unique_ptr<Backend> open_unchecked(Emulator which,
                                                  const BackendSettings& settings) const;
};

}  // namespace gpuhost
