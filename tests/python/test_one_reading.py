"""However a terrain is stored, and however it is opened, it has one slope and one aspect."""

import json
import os
import random
import subprocess
from pathlib import Path

import numpy as np
import pyproj
import pytest
import rasterio
import rioxarray
import xarray
from numpy.testing import assert_allclose, assert_array_equal
from rasters import needs_driver

import clino

UTM = pyproj.CRS("EPSG:32632")
X = 500_015 + 30.0 * np.arange(13)
Y = 5_100_010 - 20.0 * np.arange(9)
METRES = {"m": 1, "km": 1000, "ft": 0.3048, "cm": 0.01, "metres": 1}


def heights_at(x, y):
    """A saddle, on which Horn's differences are exact."""
    return 900 + 0.2 * (x - X[0]) + 0.1 * (y - Y[0]) + 4e-4 * (x - X[0]) * (y - Y[0])


def right_at(product, x, y):
    east, north = 0.2 + 4e-4 * (y - Y[0]), 0.1 + 4e-4 * (x - X[0])
    if product == "slope":
        return np.degrees(np.arctan(np.hypot(east, north)))
    return np.degrees(np.arctan2(-east, -north)) % 360


def stored(chance, folder):
    """Writes the terrain in some way. Returns its path, its name for GDAL, and its axes."""
    x, y = (axis[:: chance.choice([1, -1])] for axis in (X, Y))
    unit = chance.choice(list(METRES))
    values = heights_at(*np.meshgrid(x, y)) / METRES[unit]
    step = chance.choice([None, 1e-3 / METRES[unit]])
    kind = chance.choice(["tif", "NETCDF3_CLASSIC", "NETCDF4", "NETCDF4", "zarr"])
    if kind == "tif":
        dx, dy = x[1] - x[0], y[1] - y[0]
        transform = rasterio.Affine(dx, 0, x[0] - dx / 2, 0, dy, y[0] - dy / 2)
        shape = {"width": len(x), "height": len(y), "count": 1, "transform": transform}
        path = folder / "dem.tif"
        with rasterio.open(
            path, "w", crs=UTM, dtype="int32" if step else "float64", **shape
        ) as file:
            file.write(np.rint(values / step) if step else values, 1)
            file.units, file.scales = [unit], [step or 1]
        return path, str(path), ("x", "y", 1)

    names = chance.choice([("x", "y"), ("easting", "northing"), ("i", "j")])
    axis_unit = chance.choice(["m", "km"])
    axes = {}
    for name, letter, centres in zip(names, "xy", (x, y), strict=True):
        marks = [{"axis": letter.upper()}, {"standard_name": f"projection_{letter}_coordinate"}]
        mark = chance.choice(marks + [{}] * (name not in "ij"))
        axes[name] = (name, centres / METRES[axis_unit], {"units": axis_unit} | mark)
    down = chance.random() < 0.3
    attrs = {"units": unit, "grid_mapping": "crs"} | ({"positive": "down"} if down else {})
    z = xarray.DataArray(-values if down else values, axes, names[::-1], attrs=attrs)
    if step:
        z.encoding = {
            "dtype": "i4",
            "scale_factor": step,
            "add_offset": 7.0,
            "_FillValue": -(2**31),
        }
    mapping = UTM.to_cf()
    if chance.random() < 0.5:
        del mapping["crs_wkt"]
        mapping["false_easting"] /= chance.choice([1, METRES[axis_unit]])
    data = xarray.Dataset({"z": z.T if chance.random() < 0.4 else z, "crs": ((), 0, mapping)})
    if kind == "zarr":
        path = folder / "dem.zarr"
        data.to_zarr(
            path,
            zarr_format=2,
            encoding={n: {**data[n].encoding, "compressors": None} for n in data.variables},
        )
        return path, f'ZARR:"{path}":/z', (*names, METRES[axis_unit])
    needs_driver("netCDF")
    path = folder / "dem.nc"
    data.to_netcdf(path, format=kind)
    return path, str(path), (*names, METRES[axis_unit])


def has_its_own_gdal():
    return Path(clino.__file__).parent.with_name("clino.libs").exists()


