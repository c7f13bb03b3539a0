#pragma once

// Include before Highway. Scalable vectors (SVE, RVV) cannot be members of a struct, as the
// formulas need, and SSSE3 would add to the build without serving anyone.
#if defined(__x86_64__) && (defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__))
// With a sanitizer, each target takes minutes to compile, so only AVX2 and scalar are kept.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | (HWY_AVX2 - 1))
#elif defined(__x86_64__)
#define HWY_DISABLED_TARGETS HWY_SSSE3
#elif defined(__aarch64__)
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
// Every ARM64 processor has NEON, so there is no target to choose. To choose one, Highway would
// give each function an attribute, which GCC leaves off the constructor of a struct of vectors.
#define HWY_COMPILE_ONLY_STATIC
#include <hwy/detect_targets.h>
#undef HWY_HAVE_RUNTIME_DISPATCH
#define HWY_HAVE_RUNTIME_DISPATCH 0
#else
#define HWY_DISABLED_TARGETS HWY_RVV
#endif
