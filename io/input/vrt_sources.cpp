#include "io/input/vrt_sources.hpp"

#include <cpl_minixml.h>

#include <filesystem>

#include "core/halo.hpp"
#include "core/platform/file_system.hpp"
#include "core/text.hpp"
#include "geo/cf/attributes.hpp"
#include "io/input/subdataset.hpp"

namespace clino {
namespace {

std::string xml_text(const CPLXMLNode* node, const std::string& path) {
  return CPLGetXMLValue(node, path.c_str(), "");
}

bool has_child(const CPLXMLNode* node, const char* path) {
  return CPLGetXMLNode(const_cast<CPLXMLNode*>(node), path) != nullptr;
}

GeoTransform to_vrt_cells(const CPLXMLNode* source) {
  const auto along = [&](const std::string& letter) {
    const auto number = [&](const char* rect, const char* item) {
      return CPLAtof(xml_text(source, fmt::format("{}.{}{}", rect, letter, item)).c_str());
    };
    const bool has_sizes = number("SrcRect", "Size") > 0 && number("DstRect", "Size") > 0;
    const double scale = has_sizes ? number("DstRect", "Size") / number("SrcRect", "Size") : 1;
    return std::pair(number("DstRect", "Off") - scale * number("SrcRect", "Off"), scale);
  };
  const auto [x, across] = along("x");
  const auto [y, down] = along("y");
  return {x, across, 0, y, 0, down};
}

std::array<double, 4> rect_named(const CPLXMLNode* source, const char* name) {
  std::array<double, 4> numbers{};
  std::ranges::transform(
      std::array{"xOff", "yOff", "xSize", "ySize"}, numbers.begin(), [&](const char* item) {
        return CPLAtof(xml_text(source, fmt::format("{}.{}", name, item)).c_str());
      });
  return numbers;
}

std::optional<Rect> cells_covered(const CPLXMLNode* source) {
  const auto [x, y, width, height] = rect_named(source, "DstRect");
  if (!(width > 0 && height > 0 && std::abs(x) + std::abs(y) + width + height < 1e10))
    return std::nullopt;
  return grown({std::llround(x), std::llround(y), std::llround(width), std::llround(height)},
               Reach{2, 2});
}

std::optional<Rect> place_of_copy(const CPLXMLNode* source) {
  const auto rect = [&](const char* name) { return rect_named(source, name); };
  const auto [x, y, width, height] = rect("DstRect");
  const auto is_whole = [](double number) {
    return std::abs(number) < 1e10 && number == std::round(number);
  };
  if (rect("SrcRect") != std::array{0.0, 0.0, width, height} ||
      !std::ranges::all_of(rect("DstRect"), is_whole))
    return std::nullopt;
  return Rect{std::llround(x), std::llround(y), std::llround(width), std::llround(height)};
}

// Whether a warp does more than move whole cells.
bool warp_resamples(const CPLXMLNode* options) {
  const CPLXMLNode* transformer =
      CPLSearchXMLNode(const_cast<CPLXMLNode*>(options)->psChild, "GenImgProjTransformer");
  if (transformer == nullptr || has_child(transformer, "ReprojectTransformer")) return true;
  const Attributes both({{"from", xml_text(transformer, "SrcGeoTransform")},
                         {"to", xml_text(transformer, "DstGeoTransform")}});
  const std::vector<double> from = both.numbers("from");
  const std::vector<double> to = both.numbers("to");
  if (from.size() != 6 || to.size() != 6) return true;
  const auto differ = [&](int k) {
    return std::abs(std::abs(from[k]) - std::abs(to[k])) > 1e-7 * std::abs(to[1]);
  };
  return differ(1) || differ(2) || differ(4) || differ(5);
}

class VrtWalker {
 public:
  VrtWalker(std::string folder, int band) : folder_(std::move(folder)), band_(band) {}

