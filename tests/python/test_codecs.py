"""Every codec that clino encodes itself, read back by rasterio and sized against GDAL's."""

import numpy as np
import pytest
import rasterio
from commands import succeed
from numpy.testing import assert_allclose, assert_array_equal
from rasters import cells_of, rough, write

KINDS = {
    "slope": ["slope"],
    "rounded": ["slope", "--precision=0.01"],
    "hillshade": ["hillshade"],
    "classes": ["slope", "--classes=10,20,30"],
    "voids": ["slope", "--where=slope>20"],
    "packed": ["slope", "--type=Int16", "--scale=0.01"],
}
CODECS = ["DEFLATE", "LZW", "ZSTD", "LZMA", "PACKBITS", "LERC", "LERC_DEFLATE", "LERC_ZSTD"]


@pytest.mark.parametrize("codec", CODECS)
@pytest.mark.parametrize("form", ["GTiff", "COG"])
def test_each_kind_of_cell_reads_back(tmp_path, codec, form):
    if (codec, form) == ("PACKBITS", "COG"):
        pytest.skip("a COG cannot have it")
    dem = write(tmp_path / "dem.tif", rough(530, 700))
    for name, (product, *flags) in KINDS.items():
        plain, packed = tmp_path / f"{name}.tif", tmp_path / f"{name}_packed.tif"
        succeed(product, dem, plain, *flags)
        succeed(product, dem, packed, *flags, "--format", form, "--co", f"COMPRESS={codec}")
        with rasterio.open(packed) as file:
            assert file.tags(ns="IMAGE_STRUCTURE")["COMPRESSION"] == codec
            assert_array_equal(file.read(1), cells_of(plain))
        if form == "COG":
            with rasterio.open(packed, overview_level=0) as file:
                assert file.read(1).shape == (265, 350)


@pytest.mark.parametrize("flags", [["--nodata=9999"], ["--nodata=0"], ["--type=UInt16"]])
def test_lerc_keeps_voids_whatever_marks_them(tmp_path, flags):
    dem = write(tmp_path / "dem.tif", rough(300, 400))
    flags = ["--where=slope=2..30", "--co=COMPRESS=LERC", "--co=MAX_Z_ERROR=3.3", *flags]
    succeed("slope", dem, tmp_path / "exact.tif", "--where=slope=2..30")
    succeed("slope", dem, tmp_path / "lossy.tif", *flags)
    with rasterio.open(tmp_path / "lossy.tif") as file:
        assert_array_equal(file.read_masks(1) == 0, cells_of(tmp_path / "exact.tif") == -9999)


def test_lerc_keeps_classes_exactly(tmp_path):
    dem = write(tmp_path / "dem.tif", rough(300, 400))
    succeed("landforms", dem, tmp_path / "a.tif")
    succeed("landforms", dem, tmp_path / "b.tif", "--co=COMPRESS=LERC", "--co=MAX_Z_ERROR=1")
    assert_array_equal(cells_of(tmp_path / "a.tif"), cells_of(tmp_path / "b.tif"))


def test_lerc_keeps_to_its_error_and_keeps_voids(tmp_path):
    dem = write(tmp_path / "dem.tif", rough(300, 400))
    flags = ["--where=slope>20", "--co=COMPRESS=LERC"]
    succeed("slope", dem, tmp_path / "exact.tif", *flags)
    succeed("slope", dem, tmp_path / "lossy.tif", *flags, "--co=MAX_Z_ERROR=0.01")
    exact, lossy = cells_of(tmp_path / "exact.tif"), cells_of(tmp_path / "lossy.tif")
    assert_allclose(lossy, exact, rtol=0, atol=0.0111)  # a float's step near -9999 is 0.001
    assert_array_equal(lossy == -9999, exact == -9999)
    assert (tmp_path / "lossy.tif").stat().st_size < (tmp_path / "exact.tif").stat().st_size


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("codec", ["DEFLATE", "LZW"])
@pytest.mark.parametrize("with_predictor", [False, True])
def test_files_are_nearly_as_small_as_gdals(root, tmp_path, kind, codec, with_predictor):
    product, *flags = KINDS[kind]
    is_float = kind in ("slope", "rounded", "voids")
    predictor = 1 if not with_predictor else 3 if is_float else 2
    flags += [f"--co=COMPRESS={codec}", f"--co=PREDICTOR={predictor}"]
    succeed(product, root / "data/jacksboro.tif", tmp_path / "ours.tif", *flags)
    with rasterio.open(tmp_path / "ours.tif") as ours:
        with rasterio.open(tmp_path / "gdal.tif", "w", **ours.profile, predictor=predictor) as file:
            file.write(ours.read())
        with rasterio.open(tmp_path / "gdal.tif") as theirs:
            sizes = [
                sum(one.block_size(1, *at) for at, _ in one.block_windows())
                for one in (ours, theirs)
            ]
    assert sizes[0] < 1.1 * sizes[1]


@pytest.mark.parametrize("kind", KINDS)
def test_an_ascii_grid_has_every_cell_exactly(tmp_path, kind):
    product, *flags = KINDS[kind]
    heights = rough(700, 900)
    heights[:2, :2] = 0  # so that the first value is a whole number
    dem = write(tmp_path / "dem.tif", heights)
    for name in ("out.tif", "out.asc"):
        succeed(product, dem, tmp_path / name, *flags)
    with rasterio.open(tmp_path / "out.asc") as text, rasterio.open(tmp_path / "out.tif") as file:
        assert (text.transform, text.nodata, text.crs) == (file.transform, file.nodata, file.crs)
        assert_array_equal(text.read(1), file.read(1))
    succeed("compare", tmp_path / "out.asc", tmp_path / "out.tif")
    rows = np.loadtxt(tmp_path / "out.asc", np.float32, skiprows=6)
    assert_array_equal(rows, cells_of(tmp_path / "out.tif"))
