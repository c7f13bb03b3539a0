"""Fills and impossible ground, in files, tiles and arrays; and real ground that looks like them."""

import warnings

import dask.array
import numpy as np
import pytest
import rasterio
import rioxarray
from numpy.testing import assert_allclose, assert_array_equal
from rasterio.transform import Affine
from rasterio.warp import Resampling, reproject
from rasters import UTM, cells_of, rough, write

import clino

HILLS = np.rint(1200 + rough(90, 700) / 4)


X = np.arange(700)


def with_voids(fill, dtype):
    heights = HILLS.astype(dtype)
    heights[30:80, 250:520] = heights[7, 9] = heights[:, -1] = fill
    return heights


@pytest.mark.parametrize(
    ("fill", "dtype"),
    [
        (-9999, "i2"),
        (-32768, "i2"),
        (-32767, "i2"),
        (32767, "i2"),
        (65535, "u2"),
        (-2147483648, "i4"),
        (-999, "f4"),
        (9999, "f4"),
        (-9999.9, "f4"),
        (-99999, "f8"),
        (9.999e20, "f4"),
    ],
)
def test_a_usual_fill_is_a_void_through_every_way_in(fill, dtype, tmp_path):
    heights = with_voids(fill, dtype)
    right = clino.slope(with_voids(np.nan, "f8" if dtype[1] > "2" and dtype != "f4" else "f4"), 10)
    (tmp_path / "tiles").mkdir()
    for left in range(0, 700, 100):
        place = UTM @ Affine.translation(left, 0)
        write(tmp_path / f"tiles/{left}.tif", heights[:, left : left + 100], place)
    one = write(tmp_path / "dem.tif", heights, tiled=True, blockxsize=16, blockysize=16)

    for dem in (one, tmp_path / "tiles"):
        with pytest.warns(clino.ClinoWarning, match="taken for voids") as heard:
            clino.slope_file(dem, tmp_path / "out.tif", nodata=np.nan, overwrite=True)
        assert len(heard) == 1
        assert_allclose(cells_of(tmp_path / "out.tif"), right, atol=1e-5)
    with pytest.warns(clino.ClinoWarning, match="taken for voids"):
        assert_allclose(clino.slope(heights, 10), right, atol=1e-5)
    with warnings.catch_warnings(action="ignore"):
        lazy = dask.array.from_array(heights, chunks=(25, 60))
        assert_allclose(clino.slope(lazy, 10).compute(), right, atol=1e-5)
    assert clino.stats(one, src_nodata="none")["statistics"]["count"] == heights.size


def ramp(start, step):
    return start + step * np.tile(np.arange(300.0), (40, 1))


def coast():
    return np.maximum(0, np.rint(HILLS - HILLS.mean()))


REAL_GROUND = {
    "a trench through -9999": ramp(-10200, 1).astype("i2"),
    "a shelf through -999": ramp(-1100, 1).astype("i2"),
    "centimetres through 32767": ramp(32700, 1).astype("i4"),
    "a lake at 999": np.maximum(ramp(900, 1), 999).astype("f4"),
    "a coast": coast(),
    "a coast with a cliff": np.where(X > 600, coast() + 400, coast()),
    "a cliff along the diagonal": np.where(np.tri(90, 700, 40), 0, coast() + 1 + 40 * (X < 300)),
    "a coast with cliffs alone": np.where(X < 200, 0, HILLS - HILLS.min() + 60),
    "a polder": np.rint(HILLS - HILLS.mean()) / 100,
    "all sea": np.zeros((40, 40), "i2"),
    "noise": np.random.default_rng(3).uniform(0, 1000, (200, 200)).astype("f4"),
    "noise of every short": np.random.default_rng(3).integers(-(2**15), 2**15, (400, 400), "i2"),
    "an absurd ramp": ramp(0, 1e6),
    "a block on a table": np.pad(np.full((5, 5), 500.0), 9),
    "Olympus Mons": HILLS + 20000,
}


@pytest.mark.parametrize("name", REAL_GROUND)
def test_real_ground_and_test_patterns_keep_every_cell(name, tmp_path):
    heights = REAL_GROUND[name]
    with warnings.catch_warnings(action="error"):
        clino.slope_file(write(tmp_path / "dem.tif", heights), tmp_path / "out.tif")
        assert_array_equal(clino.slope(heights, 10), cells_of(tmp_path / "out.tif"))
    assert (cells_of(tmp_path / "out.tif") >= 0).all()


