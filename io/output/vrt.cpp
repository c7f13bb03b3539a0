#include "io/output/vrt.hpp"

#include <cpl_minixml.h>
#include <fmt/ranges.h>

#include "core/text.hpp"
#include "gdal/calls.hpp"

namespace clino {
namespace {

using XmlTree = std::unique_ptr<CPLXMLNode, Closer<CPLDestroyXMLNode>>;
using Attributes = std::initializer_list<std::pair<const char*, std::string>>;

// GDAL ends the process if it cannot allocate a node, so there is nothing to check.
CPLXMLNode* add_element(CPLXMLNode* parent, const char* name, Attributes attributes = {}) {
  CPLXMLNode* element = CPLCreateXMLNode(parent, CXT_Element, name);
  for (const auto& [key, value] : attributes)
    CPLAddXMLAttributeAndValue(element, key, value.c_str());
  return element;
}

void add_text(CPLXMLNode* parent, const char* name, const std::string& text,
              Attributes attributes = {}) {
  CPLCreateXMLNode(add_element(parent, name, attributes), CXT_Text, text.c_str());
}

std::string serialised(const XmlTree& tree) {
  return std::unique_ptr<char, Closer<VSIFree>>(CPLSerializeXMLTree(tree.get())).get();
}

void add_metadata(CPLXMLNode* parent, const Metadata& items) {
  CPLXMLNode* list = add_element(parent, "Metadata");
  for (const auto& [key, value] : items) add_text(list, "MDI", value, {{"key", key}});
}

void add_categories(CPLXMLNode* band, const std::vector<Category>& categories) {
  add_text(band, "ColorInterp", "Palette");
  CPLXMLNode* names = add_element(band, "CategoryNames");
  CPLXMLNode* colours = add_element(band, "ColorTable");
  const auto add = [&](const Category& one, const char* alpha) {
    add_text(names, "Category", one.name);
    add_element(colours, "Entry",
                {{"c1", std::to_string(one.colour[0])},
                 {"c2", std::to_string(one.colour[1])},
                 {"c3", std::to_string(one.colour[2])},
                 {"c4", alpha}});
  };
  add({}, "0");  // nodata
  for (const Category& one : categories) add(one, one.is_clear ? "0" : "255");
}

// With its properties stated, GDAL opens a source only when it needs its cells.
std::string source_xml(const VrtSource& source, const char* type) {
  const std::string width = std::to_string(source.area.width);
  const std::string height = std::to_string(source.area.height);
  const XmlTree tree(add_element(nullptr, "SimpleSource"));
  const auto add_rect = [&](const char* name, Index x, Index y) {
    add_element(tree.get(), name,
                {{"xOff", std::to_string(x)},
                 {"yOff", std::to_string(y)},
                 {"xSize", width},
                 {"ySize", height}});
  };
  // GDAL would drop a space in front, and take a colon or a backslash for the start of another
  // path.
  const bool is_odd =
      source.name.starts_with(' ') || source.name.find_first_of(":\\") != std::string::npos;
  add_text(tree.get(), "SourceFilename", (is_odd ? "./" : "") + source.name,
           {{"relativeToVRT", "1"}});
  add_text(tree.get(), "SourceBand", "1");
  add_element(tree.get(), "SourceProperties",
              {{"RasterXSize", width},
               {"RasterYSize", height},
               {"DataType", type},
               {"BlockXSize", "256"},
               {"BlockYSize", "256"}});
  add_rect("SrcRect", 0, 0);
  add_rect("DstRect", source.area.x, source.area.y);
  return serialised(tree);
}

}  // namespace

std::string vrt_over(const std::vector<VrtSource>& sources, const Description& description,
                     const CellFormat& cells, const Metadata& band_metadata) {
  const Georeference& place = description.place;
  const std::string type = type_name(cells);
  const XmlTree tree(add_element(nullptr, "VRTDataset",
                                 {{"rasterXSize", std::to_string(place.size.width)},
                                  {"rasterYSize", std::to_string(place.size.height)}}));
  if (!place.crs.empty()) add_text(tree.get(), "SRS", place.crs);
  add_text(tree.get(), "GeoTransform", fmt::format("{}", fmt::join(place.transform.value(), ", ")));
  add_metadata(tree.get(), description.metadata);

  CPLXMLNode* band = add_element(tree.get(), "VRTRasterBand", {{"dataType", type}, {"band", "1"}});
  add_text(band, "Description", description.band_name);
  add_text(band, "NoDataValue", shortest(cells.stored_nodata()));
  if (cells.packing.scale != 1) add_text(band, "Scale", shortest(cells.packing.scale));
  add_text(band, "UnitType", description.unit);
  add_metadata(band, band_metadata);
  if (!description.categories.empty()) add_categories(band, description.categories);

  // Each is serialised by itself: a tree of them all would take ten times the memory.
  std::string all;
  for (const VrtSource& source : sources) all += source_xml(source, type.c_str());
  CPLCreateXMLNode(band, CXT_Literal, all.c_str());
  return serialised(tree);
}

}  // namespace clino
