"""These need QGIS's Python, a display and clino on the PATH; scripts/test-package runs them."""

import math
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal, osr

gdal.UseExceptions()

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def plugins():
    return Path(os.environ.get("QGIS_PLUGINPATH", ROOT / "bindings/qgis"))


@pytest.fixture
def jacksboro(tmp_path):
    """A copy of the sample DEM, because QGIS leaves a file of statistics beside a raster."""
    return str(shutil.copy(ROOT / "data/jacksboro.tif", tmp_path))


@pytest.fixture
def hillside(tmp_path):
    """Writes ground of 30 degrees that faces west, on cells of 10 from (500000, 5000000)."""

    def write(name="dem.tif", side=100, epsg=32633):
        file = gdal.GetDriverByName("GTiff").Create(
            str(tmp_path / name), side, side, 1, gdal.GDT_Float32
        )
        file.SetGeoTransform((500_000, 10, 0, 5_000_000, 0, -10))
        crs = osr.SpatialReference()
        crs.ImportFromEPSG(epsg)
        file.SetSpatialRef(crs)
        row = np.arange(side, dtype=np.float32) * 10 * math.tan(math.radians(30))
        file.GetRasterBand(1).WriteArray(np.tile(row, (side, 1)))
        return str(tmp_path / name)

    return write