def blended(fill, resampling):
    result = np.empty((120, 900), "f4")
    grids = {"src_transform": UTM, "dst_transform": UTM @ Affine.scale(0.73)}
    crs = {"src_crs": "EPSG:32632", "dst_crs": "EPSG:32632"}
    reproject(with_voids(fill, "f4"), result, resampling=resampling, **grids, **crs)
    return result


def turned(heights):
    """As reprojection leaves a tile that has no nodata value."""
    result = np.zeros((330, 730), "f4")
    place = UTM @ Affine.translation(-12, -15) @ Affine.rotation(0.9)
    grids = {"src_transform": UTM, "src_crs": "EPSG:32632", "dst_crs": "EPSG:32632"}
    reproject(np.vstack([heights, heights[::-1], heights]), result, dst_transform=place, **grids)
    return result


IMPOSSIBLE = {
    "a collar round low ground": (np.pad(HILLS - HILLS.min() + 15, 20), "src.nodata 0"),
    "a collar round a coast": (turned(np.where(X > 300, HILLS / 20, coast())), "straight wall"),
    "zeros blended bilinearly": (blended(0, Resampling.bilinear), "resampl"),
    "a fill of -999 blended": (blended(-999, Resampling.average), "blended"),
    "patches of -1": (with_voids(-1, "f4"), "src.nodata -1 "),
    "patches of -99": (with_voids(-99, "i2"), "src.nodata -99 "),
    "a collar below": (np.pad(HILLS, 20), "src.nodata 0"),
    "a collar above": (np.pad(HILLS - 5000, 20), "src.nodata 0"),
    "a collar one cell wide": (np.pad(HILLS, ((0, 1), (0, 0))), "src.nodata 0"),
    "a fill blended bilinearly": (blended(-9999, Resampling.bilinear), "blended"),
    "a fill blended by cubics": (blended(-32768, Resampling.cubic), "blended"),
    "a fill converted to metres": (with_voids(-9999 * 0.3048, "f4"), "src.nodata"),
    "floats taken for integers": (HILLS.astype("f4").view("i4"), "any planet"),
}


@pytest.mark.parametrize("name", IMPOSSIBLE)
def test_impossible_ground_stops_the_job_unless_it_is_trusted(name, tmp_path):
    heights, cause = IMPOSSIBLE[name]
    dem = write(tmp_path / "dem.tif", heights)
    with warnings.catch_warnings(action="ignore"):
        with pytest.raises(clino.InputError, match=cause):
            clino.slope_file(dem, tmp_path / "out.tif")
        with pytest.raises(clino.InputError, match=cause):
            clino.slope(heights, 10, crs="EPSG:32632")
    assert not (tmp_path / "out.tif").exists()
    assert clino.stats(dem, trust_heights=True)["statistics"]["count"] == heights.size


def test_a_tile_of_cliffs_runs_if_another_has_a_beach(tmp_path):
    write(tmp_path / "north.tif", np.where(X < 200, 0, HILLS))
    write(tmp_path / "south.tif", coast(), UTM @ Affine.translation(0, 90))
    assert clino.stats(tmp_path)["statistics"]["count"] == 2 * HILLS.size


def test_a_fill_is_found_in_what_xarray_has_unpacked(tmp_path):
    with rasterio.open(write(tmp_path / "dem.tif", with_voids(-9999, "i2")), "r+") as file:
        file.scales, file.offsets = [0.1], [700]
    unpacked = rioxarray.open_rasterio(tmp_path / "dem.tif", mask_and_scale=True)
    with pytest.warns(clino.ClinoWarning, match="taken for voids"):
        found, right = clino.stats(unpacked), clino.stats(tmp_path / "dem.tif")
    assert found["statistics"] == right["statistics"]


def labelled(path, unit):
    with rasterio.open(write(path, ramp(100, 10)), "r+") as file:
        file.units = [unit]
    return path


@pytest.mark.parametrize("unit", ["m/10", "feet x 100", "tenths of a metre", "K", "m s-1", "ells"])
def test_a_unit_that_cannot_be_read_stops_the_job(unit, tmp_path):
    with pytest.raises(clino.InputError, match="give z_unit"):
        clino.stats(labelled(tmp_path / "dem.tif", unit))


@pytest.mark.parametrize("unit", ["unspecified", "Unknown", "n/a", "1", "elevation"])
def test_words_that_state_no_unit_leave_it_assumed(unit, tmp_path):
    report = clino.stats(labelled(tmp_path / "dem.tif", unit))
    assert (report["statistics"]["mean"], report["height_unit_assumed"]) == (45, True)
