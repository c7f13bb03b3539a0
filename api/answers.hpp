#pragma once

#include <optional>

#include "api/request.hpp"
#include "core/job.hpp"
#include "io/input/dem.hpp"
#include "io/output/staging.hpp"
#include "io/picture/preview.hpp"

namespace clino {

// What a job finds out about its whole raster, in however many parts that is computed: the totals,
// the zones, the check and the picture. It writes the CSV file and the PNG.
class Answers {
 public:
  // Adds the zones' files to `inputs`.
  Answers(const Request& request, const Dem& dem, InputFiles& inputs, Warnings& warnings);

  // An empty one, for one part of the raster.
  [[nodiscard]] std::unique_ptr<Ledger> ledger_for(const Wanted& wanted) const;

  // For the main product. Each part adds its own to this.
  Ledger& totals() { return *totals_; }

  // Whether it must see each cell, so that totals from an earlier run will not do.
  [[nodiscard]] bool needs_cells() const { return zones_ || preview_; }

  void shape(PlanRequest& request) const;

  // Has a part's job feed it. Returns sinks that must outlive the job.
  [[nodiscard]] std::vector<std::unique_ptr<Sink>> join(Job& job);

  Checker& checker() { return checker_; }
  [[nodiscard]] bool check_passed() const { return checker_.result().passed(); }

  void fill(Report& report) const;

  // Writes the files, and adds them to those to publish.
  void finish(const Report& report, std::vector<Staging*>& ready);

 private:
  [[nodiscard]] bool shades_apart() const;

  const Request& request_;
  const Dem& dem_;
  Warnings& warnings_;
  std::unique_ptr<Zones> zones_;
  std::unique_ptr<Ledger> totals_;
  Checker checker_;
  std::optional<Preview> preview_;
  std::optional<Staging> csv_file_;
  std::optional<Staging> png_file_;
};

}  // namespace clino
