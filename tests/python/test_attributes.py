"""A DataArray's attributes give the answer that its file gives, or an error that asks."""

from pathlib import Path

import geopandas
import netCDF4
import numpy as np
import pyproj
import pytest
import rasterio.shutil
import shapely
import xarray
from numpy.testing import assert_allclose
from rasters import UTM, needs_driver, write

import clino

RAMP = np.tile(10.0 * np.arange(12), (8, 1))  # 45 degrees on cells of 10 m


def netcdf(path, stored, mapping="crs", **attributes):
    with netCDF4.Dataset(path, "w") as file:
        for name, start, step, size in (("y", 5e6, -10, 8), ("x", 5e5, 10, 12)):
            file.createDimension(name, size)
            axis = file.createVariable(name, "f8", name)
            axis[:] = start + step * np.arange(size)
            axis.setncatts({"standard_name": f"projection_{name}_coordinate", "units": "m"})
        for name, code in (("wgs", 4326), ("crs", 32632)):
            file.createVariable(name, "i4").setncatts(pyproj.CRS(code).to_cf())
        z = file.createVariable("z", stored.dtype, ("y", "x"))
        z[:] = stored
        z.setncatts({"grid_mapping": mapping, "units": "m"} | attributes)
    return path


def with_one(cells, value):
    cells[3, 4] = value
    return cells


FILES = {
    "a long grid_mapping": (RAMP, {"mapping": "wgs: lat lon crs: x y"}, 96),
    "_Unsigned": ((RAMP + 32700).astype("u2").view("i2"), {"_Unsigned": "true"}, 96),
    "a short's default fill": (with_one(RAMP.astype("i2"), -32767), {}, 95),
    "a packed valid_range": (
        with_one((RAMP * 10).astype("i2"), 2000),
        {"scale_factor": 0.1, "valid_range": np.array([0, 1500], "i2")},
        95,
    ),
    "an unpacked valid_range in whole numbers": (
        with_one((RAMP * 10).astype("i2"), 2000),
        {"scale_factor": 0.1, "valid_range": np.array([0.0, 150.0])},
        95,
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_has_one_answer_however_it_is_opened(name, tmp_path):
    needs_driver("netCDF")
    stored, attributes, count = FILES[name]
    path = netcdf(tmp_path / "dem.nc", stored, **attributes)
    opened = (xarray.open_dataset(path, mask_and_scale=how).z for how in (True, False))
    for dem in (path, *opened):
        found = clino.stats(dem)["statistics"]
        assert (found["count"], found["min"], found["max"]) == pytest.approx((count, 45, 45))


def test_a_scale_factor_that_outlives_arithmetic_is_asked_about(tmp_path):
    path = netcdf(tmp_path / "dem.nc", (RAMP * 10).astype("i2"), scale_factor=0.1)
    packed = xarray.open_dataset(path, mask_and_scale=False, decode_coords="all").z
    unpacked = (packed * packed.scale_factor).assign_attrs(packed.attrs)
    with pytest.raises(clino.InputError, match="z_factor"):
        clino.slope(unpacked)
    assert_allclose(clino.slope(unpacked, z_factor=1), 45, atol=1e-4)


def test_a_packed_valid_range_voids_nothing_after_where(tmp_path):
    limits = {"scale_factor": 0.1, "add_offset": 2000.0, "valid_range": np.array([0, 1500], "i2")}
    path = netcdf(tmp_path / "dem.nc", (RAMP * 10).astype("i2"), **limits)
    dem = xarray.open_dataset(path, decode_coords="all").z
    assert_allclose(clino.slope(dem.where(dem > 0)), 45, atol=1e-4)


def test_a_zarr_that_gdal_wrote_keeps_its_crs(tmp_path):
    write(tmp_path / "dem.tif", RAMP, UTM, "EPSG:3857")
    rasterio.shutil.copy(tmp_path / "dem.tif", tmp_path / "dem.zarr", driver="Zarr")
    found = clino.stats(xarray.open_zarr(tmp_path / "dem.zarr")["dem"])
    assert found["statistics"] == clino.stats(tmp_path / "dem.tif")["statistics"]
    assert found["distance"] == "ground"


def test_a_cell_size_in_degrees_is_refused():
    with pytest.raises(clino.Error, match="degrees"):
        clino.slope(RAMP, cell_size=(1 / 1200, 1 / 1200), crs="EPSG:4326")


@pytest.mark.parametrize(
    "names", [["2020-01-02", "2020/01/02"], ["10:30:00", "10:30"], [2**63 + 1, 2**63 + 2]]
)
def test_a_frames_zones_keep_their_names(names, tmp_path):
    boxes = [shapely.box(*UTM @ (left, 4), *UTM @ (left + 4, 0)) for left in (0, 4)]
    frame = geopandas.GeoDataFrame(index=names, geometry=boxes, crs=32632)
    report = clino.stats(write(tmp_path / "dem.tif", RAMP), zones=frame)
    assert [row["zone"] for row in report["rows"]] == names


def test_every_product_is_declared_for_type_checkers():
    declared = Path(clino.__file__).read_text().partition("if TYPE_CHECKING:")[2]
    for product, _, _ in clino._native.products():
        name = product.replace("-", "_")
        assert {name, f"{name}_file"} <= set(declared.split()) & set(clino.__all__)