  void visit(const CPLXMLNode* parent, bool of_heights) {
    int bands = 0;
    for (const CPLXMLNode* node = parent->psChild; node != nullptr; node = node->psNext) {
      if (node->eType != CXT_Element) continue;
      const std::string_view name = node->pszValue;
      if (is_one_of(name, {"SourceFilename", "SourceDataset"})) add(parent, node, of_heights);
      if (of_heights && is_one_of(name, {"ScaleRatio", "LUT", "Exponent", "PixelFunctionType",
                                         "ProcessingSteps"})) {
        contents.changes_values = true;
      }
      contents.has_pixel_function |= name == "PixelFunctionType";
      contents.only_copies &=
          !has_child(node, "subClass") &&
          is_one_of(name, {"SRS", "GeoTransform", "OverviewList", "VRTRasterBand", "NoDataValue",
                           "ColorInterp", "SimpleSource", "ComplexSource", "SourceFilename",
                           "SourceBand", "SourceProperties", "SrcRect", "DstRect", "NODATA"});
      const bool another_band = name == "VRTRasterBand" && ++bands != band_;
      visit(node, of_heights && !another_band && !is_one_of(name, {"MaskBand", "Overview"}));
    }
  }

  VrtContents contents;

 private:
  void add(const CPLXMLNode* source, const CPLXMLNode* file, bool of_heights) {
    const std::string_view kind = source->pszValue;
    const bool relative = xml_text(file, "relativeToVRT") == "1";
    VrtInput input{
        .name = split_dataset_name(xml_text(file, ""), relative ? folder_ : "").whole(),
        .band = band_,
        .has_heights = of_heights && kind != "VRTRasterBand"};  // a raw band's file is no dataset
    if (kind.ends_with("Source")) {
      const GeoTransform cells = to_vrt_cells(source);
      const std::string way = lowercase(xml_text(source, "resampling"));
      input.band = static_cast<int>(
          std::max<GIntBig>(1, CPLAtoGIntBig(xml_text(source, "SourceBand").c_str())));
      input.to_vrt = cells;
      input.covers = cells_covered(source);

      if (input.band == 1) input.copied_to = place_of_copy(source);

      if (kind == "ComplexSource" && has_child(source, "NODATA"))
        input.skipped = CPLAtofM(xml_text(source, "NODATA").c_str());
      // Taking every second or third cell keeps them evenly spaced, and so leaves no steps.
      const auto is_uneven = [](double scale) {
        return scale > 1.5 || std::abs(std::remainder(1 / scale, 1)) > 1e-6;
      };
      input.by_nearest_neighbour = (is_uneven(cells[1]) || is_uneven(cells[5])) &&
                                   kind != "AveragedSource" &&
                                   (way.empty() || way.starts_with("near"));
    } else if (kind == "GDALWarpOptions") {
      contents.warps = true;
      input.by_nearest_neighbour =
          xml_text(source, "ResampleAlg") == "NearestNeighbour" && warp_resamples(source);
    }
    contents.inputs.push_back(std::move(input));
  }

  std::string folder_;
  int band_;
};

}  // namespace

VrtContents contents_of_vrt(GDALDatasetH vrt, int band) {
  const std::vector<std::string> xml = strings_of(GDALGetMetadata(vrt, "xml:VRT"));
  const std::unique_ptr<CPLXMLNode, Closer<CPLDestroyXMLNode>> tree(
      xml.empty() ? nullptr : CPLParseXMLString(xml.front().c_str()));
  if (!tree) return {};
  std::error_code error;
  Path path = text_of(GDALGetDescription(vrt));
  if (std::filesystem::is_symlink(path, error)) path = canonical_path(path, error);  // as GDAL does
  const bool is_file = !path.string().starts_with('<') && !path.string().starts_with("vrt://");
  VrtWalker walker(is_file ? path.parent_path() : "", band);
  walker.visit(tree.get(), true);
  walker.contents.changes_values |= contains(xml.front(), "VERTICAL_SHIFT");
  return std::move(walker.contents);
}

}  // namespace clino
