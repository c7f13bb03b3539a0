#include "io/output/vrt.hpp"

#include <cpl_minixml.h>
#include <fmt/ranges.h>
#include <gdal_vrt.h>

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

// SourceProperties is included so that GDAL opens a source only when it needs its cells.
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
  // Without "./", GDAL would drop a leading space, and would take a name with a colon or a
  // backslash for another kind of path.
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

std::string vrt_over(const std::vector<VrtSource>& sources, Description description,
                     const CellFormat& cells, const Metadata& band_metadata) {
  const Size size = description.place.size;
  const std::string type = type_name(cells);
  const GdalLog log;
  const Dataset vrt(VRTCreate(static_cast<int>(size.width), static_cast<int>(size.height)));
  description.late_metadata_bytes = 0;
  bool good = vrt &&
              GDALAddBand(vrt.get(), GDALGetDataTypeByName(type.c_str()), nullptr) == CE_None &&
              describe_dataset(vrt.get(), description, cells);
  for (const auto& [key, value] : band_metadata)
    good = good && GDALSetMetadataItem(GDALGetRasterBand(vrt.get(), 1), key.c_str(), value.c_str(),
                                       nullptr) == CE_None;
  const XmlTree tree(good ? VRTSerializeToXML(vrt.get(), "") : nullptr);
  CPLXMLNode* band = tree ? CPLGetXMLNode(tree.get(), "VRTRasterBand") : nullptr;
  log.require<OutputError>(band != nullptr, "Cannot describe the tiles in a VRT");

  // Each source is serialised separately, since one XML tree of them all would take ten times the
  // memory.
  std::string all;
  for (const VrtSource& source : sources) all += source_xml(source, type.c_str());
  CPLCreateXMLNode(band, CXT_Literal, all.c_str());
  return serialised(tree);
}

}  // namespace clino
