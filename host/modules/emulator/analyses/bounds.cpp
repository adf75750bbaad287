// Finds accesses to a place where they may not be: outside an array, misaligned, a store to
// constant memory, the host's memory from a kernel, or the device's from the host.
#include <fmt/core.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "host/modules/emulator/analyses/overrun.hpp"
#include "host/modules/emulator/analyses/scene.hpp"
#include "host/modules/emulator/runtime/lanes.hpp"
#include "host/modules/emulator/runtime/memory.hpp"

namespace gpuhost::emulator {
namespace {

constexpr Defect out_of_bounds{"out-of-bounds"};
constexpr Defect misaligned{"misaligned"};
constexpr Defect constant_write{"constant-write"};
constexpr Defect host_pointer{"host-pointer", Defect::Weight::symptom};

class Bounds final : public Analysis {
 public:
  explicit Bounds(Findings& findings) : findings_(findings) {}

  void allocate(const Region& region) override { is_plugin_ |= region.is_buffer; }

  void end_launch(const Grid& grid) override {
    for (const auto& [key, overrun] : overruns_) findings_.advise(key, overrun.advice(grid));
    overruns_.clear();
  }

  void access(const Block& block, const Request& request) override {
    const Region* const region = request.region;
    if (request.is_inside && (region->layout.space != Space::constant || !is_store(request.kind))) {
      return;
    }
    for_each_bit(request.lanes.mask, [&](int lane) {
      const Touch touch = request.touch(lane);
      if (region == nullptr) {
        report_host_pointer(block, request, touch);
      } else if (!touch.place.is_inside) {
        report_outside(block, request, touch);
      } else if (region->layout.space == Space::constant && is_store(request.kind)) {
        report_constant_write(block, request, touch);
      }
    });
  }

  void misalign(const Block& block, const Touch& touch, std::size_t alignment, Site site) override;
  void host_access(const Place& place, std::size_t bytes, AccessKind kind, Site site) override;

 private:
  [[gnu::cold]] void report_host_pointer(const Block&, const Request&, const Touch&);
  [[gnu::cold]] void report_outside(const Block&, const Request&, const Touch&);
  [[gnu::cold]] void report_constant_write(const Block&, const Request&, const Touch&);

  Findings& findings_;
  std::map<Findings::Key, Overrun> overruns_;  // of this launch
  bool is_plugin_ = false;                     // and not a whole program
};

void Bounds::report_host_pointer(const Block& block, const Request& request, const Touch& touch) {
  if (find_allocation(touch.place.address)) return;  // cudaHostRegister has opened it to kernels
  const bool null = reinterpret_cast<std::uintptr_t>(touch.place.address) < 65536;
  findings_.add({null ? &out_of_bounds : &host_pointer, nullptr, request.site}, [&] {
    return Findings::Text{
        fmt::format("{} {}{}", name_of(request.kind),
                    null ? "through a null pointer" : "of host memory", in_kernel(block.grid)),
        {step_of(request.kind, request.site, block, touch.thread)},
        is_plugin_ ? "ask for a buffer in `allocate`, and pass the kernel its data()"
        : null     ? "see that the pointer is set, and that its cudaMalloc succeeded"
               : "give the kernel memory from cudaMalloc or cudaMallocManaged, with a copy of the "
                 "data"};
  });
}

void Bounds::report_outside(const Block& block, const Request& request, const Touch& touch) {
  const Region& region = *touch.place.region;
  const std::ptrdiff_t offset = touch.place.offset;
  if (region.freed) {
    return findings_.add_touch(
        out_of_bounds, block, request, touch, "was freed before",
        region.is_buffer
            ? "get the pointer again in each `launch`; buffers last only until the next `allocate`"
            : "free it only after the last kernel that uses it");
  }
  Touch outside = touch;
  outside.place.offset = region.first_outside(offset);
  findings_.add_touch(
      out_of_bounds, block, request, outside,
      fmt::format("is {} its {}", offset < 0 ? "before the start of" : "past the end of",
                  region.extent()),
      "");
  const Findings::Key key{&out_of_bounds, identity_of(&region), request.site};
  overruns_.try_emplace(key, region, request.bytes).first->second.add(block, offset);
}

void Bounds::report_constant_write(const Block& block, const Request& request, const Touch& touch) {
  findings_.add_touch(
      constant_write, block, request, touch, "kernels cannot change",
      "make it a __device__ variable, or set it from the host with cudaMemcpyToSymbol");
}

void Bounds::misalign(const Block& block, const Touch& touch, std::size_t alignment, Site site) {
  const Place& place = touch.place;
  findings_.add({&misaligned, identity_of(place.region), site}, [&] {
    const bool is_array_off = place.region != nullptr && place.offset % alignment == 0;
    return Findings::Text{
        fmt::format("access to {} as a type that needs {}-byte alignment, {} bytes off{}",
                    describe(place), alignment,
                    reinterpret_cast<std::uintptr_t>(place.address) % alignment,
                    in_kernel(block.grid)),
        {{"access", site, "by " + block.who(touch.thread)}},
        is_array_off
            ? fmt::format("the array itself starts there; declare it with alignas({})", alignment)
            : fmt::format("start wide accesses at a multiple of {} bytes, and take the elements "
                          "before that one by one",
                          alignment)};
  });
}

void Bounds::host_access(const Place& place, std::size_t /*bytes*/, AccessKind kind, Site site) {
  const Region& region = *place.region;
  if (region.layout.space == Space::managed) return;
  const char* const verb = is_store(kind) ? "write" : "read";
  findings_.add({&device_pointer, &region, site}, [&] {
    return device_pointer_text(place, verb, {verb, site, "outside any kernel"});
  });
}

}  // namespace

std::unique_ptr<Analysis> check_bounds(Scene& scene) {
  return std::make_unique<Bounds>(scene.findings);
}

}  // namespace gpuhost::emulator