def assert_file_is_right(product, path):
    with rasterio.open(path) as file:
        rows, columns = np.mgrid[1 : file.height - 1, 1 : file.width - 1]
        x, y = file.xy(rows.ravel(), columns.ravel())
        x, y = pyproj.Transformer.from_crs(file.crs, UTM, always_xy=True).transform(x, y)
        assert_allclose([x.min(), x.max(), y.min(), y.max()], [X[1], X[-2], Y[-2], Y[1]], atol=0.01)
        assert_allclose(file.read(1)[1:-1, 1:-1].ravel(), right_at(product, x, y), atol=0.01)


@pytest.mark.filterwarnings("error::clino.ClinoWarning", "ignore:The specified chunks")
@pytest.mark.parametrize("seed", range(int(os.environ.get("CLINO_SEEDS", "24"))))
def test_a_file_a_vrt_and_an_array_agree_with_analysis(seed, tmp_path):
    chance = random.Random(seed)
    path, name, (x, y, metres) = stored(chance, tmp_path)
    vrt = tmp_path / "dem.vrt"
    subprocess.run(["gdal_translate", "-q", name, vrt], check=True, capture_output=True)
    chunks = chance.choice([None, 5])
    if path.suffix == ".tif":
        array = rioxarray.open_rasterio(path, chunks=chunks, mask_and_scale=seed % 2 == 0)[0]
    else:
        decoding = chance.choice([{}, {"decode_coords": "all"}, {"mask_and_scale": False}])
        if path.suffix == ".zarr":  # its arrays do not say where they came from
            decoding["decode_coords"] = "all"
        array = xarray.open_dataset(path, chunks=chunks, **decoding).z
    for product in ("slope", "aspect"):
        for source in (name, vrt):
            try:
                clino.derive_file(product, source, tmp_path / "o.tif", overwrite=True)
            except clino.InputError as error:
                # The wheel's GDAL is not the one that made the VRT, and may read axes otherwise.
                if source == vrt and "GDAL misplaces" in str(error) and has_its_own_gdal():
                    continue
                raise
            assert_file_is_right(product, tmp_path / "o.tif")
        found = clino.derive(product, array).transpose(y, x)[1:-1, 1:-1]
        centres = np.meshgrid(found[x] * metres, found[y] * metres)
        assert_allclose(found, right_at(product, *centres), atol=0.01)


@pytest.mark.filterwarnings("ignore:The specified chunks")
@pytest.mark.parametrize("rows", [9, 13])
@pytest.mark.parametrize("marked", ["xy", ""])
def test_a_zarr_store_with_x_first_is_placed_by_its_axes(rows, marked, tmp_path):
    """Some GDALs turn such an array, and on a square one its size does not tell."""
    y = Y[0] - 20.0 * np.arange(rows)
    axes = {}
    for name, centres in (("x", X), ("y", y)):
        mark = {"standard_name": f"projection_{name}_coordinate"} if name in marked else {}
        axes[name] = (name, centres / 1000, {"units": "km"} | mark)
    z = xarray.DataArray(heights_at(*np.meshgrid(X, y)).T, axes, attrs={"grid_mapping": "crs"})
    data = xarray.Dataset({"z": z, "crs": ((), 0, UTM.to_cf())})
    plain = {name: {"compressors": None} for name in data.variables}
    data.to_zarr(tmp_path / "dem.zarr", zarr_format=2, encoding=plain)
    clino.derive_file("aspect", f'ZARR:"{tmp_path}/dem.zarr":/z', tmp_path / "o.tif")
    with rasterio.open(tmp_path / "o.tif") as file:
        assert_allclose(file.xy(2, 3), (X[3], y[2]), atol=0.01)
        assert_allclose(file.read(1)[2, 3], right_at("aspect", X[3], y[2]), atol=0.01)


def ramp(x, y, **attrs):
    """Rises by 5 at each column."""
    coords = {"y": y, "x": x}
    return xarray.DataArray(np.tile(5.0 * np.arange(len(x)), (len(y), 1)), coords, attrs=attrs)


def inner(result):
    return result.to_numpy()[1:-1, 1:-1]


# Web Mercator's units are half a metre at 60 degrees north.
MERCATOR = 20.0 * np.arange(6), 8_399_738 - 20.0 * np.arange(5)


