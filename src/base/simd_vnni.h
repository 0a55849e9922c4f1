#pragma once

// In place of base/simd.h, for kernels that gain from AVX-512's fused sums of products (VNNI).
#define HWY_WANT_AVX3_DL
#define HWY_DISABLED_TARGETS \
  ((HWY_AVX3_DL - 1) | HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
