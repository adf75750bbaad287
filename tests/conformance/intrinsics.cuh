#pragma once

#include <math_constants.h>

#include "expect.cuh"

namespace intrinsics {

static_assert(sizeof(char3) == 3 && alignof(char4) == 4 && alignof(short4) == 8);
static_assert(alignof(float2) == 8 && sizeof(float3) == 12 && alignof(float3) == 4);
static_assert(alignof(uint4) == 16 && alignof(double2) == 16 && alignof(ulonglong2) == 16);

__global__ void integers() {
  const unsigned x = hidden(0x00F01230U);
  const int zero = hidden(0);
  EXPECT(__popc(x) == 8 && __popcll(~0ULL + zero) == 64);
  EXPECT(__clz(x) == 8 && __clz(zero) == 32 && __clzll(x) == 40 && __clzll(zero) == 64);
  EXPECT(__ffs(x) == 5 && __ffs(zero) == 0 && __ffsll(hidden(1LL << 40)) == 41);
  EXPECT(__brev(x) == 0x0C480F00 && __brevll(x) == 0x0C480F0000000000);
  EXPECT(__fns(x, 0, 3) == 9 && __fns(x, 31, -1) == 23 && __fns(x, 24, 1) == 0xFFFFFFFF);
  EXPECT(__byte_perm(hidden(0x33221100), 0x77665544, 0x7140) == 0x77114400);
  EXPECT(__funnelshift_l(0xAB000000, x, 40) == 0xF01230AB && __funnelshift_lc(7, x, 40) == 7);
  EXPECT(__funnelshift_r(x, 0xAB, 40) == 0xAB00F012 && __funnelshift_rc(x, 7, 40) == 7);
  EXPECT(__mulhi(hidden(-2), 1 << 30) == -1 && __umulhi(x, 1 << 16) == 0xF0);
  EXPECT(__mul64hi(hidden(-1LL), 5) == -1 && __umul64hi(hidden(~0ULL), 5) == 4);
  EXPECT(__mul24(hidden(0x01FFFFFF), 3) == -3 && __umul24(hidden(0x01000002), 3) == 6);
  EXPECT(__hadd(hidden(0x7FFFFFFF), 0x7FFFFFFE) == 0x7FFFFFFE && __rhadd(zero, 1) == 1);
  EXPECT(__uhadd(hidden(~0U), 1) == 0x80000000 && __urhadd(zero, 3) == 2);
  EXPECT(__sad(hidden(-3), 4, 10) == 17 && __usad(zero, 4, 10) == 14);
  EXPECT(__dp4a(hidden(0x01FF0203), 0x01010202, 5) == 15);
  EXPECT(__dp4a(hidden(0x01FF0203U), 0x01010202U, 5U) == 271);
  EXPECT(min(hidden(-1), 2) == -1 && min(hidden(-1), 2U) == 2 && max(hidden(1ULL), 2ULL) == 2);
}

__device__ inline bool is_near(float got, double expected) {
  return fabs(got - expected) <= 1e-5 * fabs(expected);
}

__global__ void floats() {
  const float half = hidden(0.5F);
  const float nan = hidden(CUDART_NAN_F);
  EXPECT(__float_as_uint(half) == 0x3F000000 && __int_as_float(hidden(0x40400000)) == 3);
  EXPECT(__double2hiint(half) == 0x3FE00000 && __hiloint2double(hidden(0x40000000), 0) == 2);
  EXPECT(__float2int_rn(half + 2) == 2 && __float2int_rn(half + 3) == 4);
  EXPECT(__float2int_rz(-half) == 0 && __float2int_rd(-half) == -1 && __float2int_ru(half) == 1);
  EXPECT(__float2int_rz(half * 1e20F) == 0x7FFFFFFF && __float2uint_rn(-9 * half) == 0);
  EXPECT(__float2int_rn(nan) == 0 && __double2ll_rd(hidden(-1.5)) == -2);
  EXPECT(__float2ull_rn(nan) == 1ULL << 63 && __double2uint_rn(nan) == 1U << 31);
  EXPECT(__saturatef(3 * half) == 1 && __saturatef(-half) == 0 && __saturatef(nan) == 0);
  EXPECT(min(nan, half) == half && fmaxf(half, nan) == half && isinf(hidden(CUDART_INF_F)));

  const float odd = hidden(1 + 0x1p-12F);  // its square needs 25 bits
  EXPECT(__fmaf_rn(odd, odd, -1) == 0x1p-11F + 0x1p-24F);
  EXPECT(__fadd_rn(__fmul_rn(odd, odd), -1) == 0x1p-11F);
  EXPECT(__fdiv_rn(1, half) == 2 && __frcp_rn(half) == 2 && __fsqrt_rn(half / 2) == half);
  EXPECT(is_near(rsqrtf(half / 2), 2) && is_near(rcbrtf(half / 4), 2) &&
         is_near(__fdividef(3, half), 6));
  EXPECT(is_near(__expf(half), 1.6487213) && is_near(__logf(half), -0.6931472) &&
         is_near(__powf(half, 3), 0.125));
  EXPECT(is_near(__sinf(half), 0.4794255) && is_near(__cosf(half), 0.8775826));
  EXPECT(sinpif(half) == 1 && cospif(half) == 0 && sinpif(4 * half) == 0 && cospif(2 * half) == -1);
  EXPECT(is_near(norm3df(4 * half, 3, 6), 7) && is_near(normcdff(2 * half), 0.8413447));
}

__device__ float4 vectors[2];

__global__ void store_vectors() {
  __stcs(&vectors[0], make_float4(1, 2, 3, 4));
  __stcg(&vectors[1], {5, 6, 7, 8});
}

__global__ void load_vectors() {
  EXPECT(__ldg(&vectors[0]).w == 4 && __ldcs(&vectors[1]).x == 5 && __ldcg(&vectors[1].y) == 6);
  EXPECT(reinterpret_cast<const float2*>(vectors)[3].x == 7);
}

inline void run() {
  integers<<<1, 1>>>();
  floats<<<1, 1>>>();
  store_vectors<<<1, 1>>>();
  load_vectors<<<1, 1>>>();
}

}  // namespace intrinsics
