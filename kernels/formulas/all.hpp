// The formulas, written once for every device. No include guard: a backend includes this inside its
// own namespace (Highway does so once for each instruction set), after defining for its lane type V
//
//   CLINO_FORMULA             the function qualifiers
//   splat<V>(float)           the same value in every lane
//   rise(to, from)            to - from in the heights' own precision, then narrowed to V
//   narrow(height)            the height as V
//   mul_add, neg_mul_add      c + a * b and c - a * b, rounded once
//   square_root, smaller      IEEE square root; the minimum of two numbers
//   is_nan, greater           masks
//   choose, any               mask ? a : b; whether any lane of a mask is set
//   subtract_half_bits        the float whose bits are a constant less half those of another
//
// All of these are exactly rounded, and the build forbids contraction, so the bits are the same
// everywhere. A hardware approximation (rsqrt, a library's atan) would end that.

#include "kernels/formulas/arctangent.hpp"
#include "kernels/formulas/gradient.hpp"
#include "kernels/formulas/slope.hpp"
