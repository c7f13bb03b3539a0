#include "io/output/reduction.hpp"

namespace clino {
namespace {

struct First {
  float nodata;
  float operator()(float a, float b, float c, float d) const {
    return a != nodata ? a : b != nodata ? b : c != nodata ? c : d;
  }
};

struct Mean {
  float nodata;
  float operator()(float a, float b, float c, float d) const {
    const auto weight = [&](float value) { return value != nodata ? 1.0F : 0.0F; };
    const auto share = [&](float value) { return value != nodata ? value : 0.0F; };
    const float count = (weight(a) + weight(b)) + (weight(c) + weight(d));
    const float mean = ((share(a) + share(b)) + (share(c) + share(d))) / count;
    return count > 0 ? mean : nodata;
  }
};

// Each is taken the short way round from the first, so that 359 and 1 give 0.
struct MeanDirection {
  float nodata;
  float operator()(float a, float b, float c, float d) const {
    const float first = First{nodata}(a, b, c, d);
    const auto turn = [&](float value) {
      const float plain = value - first;
      const float shortest = plain > 180 ? plain - 360 : plain < -180 ? plain + 360 : plain;
      return value != nodata ? shortest : no_turn;
    };
    float mean = first + Mean{no_turn}(turn(a), turn(b), turn(c), turn(d));
    mean = mean < 0 ? mean + 360 : mean;
    mean = mean >= 360 ? mean - 360 : mean;
    return first != nodata ? mean : nodata;
  }
  static constexpr float no_turn = 999;
};

template <class OfFour>
void reduce_with(View<const float> cells, View<float> half, OfFour of_four) {
  for (Index y = 0; y < half.height; ++y) {
    const float* upper = cells.row(2 * y);
    const float* lower = cells.row(std::min(2 * y + 1, cells.height - 1));
    float* out = half.row(y);
    for (Index x = 0; x < cells.width / 2; ++x) {
      out[x] = of_four(upper[2 * x], upper[2 * x + 1], lower[2 * x], lower[2 * x + 1]);
    }
    if (const Index last = cells.width - 1; last % 2 == 0) {
      out[last / 2] = of_four(upper[last], of_four.nodata, lower[last], of_four.nodata);
    }
  }
}

}  // namespace

void reduce(View<const float> cells, View<float> half, Reduction how, float nodata) {
  switch (how) {
    case Reduction::nearest: return reduce_with(cells, half, First{nodata});
    case Reduction::average_direction: return reduce_with(cells, half, MeanDirection{nodata});
    default: return reduce_with(cells, half, Mean{nodata});
  }
}

}  // namespace clino
