"""Stacks of bands, northness and eastness, and what a preview shows."""

import numpy as np
import pytest
import rasterio
import shapely
import xarray
from commands import all_files, run
from numpy.testing import assert_allclose, assert_array_equal
from rasterio.transform import Affine
from rasters import rough, write

import clino

# Each band, with the product and options of its own job, and its unit.
BANDS = {
    "slope@60m": ("slope", {"over": "60m"}, "degrees"),
    "elevation": (None, {}, "m"),
    "slope": ("slope", {}, "degrees"),
    "curvature:plan@60m": ("curvature", {"kind": "plan", "over": "60m"}, None),
    "aspect": ("aspect", {}, "degrees"),
    "curvature:profile@60m": ("curvature", {"kind": "profile", "over": "60m"}, None),
    "northness@9x5": ("northness", {"over": "9x5"}, "1"),
    "eastness": ("eastness", {}, "1"),
    "slope:percent": ("slope", {"units": "percent"}, "percent"),
    "hillshade": ("hillshade", {}, None),
    "sky-view@200m": ("sky-view", {"radius": "200m"}, "1"),
    "openness:negative@200m": ("openness", {"kind": "negative", "radius": "200m"}, "degrees"),
    "landforms": ("landforms", {}, None),
    "tpi@60m": ("tpi", {"over": "60m"}, "m"),
}


def bands_of(path):
    with rasterio.open(path) as file:
        return file.read(masked=True).astype(np.float32).filled(np.nan)


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    """A DEM, and each band as its own job gives it."""
    folder = tmp_path_factory.mktemp("scene")
    heights = rough(530, 600) / 4
    heights[100:104, 300:320] = np.nan
    dem = write(folder / "dem.tif", heights)
    wanted = []
    for product, options, _ in BANDS.values():
        if product:
            clino.derive_file(product, dem, folder / "own.tif", overwrite=True, **options)
        wanted.append(bands_of(folder / "own.tif")[0] if product else heights)
    return dem, np.array(wanted)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"co": {"COMPRESS": "DEFLATE", "PREDICTOR": 3}, "check": True},
        {"co": {"INTERLEAVE": "PIXEL"}},
        {"format": "COG"},
    ],
)
def test_each_band_has_its_own_jobs_bits_name_and_unit(scene, tmp_path, options):
    dem, wanted = scene
    report = clino.stack_file(dem, tmp_path / "s.tif", list(BANDS), **options)
    assert_array_equal(bands_of(tmp_path / "s.tif"), wanted)
    with rasterio.open(tmp_path / "s.tif") as file:
        assert list(file.descriptions) == [one["name"] for one in report["bands"]] == list(BANDS)
        for k, (_, _, unit) in enumerate(BANDS.values()):
            assert unit in (None, file.units[k])
            assert float(file.tags(k + 1)["STATISTICS_MAXIMUM"]) == np.nanmax(wanted[k])
        assert file.tags(1)["CLINO_OVER"] == "7x7"


def test_each_band_of_a_cog_is_reduced_in_its_own_way(scene, tmp_path):
    names = ["slope", "aspect", "landforms"]
    clino.stack_file(scene[0], tmp_path / "s.tif", names, format="COG")
    with rasterio.open(tmp_path / "s.tif") as file:
        assert file.tags(ns="IMAGE_STRUCTURE")["LAYOUT"] == "COG"
    for band, name in enumerate(names, 1):
        clino.derive_file(name, scene[0], tmp_path / f"{name}.tif", format="COG")
        with (
            rasterio.open(tmp_path / "s.tif", overview_level=0) as stack,
            rasterio.open(tmp_path / f"{name}.tif", overview_level=0) as own,
        ):
            assert_array_equal(
                *(f.read(k, masked=True).filled(0) for f, k in [(stack, band), (own, 1)])
            )


