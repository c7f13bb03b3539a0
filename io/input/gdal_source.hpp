#pragma once

#include <atomic>
#include <optional>

#include "core/pool.hpp"
#include "core/source.hpp"
#include "io/input/band_reader.hpp"
#include "io/input/open_dataset.hpp"

namespace clino {

// Heights from a GDAL dataset, which is opened once more for each thread that reads at once.
class GdalSource final : public Source {
 public:
  // What the caller has learnt of the dataset already. The rest is asked of GDAL.
  struct Known {
    std::optional<Size> block;
    std::optional<double> stored_fraction = std::nullopt;
  };

  GdalSource(std::string path, OpenedDataset input, const Bands& bands, const Known& known,
             Index wrap_columns, Warnings& warnings);

  [[nodiscard]] SourceLayout layout() const override { return layout_; }
  bool read(const Rect& area, const HeightBuffer& cells) override;

  // What is taken from every stored value.
  [[nodiscard]] double base() const { return static_cast<double>(base_); }

 private:
  [[nodiscard]] std::unique_ptr<BandReader> reopen() const;
  [[nodiscard]] Int128 first_height(BandReader& reader) const;
  template <class Height>
  void mark_voids(View<Height> cells);

  std::string path_;
  std::string gdal_path_;
  Bands bands_;
  Warnings& warnings_;
  SourceLayout layout_;
  Int128 base_ = 0;
  std::atomic<bool> warned_of_filler_ = false;
  Pool<BandReader> readers_;
  std::optional<std::mutex> turns_;  // if the threads had better share one reader
};

}  // namespace clino
