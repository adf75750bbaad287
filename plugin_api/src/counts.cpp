#include <gpuhost/counts.hpp>

#include <algorithm>
#include <cmath>

namespace gpuhost {
namespace {

bool is_maximum(const detail::CountField& field) {
  return field.member == &Counts::most_at_global_address ||
         field.member == &Counts::most_at_shared_address;
}

}  // namespace

#define GPUHOST_COUNT(name) \
  detail::CountField { #name, &Counts::name }

const std::vector<detail::CountField>& detail::count_fields() {
  // It is never destroyed, since a program's last destructors may still launch kernels.
  static const auto& fields = *new std::vector{GPUHOST_COUNT(blocks),
                                               GPUHOST_COUNT(instructions),
                                               GPUHOST_COUNT(active_lanes),
                                               GPUHOST_COUNT(flops),
                                               GPUHOST_COUNT(global_requests),
                                               GPUHOST_COUNT(global_bytes),
                                               GPUHOST_COUNT(sectors),
                                               GPUHOST_COUNT(ideal_sectors),
                                               GPUHOST_COUNT(shared_requests),
                                               GPUHOST_COUNT(wavefronts),
                                               GPUHOST_COUNT(ideal_wavefronts),
                                               GPUHOST_COUNT(constant_requests),
                                               GPUHOST_COUNT(constant_passes),
                                               GPUHOST_COUNT(local_bytes),
                                               GPUHOST_COUNT(global_atomics),
                                               GPUHOST_COUNT(shared_atomics),
                                               GPUHOST_COUNT(most_at_global_address),
                                               GPUHOST_COUNT(most_at_shared_address),
                                               GPUHOST_COUNT(barriers),
                                               GPUHOST_COUNT(shuffles),
                                               GPUHOST_COUNT(branches),
                                               GPUHOST_COUNT(split_branches),
                                               GPUHOST_COUNT(tensor_products),
                                               GPUHOST_COUNT(round_trips)};
  return fields;
}

#undef GPUHOST_COUNT

Counts& Counts::operator+=(const Counts& other) {
  for (const detail::CountField& field : detail::count_fields()) {
    std::uint64_t& own = this->*field.member;
    own = is_maximum(field) ? std::max(own, other.*field.member) : own + other.*field.member;
  }
  return *this;
}

Counts Counts::scaled_by(double factor) const {
  Counts scaled = *this;
  for (const detail::CountField& field : detail::count_fields()) {
    if (is_maximum(field)) continue;
    scaled.*field.member = std::llround(factor * static_cast<double>(this->*field.member));
  }
  return scaled;
}

double Counts::active_share() const {
  if (instructions == 0) return 1;
  return static_cast<double>(active_lanes) / (32 * static_cast<double>(instructions));
}

}  // namespace gpuhost
