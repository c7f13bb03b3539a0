// The Run classes, which turn a run of Cells along a row into a product's results. No include
// guard: see formulas/all.hpp.
//
// A Run's keeper() returns a function that takes a vector of cells and its offset in the run.
// Vectors arrive from left to right, and a partly filled vector is stored whole, past its last
// valid cell. finish() then writes the run's results, and may prefetch the heights at `coming`.

// Rows are processed in runs of this many cells, which stay in the L1 cache. A void slows down only
// the runs that touch it.
constexpr Index run_length = 1024;

using Floats = hn::ScalableTag<float>;
constexpr Index float_lanes = hn::MaxLanes(Floats());

struct alignas(64) RunBuffer : std::array<float, run_length + float_lanes> {};

// The Run for products that need only the gradient. One loop stores the run's gradients and a
// second computes the results, because a single loop would run out of registers.
class GradientRun {
 public:
  static constexpr bool uses_metric = true;

  template <class Kind>
  HWY_INLINE GradientRun(const Kind& product, float nodata)
      : product_(&product), nodata_(nodata), finish_(finisher<Kind>(product.variant)) {}

  struct Keeper {
    GradientRun& run;

    template <class V>
    HWY_INLINE void operator()(const Cell<V>& cell, Index at) const {
      hn::StoreU(cell.gradient.east, hn::DFromV<V>(), &run.east_[at]);
      hn::StoreU(cell.gradient.north, hn::DFromV<V>(), &run.north_[at]);
    }
  };
  HWY_INLINE Keeper keeper() { return {*this}; }

  template <class Height>
  HWY_INLINE void finish(Index count, float* out, const Height* coming) const {
    (this->*finish_)(count, out, reinterpret_cast<const char*>(coming), sizeof(Height));
  }

 private:
  using Finish = void (GradientRun::*)(Index, float*, const char*, Index) const;

  template <class Kind, int Variant = 0>
  static Finish finisher(int variant) {
    if constexpr (Variant + 1 < Kind::variants) {
      if (variant != Variant) return finisher<Kind, Variant + 1>(variant);
    }
    return &GradientRun::results<Kind, Variant>;
  }

  template <class Kind, int Variant>
  void results(Index count, float* out, const char* coming, Index height_bytes) const {
    using V = hn::Vec<Floats>;
    constexpr Index lanes = float_lanes;
    Kind product = *static_cast<const Kind*>(product_);
    product.variant = Variant;
    const float nodata = nodata_;
    const auto result = [&](Index x) HWY_ATTR __attribute__((always_inline)) {
      const Gradient<V> g{hn::Load(Floats(), &east_[x]), hn::Load(Floats(), &north_[x])};
      return product.of(g).or_nodata(nodata);
    };
    // An arctangent is a long chain of dependent operations. Interleaving several hides the
    // latency.
    constexpr int group = 4;
    Index x = 0;
    for (; x + group * lanes <= count; x += group * lanes) {
      V values[group];
#pragma GCC unroll 4
      for (int k = 0; k < group; ++k) values[k] = result(x + k * lanes);
#pragma GCC unroll 4
      for (int k = 0; k < group; ++k) {
        hn::StoreU(values[k], Floats(), out + x + k * lanes);
        __builtin_prefetch(coming + (x + k * lanes) * height_bytes);
      }
    }
    for (; x < count; x += lanes) {
      std::array<float, lanes> last{};
      hn::StoreU(result(x), Floats(), last.data());
      std::copy_n(last.begin(), std::min(lanes, count - x), out + x);
    }
  }

  const Formula* product_;
  float nodata_;
  Finish finish_;
  RunBuffer east_{};
  RunBuffer north_{};
};

// The Run for products that need the neighbours' heights. It computes each result immediately.
template <class Kind>
class DirectRun {
 public:
  static constexpr bool uses_metric =
      Kind::about.needs != Needs::heights && !Kind::about.summary.empty();

  HWY_INLINE DirectRun(const Kind& product, float nodata) : product_(product), nodata_(nodata) {}

  struct Keeper {
    Kind product;
    float nodata;
    float* results;

    template <class V>
    HWY_INLINE void operator()(const Cell<V>& cell, Index at) const {
      hn::StoreU(result_of(product, cell, nodata), hn::DFromV<V>(), results + at);
    }
  };
  HWY_INLINE Keeper keeper() { return {product_, nodata_, results_.data()}; }

  template <class Height>
  HWY_INLINE void finish(Index count, float* out, const Height* /*coming*/) const {
    std::copy_n(results_.begin(), count, out);
  }

 private:
  Kind product_;
  float nodata_;
  RunBuffer results_{};
};