def test_a_grid_mapping_that_xarray_left_behind_is_found_or_asked_for(tmp_path):
    needs_driver("netCDF")
    mapping = ((), 0, pyproj.CRS(3857).to_cf())
    data = xarray.Dataset({"z": ramp(*MERCATOR, grid_mapping="crs"), "crs": mapping})
    data.to_netcdf(tmp_path / "dem.nc")
    assert_allclose(
        inner(clino.slope(xarray.open_dataset(tmp_path / "dem.nc").z)), 26.55, atol=0.06
    )
    with pytest.raises(clino.InputError, match="decode_coords"):
        clino.slope(data.z)


@pytest.mark.parametrize("crs", [3857, np.int64(3857), "EPSG:3857", pyproj.CRS(3857)])
def test_a_crs_may_be_a_number(crs):
    assert_allclose(inner(clino.slope(ramp(*MERCATOR, crs=crs))), 26.55, atol=0.06)
    assert_allclose(inner(clino.slope(ramp(*MERCATOR), crs=crs)), 26.55, atol=0.06)


@pytest.mark.parametrize("attrs", [{"valid_range": [0, 100]}, {"valid_max": 100}])
def test_values_outside_the_valid_range_are_voids(attrs):
    dem = ramp(X, Y, **attrs)
    dem[4, 6] = 32000
    assert_array_equal(clino.slope(dem), clino.slope(dem.where(dem < 32000)))
    assert np.isnan(clino.slope(dem)[4, 6])


def test_a_thinned_rotated_grid_has_its_new_cells(root):
    dem = rioxarray.open_rasterio(root / "tests/cases/rotated.tif")[0]
    assert_allclose(inner(clino.slope(dem[::2, ::3])), 30, atol=0.01)
    assert_allclose(inner(clino.aspect(dem[::-2, ::3])), clino.aspect(dem)[3, 3], atol=0.01)


def test_cell_size_is_what_the_flag_is(root, command):
    path = root / "tests/cases/band_unit.tif"
    said = json.loads(command("stats", path, "--cell-size", 7, "--json").stdout)
    with pytest.warns(clino.ClinoWarning, match="cell_size wins"):
        found = clino.slope(rioxarray.open_rasterio(path), 7)
    assert float(found.max()) == pytest.approx(said["statistics"]["max"])


def write_vrt_over_bare_netcdf(folder, unit, *flags):
    """Only the VRT has a CRS."""
    needs_driver("netCDF")
    axes = {
        name: (name, centres / METRES[unit], {"units": unit, "axis": name.upper()})
        for name, centres in (("x", X), ("y", Y))
    }
    heights = xarray.DataArray(heights_at(*np.meshgrid(X, Y)), axes, ("y", "x"), "z")
    heights.to_netcdf(folder / "dem.nc")
    translate = ["gdal_translate", "-q", "-a_srs", "EPSG:32632", *flags, "dem.nc", "dem.vrt"]
    subprocess.run(translate, cwd=folder, check=True)


@pytest.mark.parametrize("unit", ["m", "km", "ft"])
def test_a_vrt_that_assigns_a_crs_keeps_the_axes_unit(unit, tmp_path):
    write_vrt_over_bare_netcdf(tmp_path, unit)
    clino.slope_file(tmp_path / "dem.vrt", tmp_path / "o.tif", z_unit="m")
    assert_file_is_right("slope", tmp_path / "o.tif")


@pytest.mark.parametrize(
    ("unit", "corners", "believed"),
    [
        ("km", (141.0, 5100.02, 141.39, 5099.84), False),  # x moved, and still in km
        ("km", (140_000, 5_100_020, 140_390, 5_099_840), False),
        ("m", (5_099_840, 500_390, 5_100_100, 500_120), False),  # y taken for x
        ("m", (600_000, 5_100_020, 600_390, 5_099_840), True),  # moved on purpose
        ("km", (0, 18, 39, 0), True),
    ],
)
def test_a_vrt_with_another_gdals_misreading_is_refused(unit, corners, believed, tmp_path):
    write_vrt_over_bare_netcdf(tmp_path, unit, "-a_ullr", *map(str, corners))
    if believed:
        assert (
            clino.stats(tmp_path / "dem.vrt", distance="map")["statistics"]["count"]
            == X.size * Y.size
        )
    else:
        with pytest.raises(clino.InputError, match="GDAL misplaces"):
            clino.stats(tmp_path / "dem.vrt")
