// Reductions and scans over the groups within a warp.
#pragma once

#include <gpuhost_cpu/groups.hpp>

namespace cooperative_groups {

#define GPUHOST_OPERATOR(name, result)              \
  template <class T>                                \
  struct name {                                     \
    T operator()(T a, T b) const { return result; } \
  };
GPUHOST_OPERATOR(plus, a + b)
GPUHOST_OPERATOR(less, b < a ? b : a)
GPUHOST_OPERATOR(greater, a < b ? b : a)
GPUHOST_OPERATOR(bit_and, (a & b))
GPUHOST_OPERATOR(bit_or, a | b)
GPUHOST_OPERATOR(bit_xor, a ^ b)
#undef GPUHOST_OPERATOR

template <class T, class Operator = plus<T>>
T inclusive_scan(const coalesced_group& group, T value, Operator combine = {},
                 gpuhost::cpu::Site site = {}) {
  for (unsigned distance = 1; distance < group.size(); distance *= 2) {
    const T below = group.shfl_up(value, distance, site);
    if (group.thread_rank() >= distance) value = combine(below, value);
  }
  return value;
}

template <class T, class Operator = plus<T>>
T exclusive_scan(const coalesced_group& group, T value, Operator combine = {},
                 gpuhost::cpu::Site site = {}) {
  const T below = group.shfl_up(inclusive_scan(group, value, combine, site), 1, site);
  return group.thread_rank() == 0 ? T{} : below;
}

template <class T, class Operator>
T reduce(const coalesced_group& group, T value, Operator combine, gpuhost::cpu::Site site = {}) {
  return group.shfl(inclusive_scan(group, value, combine, site), group.size() - 1, site);
}

}  // namespace cooperative_groups