@pytest.mark.parametrize("name", ["s.nc", "s.zarr"])
def test_xarray_finds_a_variable_for_each_band(scene, tmp_path, name):
    dem, wanted = scene
    clino.stack_file(dem, tmp_path / name, ",".join(BANDS))
    with xarray.open_dataset(tmp_path / name) as opened:
        stack = opened.sortby(opened["slope"].dims[0], ascending=False)
        found = {one.long_name: one for one in stack.data_vars.values() if one.ndim == 2}
        assert found.keys() == BANDS.keys()
        assert_array_equal([found[band] for band in BANDS], wanted)
        assert stack["slope_60m"].units == "degrees"
    clino.stack_file(dem, tmp_path / f"one_{name}", "slope@60m")
    with xarray.open_dataset(tmp_path / f"one_{name}") as stack:
        assert stack["slope_60m"].long_name == "slope@60m"


@pytest.mark.parametrize("name", ["s.nc", "s.zarr"])
def test_a_stack_replaces_only_the_variables_that_it_writes_again(scene, tmp_path, name):
    dem, _ = scene
    clino.stack_file(dem, tmp_path / name, "slope@60m,aspect")
    clino.stack_file(dem, tmp_path / name, "aspect,tri,slope@60m", overwrite=True)
    with pytest.raises(clino.OutputError, match="other layers.*tri"):
        clino.stack_file(dem, tmp_path / name, "slope@60m,aspect", overwrite=True)
    with xarray.open_dataset(tmp_path / name) as stack:
        assert {"aspect", "tri", "slope_60m"} <= set(stack.data_vars)


def test_tiles_an_area_and_a_condition_work_as_for_one_product(scene, tmp_path):
    dem, wanted = scene
    heights = bands_of(dem)[0]
    tiles = [
        write(
            tmp_path / f"{x}.tif",
            heights[:, x : x + 300],
            Affine(10, 0, 5e5 + 10 * x, 0, -10, 51e5),
        )
        for x in (0, 300)
    ]
    options = {"bbox": (502500, 5098000, 503500, 5099500), "where": "slope<15"}
    clino.stack_file(tiles, tmp_path / "s.tif", list(BANDS), **options)
    part = wanted[:, 50:200, 250:350]
    assert 0.1 < (part[2] < 15).mean() < 0.9
    assert_array_equal(bands_of(tmp_path / "s.tif"), np.where(part[2] < 15, part, np.nan))


@pytest.mark.parametrize(
    ("bands", "where", "tested"),
    [
        ("elevation,slope@60m", "slope<5", "slope@60m"),
        ("slope,slope@60m", "Slope@60m<5", "slope@60m"),
        ("slope@60m,slope:percent", "slope:percent<25", "slope:percent"),
        ("aspect,tpi@60m", "slope<15", "slope"),
    ],
)
def test_a_condition_tests_the_band_that_it_names(scene, tmp_path, bands, where, tested):
    dem, wanted = scene[0], dict(zip(BANDS, scene[1], strict=True))
    clino.stack_file(dem, tmp_path / "s.tif", bands, where=where)
    kept = wanted[tested] < float(where.split("<")[1])
    assert 0 < kept.mean() < 1
    expected = [np.where(kept, wanted[band], np.nan) for band in bands.split(",")]
    assert_array_equal(bands_of(tmp_path / "s.tif"), expected)


@pytest.mark.parametrize("bands", ["elevation", "elevation,slope"])
def test_a_south_up_dem_goes_into_netcdf(tmp_path, bands):
    heights = rough(30, 20)
    dem = write(tmp_path / "dem.tif", heights, Affine(10, 0, 5e5, 0, 10, 51e5))
    clino.stack_file(dem, tmp_path / "s.nc", bands)
    with xarray.open_dataset(tmp_path / "s.nc") as stack:
        assert_array_equal(stack["elevation"].sel(y=51e5 + 5 + 10 * np.arange(30)), heights)


