// What the module backends/sim offers to the worker. It runs the same build of a plugin as a GPU.
#include "host/modules/emulator/backend/emulated_backend.hpp"
#include "host/modules/emulator/counts/meter.hpp"
#include "host/modules/emulator/library.hpp"
#include "host/modules/emulator/runtime/streams.hpp"
#include "host/system/installation.hpp"

#include <gpuhost/error.hpp>

#include <dlfcn.h>
#include <filesystem>

namespace gpuhost {
namespace {

// The loader looks for no library whose name is loaded already. So from here on the plugin gets the
// stand-ins for CUDA's runtime and libraries, whatever its RPATH says, and also from dlopen.
void load_stand_ins() {
  const std::string folder = library_folder() + "/sim";
  std::error_code failure;
  for (const auto& file : std::filesystem::directory_iterator(folder, failure)) {
    if (dlopen(file.path().c_str(), RTLD_NOW) != nullptr) continue;
    throw MachineError(std::string("cannot load a part of the simulator: ") + dlerror());
  }
  if (failure) throw MachineError("cannot read " + folder + "; install gpuhost in full");
}

class CountingBackend final : public EmulatedBackend {
 public:
  CountingBackend(Emulator emulator, const BackendSettings& settings)
      : EmulatedBackend(std::move(emulator), settings.managed), explaining_(settings.explaining) {}

  Run count(const Work& work, const Counting& how) override {
    emulator::MeterReading reading;
    const auto metered = [&] {
      emulator::start_meter({explaining_, how.keeps_cache, how.last_launch});
      const auto stop = [&](void*) { reading = emulator::stop_meter(); };
      const std::unique_ptr<void, decltype(stop)> running(this, stop);  // `work` may throw
      work();
      emulator::await_device();
    };
    Run result = EmulatedBackend::count(metered, how);
    result.skipped_blocks = reading.skipped_blocks;
    result.is_estimate = reading.seconds > 0;
    if (result.is_estimate) result.seconds = reading.seconds;
    return result;
  }

 private:
  bool explaining_;
};

class SimModule final : public EmulatorModule {
 public:
  void expect_plugin(bool checking) const override {
    if (checking) emulator::start_checking();
    load_stand_ins();
  }

 private:
  Emulator emulator(const BackendSettings& settings) const override {
    const Gpu gpu = find_gpu(settings.gpu.empty() ? default_gpu : settings.gpu, gpu_folder());
    emulator::play_gpu(gpu);
    return {gpu};
  }

  std::unique_ptr<Backend> open_unchecked(Emulator which,
                                          const BackendSettings& settings) const override {
    return std::make_unique<CountingBackend>(std::move(which), settings);
  }
};

}  // namespace
}  // namespace gpuhost

GPUHOST_MODULE(gpuhost::SimModule)
