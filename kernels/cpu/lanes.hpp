// The formulas' operations on Highway vectors. No include guard: see formulas/all.hpp.

#undef CLINO_FORMULA
#define CLINO_FORMULA HWY_INLINE

template <class V>
HWY_INLINE V splat(float value) {
  return hn::Set(hn::DFromV<V>(), value);
}

// A vector of doubles narrows to half a vector of floats, and the formulas carry on with that.
template <class Height>
HWY_INLINE auto narrow(Height heights) {
  if constexpr (std::is_same_v<hn::TFromD<hn::DFromV<Height>>, float>) {
    return heights;
  } else {
    return hn::DemoteTo(hn::Rebind<float, hn::DFromV<Height>>(), heights);
  }
}

template <class Height>
HWY_INLINE auto rise(Height to, Height from) {
  return narrow(to - from);
}

template <class V>
HWY_INLINE V mul_add(V a, V b, V c) {
  return hn::MulAdd(a, b, c);
}

template <class V>
HWY_INLINE V neg_mul_add(V a, V b, V c) {
  return hn::NegMulAdd(a, b, c);
}

template <class V>
HWY_INLINE V square_root(V value) {
  return hn::Sqrt(value);
}

template <class V>
HWY_INLINE V smaller(V a, V b) {
  return hn::Min(a, b);
}

template <class V>
HWY_INLINE V larger(V a, V b) {
  return hn::Max(a, b);
}

template <class V>
HWY_INLINE V magnitude(V value) {
  return hn::Abs(value);
}

// Wraps a Highway mask, from which the vector type V could not otherwise be deduced.
template <class V>
struct Mask {
  hn::Mask<hn::DFromV<V>> lanes;
};

template <class V>
HWY_INLINE Mask<V> is_nan(V value) {
  return {hn::IsNaN(value)};
}

template <class V>
HWY_INLINE Mask<V> greater(V a, V b) {
  return {hn::Gt(a, b)};
}

template <class V>
HWY_INLINE V choose(Mask<V> mask, V yes, V no) {
  return hn::IfThenElse(mask.lanes, yes, no);
}

template <class V>
HWY_INLINE V raised(V value, V candidate) {
  return choose(greater(candidate, value), candidate, value);
}

template <class V>
HWY_INLINE V lowered(V value, V candidate) {
  return choose(greater(value, candidate), candidate, value);
}

template <class V>
HWY_INLINE bool any(Mask<V> mask) {
  return !hn::AllFalse(hn::DFromV<V>(), mask.lanes);
}

template <class V>
HWY_INLINE V subtract_half_bits(std::uint32_t constant, V value) {
  const hn::DFromV<V> floats;
  const hn::RebindToUnsigned<decltype(floats)> bits;
  return hn::BitCast(floats, hn::Set(bits, constant) - hn::ShiftRight<1>(hn::BitCast(bits, value)));
}
