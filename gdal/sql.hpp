#pragma once

#include "gdal/calls.hpp"

namespace clino {

// Runs an SQL statement and discards any rows. A failure shows in this thread's GdalLog.
inline void execute_sql(GDALDatasetH database, const std::string& statement,
                        const char* dialect = nullptr) {
  if (OGRLayerH rows = GDALDatasetExecuteSQL(database, statement.c_str(), nullptr, dialect))
    GDALDatasetReleaseResultSet(database, rows);
}

}  // namespace clino
