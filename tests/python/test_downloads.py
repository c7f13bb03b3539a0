"""Downloads as they come: nested folders and archives, and the tiles of web maps."""

import shutil

import numpy as np
import pytest
import rasterio
from numpy.testing import assert_allclose, assert_array_equal
from rasterio.transform import Affine
from rasters import UTM, cells_of, rough, write

import clino

HEIGHTS = 800 + rough(30, 60)


def unpacked(folder):
    for left in (0, 20, 40):
        inner = folder / f"N{left}" / "DEM"
        inner.mkdir(parents=True)
        write(
            inner / f"{left}.tif", HEIGHTS[:, left : left + 20], UTM @ Affine.translation(left, 0)
        )
        (inner.parent / "licence.txt").write_text("Free to use.")
    return folder


def zipped(folder):
    archive = shutil.make_archive(folder, "zip", folder)
    shutil.rmtree(folder)
    return archive


@pytest.mark.parametrize("zip_each", [False, True])
@pytest.mark.parametrize("zip_all", [False, True])
def test_tiles_are_found_further_down(zip_each, zip_all, tmp_path):
    download = unpacked(tmp_path / "download")
    for folder in list(download.iterdir()) if zip_each else []:
        zipped(folder)
    report = clino.slope_file(zipped(download) if zip_all else download, tmp_path / "out.tif")
    assert_array_equal(cells_of(tmp_path / "out.tif"), clino.slope(HEIGHTS, 10))
    assert report["warnings"] == []


def test_tiles_that_are_skipped_are_named(tmp_path):
    download = unpacked(tmp_path / "download")
    write(download / "own.tif", HEIGHTS)
    with pytest.warns(clino.ClinoWarning, match="N0/.*N20/.*N40/"):
        clino.stats(download)


def test_a_companion_layer_is_not_taken_for_a_tile(tmp_path):
    write(tmp_path / "N46_dem.tif", HEIGHTS)
    write(tmp_path / "N46_num.tif", np.ones_like(HEIGHTS))
    with pytest.raises(clino.InputError, match="cover the same ground"):
        clino.stats(tmp_path)


@pytest.mark.filterwarnings("ignore")
def test_web_tiles_are_placed_by_their_paths_at_the_deepest_zoom(tmp_path):
    world = 2 * np.pi * 6378137
    for zoom, x, y in [(11, 1067, 724), (12, 2134, 1448), (12, 2135, 1448), (12, 2135, 1449)]:
        cell = world / 2**zoom / 256
        east = (256 * x + np.arange(256) + 0.5) * cell - world / 2
        packed = np.tile(np.rint((32768 + 0.2 * (east - 840_000)) * 256).astype(int), (256, 1))
        path = tmp_path / f"tiles/{zoom}/{x}/{y}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        with rasterio.open(path, "w", "PNG", 256, 256, 3, dtype="uint8") as file:
            file.write(np.stack([packed >> 16, packed >> 8 & 255, packed & 255]).astype("u1"))
    clino.slope_file(tmp_path / "tiles", tmp_path / "out.tif", rgb="terrarium", distance="map")
    with rasterio.open(tmp_path / "out.tif") as file:
        assert (file.shape, file.crs) == ((512, 512), "EPSG:3857")
        corner = (2134 / 4096 - 0.5) * world, (0.5 - 1448 / 4096) * world
        assert file.transform @ (0, 0) == pytest.approx(corner)
        slope = file.read(1, masked=True)
    assert slope.count() == 3 * 256**2
    assert_allclose(slope.compressed(), np.degrees(np.arctan(0.2)), atol=0.02)
    with pytest.raises(clino.InputError, match="wrong packing"):
        clino.stats(tmp_path / "tiles", rgb="mapbox")
