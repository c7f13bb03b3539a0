import dask
import dask.array
import numpy as np
import pytest
import rasterio
import rioxarray
import xarray
from numpy.testing import assert_allclose, assert_array_equal

import clino

CASES = [
    "web_mercator",
    "latlon_high",
    "feet_grid_metre_heights",
    "band_unit",
    "packed_int16",
    "rotated",
    "south_up",
    "polar_stereographic",
    "void_tagged",
    "int32_large",
]


def cells_of(path):
    with rasterio.open(path) as file:
        return file.read(masked=True).filled(np.nan)


@pytest.mark.filterwarnings("ignore:Transform that is non-rectilinear")
@pytest.mark.parametrize(
    "name", [*(f"tests/cases/{case}.tif" for case in CASES), "data/jacksboro.tif"]
)
@pytest.mark.parametrize("opening", [{}, {"masked": True}, {"chunks": {"x": 50, "y": 7}}])
def test_the_values_are_the_commands(name, opening, root, tmp_path, command):
    if "int32" in name and "masked" in opening:
        opening = {}  # rioxarray would narrow the heights
    dem = rioxarray.open_rasterio(root / name, **opening)
    for product in "slope", "aspect":
        command(product, root / name, tmp_path / f"{product}.tif")
        assert_array_equal(clino.derive(product, dem), cells_of(tmp_path / f"{product}.tif"))


def test_the_result_is_labelled_and_can_be_saved(root, tmp_path):
    dem = rioxarray.open_rasterio(root / "tests/cases/packed_int16.tif")
    result = clino.slope(dem, units="percent")
    assert result.dims == dem.dims
    assert result.coords.identical(dem.coords)
    assert (result.name, result.attrs["units"]) == ("slope", "percent")
    assert "scale_factor" in dem.attrs
    assert "scale_factor" not in result.attrs
    result.rio.to_raster(tmp_path / "slope.tif")
    with rasterio.open(tmp_path / "slope.tif") as file:
        assert (file.crs, file.transform, file.scales) == (dem.rio.crs, dem.rio.transform(), (1,))
        assert np.isnan(file.nodata)
        assert file.read(1)[5, 5] == pytest.approx(100 / 3**0.5, abs=0.5)


def test_a_cut_or_thinned_array_is_measured_by_its_coordinates(root):
    dem = rioxarray.open_rasterio(root / "data/jacksboro.tif").squeeze()
    assert_allclose(clino.slope(dem[100:200])[1:-1], clino.slope(dem)[101:199], atol=1e-4)
    plane = rioxarray.open_rasterio(root / "tests/cases/web_mercator.tif").squeeze()
    for changed in plane[::2, ::3], plane[::-1], plane.T:
        assert_allclose(clino.slope(changed)[1:-1, 1:-1], 30, atol=0.01)


def test_res_plain_coordinates_and_cell_size(terrain):
    expected = clino.slope(terrain, (2, 5))
    bare = xarray.DataArray(terrain, dims=("y", "x"))
    placed = bare.assign_coords(x=1000 + 2 * np.arange(211), y=9000 - 5 * np.arange(130))
    assert_array_equal(clino.slope(bare.assign_attrs(res=(2, 5))), expected)
    assert_array_equal(clino.slope(placed), expected)
    assert_array_equal(clino.slope(placed, 1.0), clino.slope(terrain))
    assert_array_equal(clino.slope(xarray.concat([placed, placed], "time"))[1], expected)
    with pytest.raises(ValueError, match="cell_size"):
        clino.slope(bare)
    with pytest.raises(ValueError, match="not evenly spaced"):
        clino.slope(placed.assign_coords(x=np.arange(211) ** 2))


def test_degrees_without_a_crs(terrain):
    dem = xarray.DataArray(
        terrain, {"y": 46 - np.arange(130) / 3600, "x": 7 + np.arange(211) / 3600}
    )
    for unnamed in dem, dem.assign_attrs(res=1 / 3600):
        with pytest.raises(clino.InputError, match="look like degrees"):
            clino.slope(unnamed)
    with pytest.warns(clino.ClinoWarning, match="WGS 84"):
        named = clino.slope(dem.rename(x="lon", y="lat"))
    assert_array_equal(named, clino.slope(dem, crs=4326))


def never(*_, **__):
    raise AssertionError("computed too soon")


@pytest.mark.parametrize(
    "chunks", [(130, 211), (1, 100), (64, 1), ((3, 0, 127), (209, 2)), (33, 47)]
)
@pytest.mark.parametrize(
    ("crs", "x", "y"),
    [
        (3857, 1e6 + 300.0 * np.arange(211), 8e6 - 300.0 * np.arange(130)),
        (4326, np.linspace(-180, 180, 211), 80.0 - np.arange(130)),  # wraps
    ],
)
def test_dask_stays_lazy_and_any_chunks_give_the_same_bits(terrain, chunks, crs, x, y):
    dem = xarray.DataArray(terrain, {"y": y, "x": x}).rio.write_crs(crs)
    lazy = dem.copy(data=dask.array.from_array(terrain, chunks))
    with dask.config.set(scheduler=never):
        result = clino.slope(lazy, edges="extrapolate")
    assert_array_equal(result, clino.slope(dem, edges="extrapolate"))


def test_a_bare_dask_array_and_its_mistakes(terrain):
    lazy = dask.array.from_array(terrain, 50)
    assert_array_equal(clino.tpi(lazy).compute(), clino.tpi(terrain))
    with pytest.raises(clino.UsageError):
        clino.slope(lazy, edges="wrap")
