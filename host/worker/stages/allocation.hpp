#pragma once

#include "host/worker/verify/guarded_buffer.hpp"

#include <gpuhost/device.hpp>

namespace gpuhost {

// The buffers of one variant, as `allocate` asked for them.
class Allocation final : public Device {
 public:
  Allocation(Backend& backend, Launch launch, bool is_checked);
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation();

  const DeviceInfo& info() const override { return launch_.device; }
  const std::string& variant() const override { return launch_.variant; }
  bool checking() const override { return guard_bytes_ == 0; }
  const Launch& launch() override;
  void count_bytes(std::size_t bytes) override { counted_bytes_ = bytes; }
  void count_flops(std::uint64_t flops, Arithmetic arithmetic) override;

  // Takes the buffers' contents as those that every run starts from.
  void settle();
  void reset(std::size_t poison_turn);

  // From here on the plugin may change the inputs.
  void allow_writes();

  // After a failure. The memory stays until the next case, as a stray thread may be using it.
  void retire() { is_for_one_case_ = true; }

  // Whether it is as `allocate` would make it for this case.
  bool serves(const Launch& next) const;

  const Buffers& buffers() const { return buffers_; }
  std::size_t bytes_moved() const;
  std::uint64_t flops() const { return flops_; }
  Arithmetic arithmetic() const { return arithmetic_; }
  double upload_seconds() const { return upload_seconds_; }
  double download_seconds();

 private:
  std::shared_ptr<detail::Storage> allocate(detail::BufferShape shape,
                                            const void* contents) override;

  Backend& backend_;
  Launch launch_;
  std::size_t guard_bytes_;
  Buffers buffers_;
  bool is_settled_ = false;
  bool is_for_one_case_ = false;
  std::optional<std::size_t> counted_bytes_;
  std::uint64_t flops_ = 0;
  Arithmetic arithmetic_ = Arithmetic::unspecified;
  double upload_seconds_ = 0;
  std::optional<double> download_seconds_;
};

}  // namespace gpuhost