def test_a_depth_of_9999_metres_is_not_a_void(tmp_path):
    heights = np.broadcast_to(np.arange(-10010, -9990, dtype=np.float32), (20, 20)).copy()
    clino.stack_file(
        write(tmp_path / "d.tif", heights), tmp_path / "s.tif", "elevation", trust_heights=True
    )
    assert_array_equal(bands_of(tmp_path / "s.tif")[0], heights)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("s.tif", "needs --bands"),
        ("s.tif --bands slope,slop", '"slop"'),
        ("s.tif --bands slope,Slope", "named twice"),
        ("s.tif --bands slope,", "In the band"),
        ("s.tif --bands slope@30", "a distance with its unit"),
        ("s.tif --bands tri@30m", "3x3 cells alone"),
        ("s.tif --bands aspect:plan", "has no kinds"),
        ("s.tif --bands curvature:negative", "no effect"),
        ("s.tif --bands elevation@30m", "takes no distance"),
        ("s.tif --bands shadow", "shadow@2km"),
        ("s.tif --bands sun-hours@1km", "needs --date"),
        ("s.tif --bands slope --over 30m", "give each band its own"),
        ("s.tif --bands slope --azimuth 30", "no effect"),
        ("s.tif --bands slope --classes 30", "no effect on a stack"),
        ("s.tif --bands slope@30m,slope@90m --where slope<5", "slope@30m, slope@90m"),
        ("s.tif --bands slope --where slope@30m<5", "must name one of the stack's bands"),
        ("s.tif --bands slope --where tpi@30m<5", "needs tpi@30m among"),
        ("s.tif --bands slope --where shadow>0", "as in shadow@2km"),
        ("s.asc --bands slope", "A stack is a GeoTIFF"),
        ("out/ --bands slope", "one file"),
        ("dem.tif --bands slope --overwrite", "dem.tif"),
    ],
)
def test_a_mistake_gets_a_clear_error_and_changes_nothing(tmp_path, words, message):
    write(tmp_path / "dem.tif", rough(20, 20))
    before = all_files(tmp_path)
    outcome = run("stack", "dem.tif", *words.split(), cwd=tmp_path)
    assert outcome.status != 0 and message in outcome.err, outcome.err
    assert all_files(tmp_path) == before


@pytest.mark.parametrize("over", [None, (5, 5)])
@pytest.mark.parametrize(("east", "north"), [(0, 0), (0, -1), (0.3, 0.4), (-20, 0)])
def test_northness_and_eastness_are_parts_of_the_unit_normal(east, north, over):
    south, column = np.mgrid[:9, :11]
    heights = east * column - north * south + 0.0
    found = clino.derive(["eastness", "northness"], heights, over=over, cell_size=1)
    length = np.sqrt(1 + east**2 + north**2)
    assert_allclose(found["eastness"], -east / length, atol=1e-6)
    assert_allclose(found["northness"], -north / length, atol=1e-6)


def test_northness_has_aspects_north_on_a_polar_grid(tmp_path):
    dem = write(tmp_path / "d.tif", rough(40, 40), Affine(10, 0, 1e6, 0, -10, 1e6), "EPSG:3413")
    clino.stack_file(dem, tmp_path / "s.tif", "slope,aspect,northness,eastness")
    slope, aspect, north, east = bands_of(tmp_path / "s.tif")
    steepness = np.sin(np.radians(slope))
    assert_allclose(north, steepness * np.cos(np.radians(aspect)), atol=1e-4)
    assert_allclose(east, steepness * np.sin(np.radians(aspect)), atol=1e-4)


@pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
class TestPreview:
    @staticmethod
    def picture(tmp_path, product="slope", **options):
        dem = write(tmp_path / "d.tif", rough(100, 100))
        path = tmp_path / "p.png"
        clino.derive_file(product, dem, tmp_path / "o.tif", preview=path, overwrite=True, **options)
        with rasterio.open(path) as file:
            return file.read()[:, :1600].astype(int)

    def test_the_hillshade_is_whole_and_sharp_under_any_condition_and_window(self, tmp_path):
        bare = self.picture(tmp_path, where="slope>89")
        assert (bare[3] == 255).all() and bare[0].std() > 10
        assert_array_equal(self.picture(tmp_path, where="slope>89", over="15x15"), bare)

    def test_zones_are_drawn_where_they_lie(self, tmp_path):
        zones = [
            shapely.box(500100, 5099500, 500400, 5099800),
            shapely.LineString([(500600, 5099100), (500900, 5099100)]),
        ]
        changed = (self.picture(tmp_path) != self.picture(tmp_path, zones=zones)).any(0)
        assert changed[[320, 800, 1440], [400, 400, 1200]].all()
        assert not changed[340:780, 180:620].any() and not changed[:300].any()
