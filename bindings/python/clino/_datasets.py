"""Datasets that rasterio or GDAL's bindings have open.

Their GDAL need not be the one that clino links, so their handles are of no use to it. A dataset
that is just a file is opened again by its name. Any other is copied by its own library.
"""

import sys
import tempfile
from typing import Any

from clino import _native
from clino._errors import InputError
from clino._heights import is_a, is_rasterio_dataset
from clino._options import Settings

_OF_THE_FILE = ("config", "band", "cell-size", "crs", "rgb")


def is_open_dataset(source: object) -> bool:
    return is_rasterio_dataset(source) or is_a(source, "osgeo.gdal", "Dataset")


def file_of(dataset: Any, settings: Settings) -> str | None:
    """The name that opens the same raster again, if there is one."""
    if is_rasterio_dataset(dataset):
        files, size = dataset.files, (dataset.width, dataset.height)
        name, is_plain = dataset.name, dataset.mode == "r" and not hasattr(dataset, "src_dataset")
    else:
        dataset.FlushCache()
        files, size = dataset.GetFileList(), (dataset.RasterXSize, dataset.RasterYSize)
        name, is_plain = dataset.GetDescription(), dataset.GetDriver().ShortName != "VRT"
    if not (is_plain and name and files) or any("/vsimem/" in one for one in files):
        return None
    # A dataset that was opened at one of its overviews has the file's name, and another size.
    again = _native.Terrain([name], [one for one in settings if one[0] in _OF_THE_FILE])
    return str(name) if (again.width, again.height) == size else None


def copy_of(dataset: Any) -> tuple[str, tempfile.TemporaryDirectory[str]]:
    """A GeoTIFF of the dataset, and the folder that holds it for as long as it is kept."""
    folder = tempfile.TemporaryDirectory(prefix="clino-")
    path = f"{folder.name}/dataset.tif"
    if is_rasterio_dataset(dataset):
        import rasterio.shutil

        rasterio.shutil.copy(dataset, path, driver="GTiff", tiled=True)
        return path, folder
    gdal = sys.modules["osgeo.gdal"]
    if gdal.GetDriverByName("GTiff").CreateCopy(path, dataset, options=["TILED=YES"]) is None:
        raise InputError(f"Cannot read the dataset ({gdal.GetLastErrorMsg()}).")
    return path, folder
