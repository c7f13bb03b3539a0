#pragma once

#include <atomic>
#include <optional>

#include "core/pipeline/source.hpp"
#include "core/pipeline/stored.hpp"
#include "core/pool.hpp"
#include "io/input/band_reader.hpp"
#include "io/input/raster_file.hpp"

namespace clino {

// Reads heights from a GDAL dataset. The dataset is reopened for each thread that reads
// concurrently.
class GdalSource final : public Source, public StoredSource {
 public:
  // Pass `stored_fraction` if it is already known. Otherwise it is queried from GDAL, for the
  // `wanted` cells if those are given and for the whole raster if not.
  GdalSource(RasterFile file, Index wrap_columns, HeightRules rules, Warnings& warnings,
             std::optional<double> stored_fraction = std::nullopt,
             const std::optional<Rect>& wanted = std::nullopt);

  [[nodiscard]] SourceLayout layout() const override;
  bool read(const Rect& area, const HeightBuffer& cells) override;
  void expect(const std::vector<Rect>& areas) override;
  std::optional<StoredLayers> stored(const Rect& area) override;

  std::optional<std::vector<Rect>> occupied() override;

  [[nodiscard]] bool has_low_ground() { return check_->has_low_ground(); }

  // The offset subtracted from every stored value. It is non-zero only for huge 64-bit integers.
  [[nodiscard]] double base() const { return static_cast<double>(base_); }

 private:
  [[nodiscard]] std::unique_ptr<BandReader> reopen() const;
  [[nodiscard]] Int128 first_height(BandReader& reader) const;
  [[nodiscard]] std::shared_ptr<const StoredFile> stored_file(const BandReader& reader) const;
  template <class Height>
  bool read_turned(const Rect& area, View<Height> cells);
  template <class Height>
  bool read_stored(const Rect& area, View<Height> cells);
  template <class Height>
  bool read_checked(const Rect& area, View<Height> cells);

  std::string path_;
  std::string gdal_path_;
  Bands bands_;
  Warnings& warnings_;
  Reorientation turn_;
  DeflateCheck deflate_check_;
  SourceLayout layout_;  // as GDAL presents the raster, before turn_ is applied
  Int128 base_ = 0;
  std::optional<HeightCheck> check_;
  Pool<BandReader> readers_;
  std::once_flag table_read_;
  std::shared_ptr<const StoredFile> stored_file_;
  std::optional<std::mutex> one_reader_;  // set if the threads should share a single reader
};

}  // namespace clino
