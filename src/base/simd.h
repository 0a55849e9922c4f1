#pragma once

// Include before any Highway header. The kernels use at most eight lanes, which AVX-512 would not
// improve, and keep vectors in arrays, which SVE and RVV do not allow.
#define HWY_DISABLED_TARGETS \
  ((HWY_AVX2 - 1) | HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
