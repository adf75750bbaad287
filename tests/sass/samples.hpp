#pragma once

#include <cstdint>
#include <vector>

// A loop that doubles 8-byte values, as cuobjdump prints sm_90.
inline constexpr const char* hopper_listing = R"sass(
Fatbin elf code:
================
arch = sm_90
code version = [1,8]
host = linux
compile_size = 64bit

	code for sm_90
		Function : _ZN4demo5twiceILi2EEEvPK6float2PS1_i
	.headerflags	@"EF_CUDA_SM90 EF_CUDA_VIRTUAL_SM(EF_CUDA_SM90)"
        /*0000*/                   S2R R0, SR_TID.X ;                  /* 0x0000000000007919 */
                                                                       /* 0x000e2e0000002100 */
        /*0010*/                   IMAD.WIDE R2, R0, 0x8, R10 ;        /* 0x0000000800027825 */
        /*0020*/                   LDG.E.64 R4, desc[UR4][R2.64] ;     /* 0x0000000402047981 */
        /*0030*/                   IADD3 R0, R0, 0x20, RZ ;            /* 0x0000002000007810 */
        /*0040*/                   ISETP.GE.AND P0, PT, R0, UR6, PT ;  /* 0x0000000600007c0c */
        /*0050*/                   FADD R7, R5, R5 ;                   /* 0x0000000505077221 */
        /*0060*/                   FADD R6, R4, R4 ;                   /* 0x0000000404067221 */
        /*0070*/                   STG.E.64 desc[UR4][R2.64], R6 ;     /* 0x0000000602007986 */
        /*0080*/              @!P0 BRA 0x10 ;                          /* 0xfffffffc00e08947 */
        /*0090*/                   EXIT ;                              /* 0x000000000000794d */
        /*00a0*/                   BRA 0xa0;                           /* 0xfffffffc00fc7947 */
        /*00b0*/                   NOP;                                /* 0x0000000000007918 */
		..........
)sass";

// By hand: the load waits for its address (24), the comparison for R0 (26 + 24), the first addition
// for the load (24 + 400), and the store for the second addition (426 + 24).
inline const std::vector<std::int64_t> hopper_starts = {0, 24, 26, 50, 424, 426, 450, 452};
