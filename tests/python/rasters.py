"""Files made and read by rasterio alone."""

import functools
import subprocess

import numpy as np
import pytest
import rasterio
from rasterio.transform import Affine

UTM = Affine(10, 0, 500000, 0, -10, 5100000)


@functools.cache
def _formats():
    return subprocess.run(["gdalinfo", "--formats"], capture_output=True, text=True).stdout


def needs_driver(name):
    """Some are plugins, which the GDAL under test may lack."""
    if name not in _formats():
        pytest.skip(f"GDAL lacks {name}")


def rough(rows, columns):
    steps = np.random.default_rng(2).normal(size=(rows, columns))
    return steps.cumsum(0).cumsum(1).astype(np.float32)


def write(path, heights, place=UTM, crs="EPSG:32632", driver="GTiff", **options):
    height, width = heights.shape
    with rasterio.open(
        path, "w", driver, width, height, 1, crs, place, heights.dtype, **options
    ) as file:
        file.write(heights, 1)
    return path


def cells_of(path):
    with rasterio.open(path) as file:
        return file.read(1)


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}
