// The formulas, written once for every device. No include guard: a backend includes this inside its
// own namespace (Highway does so once for each instruction set), after prelude.hpp and after
// defining for its lane type V
//
//   CLINO_FORMULA             the function qualifiers
//   splat<V>(float)           the same value in every lane
//   rise(to, from)            to - from in the heights' own precision, then narrowed to V
//   narrow(height)            the height as V
//   mul_add, neg_mul_add      c + a * b and c - a * b, rounded once
//   square_root, magnitude    IEEE square root; the absolute value
//   smaller, larger           minimum and maximum; devices differ if given a NaN or two zeros
//   raised, lowered           the same of a value and a candidate, which is ignored if it is NaN
//   is_nan, greater            comparisons, which return masks
//   choose, any               mask ? a : b; whether any lane of a mask is set
//   subtract_half_bits        the float whose bits are constant - (bits of value >> 1)
//
// All of these are exactly rounded, and the build forbids contraction, so results are bit-identical
// on every device. A hardware approximation (rsqrt, a library's atan) would break that guarantee.

// clang-format off: each needs those above it
#include "kernels/formulas/elementary.hpp"
#include "kernels/formulas/gradient.hpp"
#include "kernels/formulas/cell.hpp"
#include "kernels/formulas/fitted.hpp"
#include "kernels/formulas/horizon.hpp"
#include "kernels/products/list.hpp"
// clang-format on
