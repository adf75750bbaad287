// CUDA's vector types, with its sizes and alignments.
#pragma once

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define GPUHOST_VECTORS(name, T)                                     \
  struct name##1 {                                                   \
    T x;                                                             \
  };                                                                 \
  struct alignas(2 * sizeof(T)) name##2 {                            \
    T x, y;                                                          \
  };                                                                 \
  struct name##3 {                                                   \
    T x, y, z;                                                       \
  };                                                                 \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 {       \
    T x, y, z, w;                                                    \
  };                                                                 \
  inline name##1 make_##name##1(T x) { return {x}; }                 \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }         \
  inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

// CUDA 13 spells out the alignment of vectors of 32 bytes.
#define GPUHOST_WIDE_VECTORS(name, T)                                                \
  GPUHOST_VECTORS(name, T)                                                           \
  struct alignas(16) name##4_16a {                                                   \
    T x, y, z, w;                                                                    \
  };                                                                                 \
  struct alignas(32) name##4_32a {                                                   \
    T x, y, z, w;                                                                    \
  };                                                                                 \
  inline name##4_16a make_##name##4_16a(T x, T y, T z, T w) { return {x, y, z, w}; } \
  inline name##4_32a make_##name##4_32a(T x, T y, T z, T w) { return {x, y, z, w}; }
// NOLINTEND(bugprone-macro-parentheses)

GPUHOST_VECTORS(char, signed char)
GPUHOST_VECTORS(uchar, unsigned char)
GPUHOST_VECTORS(short, short)
GPUHOST_VECTORS(ushort, unsigned short)
GPUHOST_VECTORS(int, int)
GPUHOST_VECTORS(uint, unsigned)
GPUHOST_VECTORS(float, float)
GPUHOST_WIDE_VECTORS(long, long)
GPUHOST_WIDE_VECTORS(ulong, unsigned long)
GPUHOST_WIDE_VECTORS(longlong, long long)
GPUHOST_WIDE_VECTORS(ulonglong, unsigned long long)
GPUHOST_WIDE_VECTORS(double, double)

#undef GPUHOST_VECTORS
#undef GPUHOST_WIDE_VECTORS

struct dim3 {
  unsigned x, y, z;

  constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
      : x(width), y(height), z(depth) {}
  constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};
