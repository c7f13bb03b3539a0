#pragma once

// The formulas' operations on a CUDA thread's single lane. See formulas/all.hpp.

#include "kernels/formulas/prelude.hpp"

#define CLINO_FORMULA __device__ __forceinline__

namespace clino::cuda {

template <class V>
CLINO_FORMULA V splat(float value) {
  return value;
}

template <class Height>
CLINO_FORMULA float narrow(Height height) {
  return static_cast<float>(height);
}

template <class Height>
CLINO_FORMULA float rise(Height to, Height from) {
  return narrow(to - from);
}

CLINO_FORMULA float mul_add(float a, float b, float c) {
  return __fmaf_rn(a, b, c);
}

CLINO_FORMULA float neg_mul_add(float a, float b, float c) {
  return __fmaf_rn(-a, b, c);
}

CLINO_FORMULA float square_root(float value) {
  return __fsqrt_rn(value);
}

CLINO_FORMULA float smaller(float a, float b) {
  return fminf(a, b);
}

CLINO_FORMULA float larger(float a, float b) {
  return fmaxf(a, b);
}

CLINO_FORMULA float raised(float value, float candidate) {
  return fmaxf(value, candidate);
}

CLINO_FORMULA float lowered(float value, float candidate) {
  return fminf(value, candidate);
}

CLINO_FORMULA float magnitude(float value) {
  return fabsf(value);
}

CLINO_FORMULA bool is_nan(float value) {
  return value != value;
}

CLINO_FORMULA bool greater(float a, float b) {
  return a > b;
}

CLINO_FORMULA float choose(bool mask, float yes, float no) {
  return mask ? yes : no;
}

CLINO_FORMULA bool any(bool mask) {
  return mask;
}

CLINO_FORMULA float subtract_half_bits(std::uint32_t constant, float value) {
  return __uint_as_float(constant - (__float_as_uint(value) >> 1));
}

#include "kernels/formulas/all.hpp"

}  // namespace clino::cuda
