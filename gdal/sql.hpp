#pragma once

#include "gdal/calls.hpp"

namespace clino {

// For a statement whose rows, if any, are of no use. A failure shows in the thread's GdalLog.
inline void execute_sql(GDALDatasetH database, const std::string& statement,
                        const char* dialect = nullptr) {
  if (OGRLayerH rows = GDALDatasetExecuteSQL(database, statement.c_str(), nullptr, dialect))
    GDALDatasetReleaseResultSet(database, rows);
}

}  // namespace clino
