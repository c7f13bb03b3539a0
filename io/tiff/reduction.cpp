#include "io/tiff/reduction.hpp"

#include <tuple>

namespace clino {
namespace {

using namespace overview;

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

template <bool Circular>
void reduce_area_weighted(View<const float> cells, const Rect& area, Size level, const Rect& part,
                          float nodata, float* out) {
  // One overview row, reduced vertically but not yet horizontally. Index 0 is the column just
  // before the block's first.
  std::vector<float> means(2 * part.width + 2);
  std::vector<float> weights(means.size());
  std::vector<float> lefts(part.width);
  std::vector<float> rights(part.width);
  for (Index x = 0; x < part.width; ++x)
    std::tie(lefts[x], rights[x]) = side_shares(part.x + x, level.width);

  for (Index y = 0; y < part.height; ++y) {
    const auto line = [&](Index row, float share) {
      const bool there = row >= 0 && row < area.height;
      return [cell = cells.row(there ? row : 0), share = there ? share : 0, nodata](Index x) {
        return cell[x] != nodata ? Weighted{cell[x], share} : Weighted{0, 0};
      };
    };
    const auto [upper_share, lower_share] = side_shares(part.y + y, level.height);
    const auto upper = line(2 * y - 1, upper_share);
    const auto middle = line(2 * y, 1);
    const auto lower = line(2 * y + 1, lower_share);
    float* __restrict mean = &means[1];
    float* __restrict weight = &weights[1];
    for (Index x = 0; x < area.width; ++x) {
      const Weighted column = blended<Circular>(blended<Circular>(middle(x), upper(x)), lower(x));
      mean[x] = column.mean;
      weight[x] = column.weight;
    }
    float* __restrict out_means = out + y * part.width;
    float* __restrict out_weights = out_means + part.cells();
    for (Index x = 0; x < part.width; ++x) {
      const Weighted cell =
          blended<Circular>(blended<Circular>({mean[2 * x], weight[2 * x]},
                                              {mean[2 * x - 1], weight[2 * x - 1] * lefts[x]}),
                            {mean[2 * x + 1], weight[2 * x + 1] * rights[x]});
      out_means[x] = cell.mean;
      out_weights[x] = cell.weight;
    }
  }
}

}  // namespace

void reduce(View<const float> cells, const Rect& area, Size level, const CellFormat& format,
            std::vector<float>& part) {
  const Reduced shape = reduced_part(area, level, format.reduction);
  const bool circular = format.reduction == Reduction::average_direction;
  part.resize(shape.floats());
  const View<float> half = dense_view(part.data(), shape.area.size());
  if (shape.weighted) {
    (circular ? reduce_area_weighted<true> : reduce_area_weighted<false>)(cells, area, level,
                                                                          shape.area, format.nodata,
                                                                          part.data());
  } else if (format.reduction == Reduction::nearest) {
    reduce_with(cells, half, First{format.nodata});
  } else if (circular) {
    reduce_with(cells, half, MeanDirection{format.nodata});
  } else {
    reduce_with(cells, half, Mean{format.nodata});
  }
}

void blend_in(const Reduced& part, const float* floats, Reduction how, const Rect& area,
              View<float> means, View<float> weights) {
  const auto blend = how == Reduction::average_direction ? blended<true> : blended<false>;
  const Rect common = intersection(part.area, area);
  for (Index y = common.y; y < common.bottom(); ++y) {
    for (Index x = common.x; x < common.right(); ++x) {
      const float* from = floats + (y - part.area.y) * part.area.width + (x - part.area.x);
      float& mean = means.at(x - area.x, y - area.y);
      float& weight = weights.at(x - area.x, y - area.y);
      Weighted both{*from, from[part.area.cells()]};
      if (weight > 0) both = blend({mean, weight}, both);
      mean = both.mean;
      weight = both.weight;
    }
  }
}

}  // namespace clino
