// Integer intrinsics.
#pragma once

#include <gpuhost_cpu/intrinsic_rules.hpp>

#include <cstdint>
#include <type_traits>

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x == 0 ? 32 : __builtin_clz(x); }
inline int __clzll(long long x) { return x == 0 ? 64 : __builtin_clzll(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }

inline unsigned long long __brevll(unsigned long long x) { return gpuhost::cpu::reversed(x); }
inline unsigned __brev(unsigned x) { return gpuhost::cpu::reversed(x); }
inline unsigned __fns(unsigned mask, unsigned base, int offset) {
  return gpuhost::cpu::nth_set_bit(mask, base, offset);
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
  const std::uint64_t bytes = std::uint64_t{high} << 32 | low;
  unsigned result = 0;
  for (int i = 0; i < 4; ++i) result |= (bytes >> 8 * (selectors >> 4 * i & 7) & 0xFF) << 8 * i;
  return result;
}

inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return (std::uint64_t{high} << 32 | low) << (shift < 32 ? shift : 32) >> 32;
}
inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return (std::uint64_t{high} << 32 | low) >> (shift < 32 ? shift : 32);
}
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_lc(low, high, shift % 32);
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_rc(low, high, shift % 32);
}

inline int __mulhi(int x, int y) { return std::int64_t{x} * y >> 32; }
inline unsigned __umulhi(unsigned x, unsigned y) { return std::uint64_t{x} * y >> 32; }
inline long long __mul64hi(long long x, long long y) { return __int128_t{x} * y >> 64; }
inline unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  return __uint128_t{x} * y >> 64;
}
inline int __mul24(int x, int y) { return std::int64_t{x << 8 >> 8} * (y << 8 >> 8); }
inline unsigned __umul24(unsigned x, unsigned y) { return (x & 0xFFFFFF) * (y & 0xFFFFFF); }

inline int __hadd(int x, int y) { return (std::int64_t{x} + y) >> 1; }
inline int __rhadd(int x, int y) { return (std::int64_t{x} + y + 1) >> 1; }
inline unsigned __uhadd(unsigned x, unsigned y) { return (std::uint64_t{x} + y) >> 1; }
inline unsigned __urhadd(unsigned x, unsigned y) { return (std::uint64_t{x} + y + 1) >> 1; }
inline unsigned __usad(unsigned x, unsigned y, unsigned z) { return (x > y ? x - y : y - x) + z; }
inline unsigned __sad(int x, int y, unsigned z) {
  return (x > y ? std::int64_t{x} - y : std::int64_t{y} - x) + z;
}

inline unsigned __dp4a(unsigned x, unsigned y, unsigned sum) {
  for (int shift = 0; shift < 32; shift += 8) sum += (x >> shift & 0xFF) * (y >> shift & 0xFF);
  return sum;
}
inline int __dp4a(int x, int y, int sum) {
  unsigned total = sum;
  for (int shift = 0; shift < 32; shift += 8) total += (x << shift >> 24) * (y << shift >> 24);
  return total;
}

// CUDA's overloads: signed and unsigned of one width may be mixed, and the result is unsigned.
#define GPUHOST_MIN_MAX(A, B)                     \
  inline std::common_type_t<A, B> min(A a, B b) { \
    const std::common_type_t<A, B> x = a, y = b;  \
    return y < x ? y : x;                         \
  }                                               \
  inline std::common_type_t<A, B> max(A a, B b) { \
    const std::common_type_t<A, B> x = a, y = b;  \
    return y > x ? y : x;                         \
  }
#define GPUHOST_MIN_MAX_OF_WIDTH(S, U) \
  GPUHOST_MIN_MAX(S, S) GPUHOST_MIN_MAX(S, U) GPUHOST_MIN_MAX(U, S) GPUHOST_MIN_MAX(U, U)
GPUHOST_MIN_MAX_OF_WIDTH(int, unsigned)
GPUHOST_MIN_MAX_OF_WIDTH(long, unsigned long)
GPUHOST_MIN_MAX_OF_WIDTH(long long, unsigned long long)
#undef GPUHOST_MIN_MAX
#undef GPUHOST_MIN_MAX_OF_WIDTH

inline unsigned umin(unsigned a, unsigned b) { return min(a, b); }
inline unsigned umax(unsigned a, unsigned b) { return max(a, b); }
inline long long llmin(long long a, long long b) { return min(a, b); }
inline long long llmax(long long a, long long b) { return max(a, b); }
inline unsigned long long ullmin(unsigned long long a, unsigned long long b) { return min(a, b); }
inline unsigned long long ullmax(unsigned long long a, unsigned long long b) { return max(a, b); }
