"""clino.open. The expected cells are those of a file job on the whole DEM, or of a plane."""

import math
import os
import random
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import geopandas
import numpy as np
import pytest
import rasterio
import shapely
from numpy.testing import assert_allclose, assert_array_equal
from rasterio.transform import Affine
from rasterio.vrt import WarpedVRT
from rasters import UTM, cells_of, rough, write
from servers import WebServer, etag_of

import clino

TILED = {"tiled": True, "blockxsize": 64, "blockysize": 64, "compress": "deflate"}


@pytest.fixture
def dem(tmp_path):
    heights = rough(300, 420)
    heights[np.random.default_rng(3).random(heights.shape) < 0.01] = np.nan
    return write(tmp_path / "dem.tif", heights, **TILED)


def whole_job(dem, product="slope", **options):
    path = dem.parent / "whole.tif"
    clino.derive_file(product, dem, path, overwrite=True, **options)
    with rasterio.open(path) as file:
        return file.read(1, masked=True).astype(np.float32).filled(np.nan)


def windows(width, height, count, seed=0):
    chance = random.Random(seed)
    yield from [(0, 0, 1, 1), (width - 1, height - 1, 1, 1), (0, 0, width, height)]
    for _ in range(count):
        column, row = chance.randrange(width), chance.randrange(height)
        yield column, row, chance.randint(1, width - column), chance.randint(1, height - row)


def part(cells, window):
    column, row, width, height = window
    return cells[row : row + height, column : column + width]


@pytest.mark.parametrize(
    "place, crs",
    [
        (UTM, "EPSG:32632"),
        (Affine(0.01, 0, 5, 0, -0.01, 70), "EPSG:4326"),
        (Affine(500, 0, 1e6, 0, -500, 9e6), "EPSG:3857"),
        (Affine(500, 0, 5e5, 0, -500, 9e5), "EPSG:3413"),
        (Affine(360 / 420, 0, -180, 0, -0.5, 75), "EPSG:4326"),
    ],
)
@pytest.mark.parametrize(
    "product, options",
    [
        ("slope", {"units": "percent"}),
        ("aspect", {"edges": "reflect"}),
        ("slope", {"over": "21x9"}),
        ("tpi", {"where": "slope>0.01"}),
        ("slope", {"classes": [0.01, 1, 20]}),
    ],
)
def test_any_window_has_the_whole_jobs_bits(dem, place, crs, product, options):
    write(dem, cells_of(dem), place, crs, **TILED)
    expected = whole_job(dem, product, **options)
    terrain = clino.open(dem, **options)
    assert (terrain.width, terrain.height, terrain.transform) == (420, 300, place.to_gdal())
    assert rasterio.CRS.from_wkt(terrain.crs) == rasterio.CRS.from_string(crs)
    for window in windows(420, 300, 8):
        assert_array_equal(terrain.read(product, window=window), part(expected, window))


@pytest.mark.parametrize("memory", [None, "1M"])
def test_threads_share_one_terrain(tmp_path, memory):
    dem = write(tmp_path / "dem.tif", rough(900, 1100), **TILED)
    expected = {product: whole_job(dem, product) for product in ("slope", "aspect", "tri")}
    terrain = clino.open(dem, memory=memory)

    def read(seed):
        for k, window in enumerate(windows(1100, 900, 20, seed)):
            product = list(expected)[(k + seed) % 3]
            assert_array_equal(terrain.read(product, window), part(expected[product], window))

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(read, range(6)))


def test_several_products_and_the_callers_memory(dem):
    terrain = clino.open(dem)
    window = rasterio.windows.Window(7, 9, 50, 40)
    stack = np.zeros((2, 40, 50), np.float32)
    found = terrain.read(["slope", "elevation"], window, out=stack)
    assert list(found) == ["slope", "elevation"]
    assert_array_equal(stack[0], whole_job(dem)[9:49, 7:57])
    assert_array_equal(stack[1], cells_of(dem)[9:49, 7:57])
    for view in (lambda a: a[3:43, 5:55], lambda a: a[:50, :40].T, lambda a: a[79::-2, :50]):
        canvas = np.full((100, 100), -1, np.float32)
        out = view(canvas)
        assert terrain.read("slope", window, out=out) is out
        assert_array_equal(out, stack[0])
        assert (canvas == -1).sum() == canvas.size - out.size


def test_a_box_takes_the_cells_that_it_overlaps(dem):
    terrain = clino.open(dem)
    box = (500105, 5099500, 500300, 5099801)
    assert terrain.window_of(box) == (10, 19, 20, 31)
    assert_array_equal(terrain.read("slope", bbox=box), whole_job(dem)[19:50, 10:30])
    inner = clino.open(dem, bbox=box)
    assert (inner.width, inner.height, inner.transform[0]) == (20, 31, 500100)
    assert_array_equal(inner.read(), whole_job(dem)[19:50, 10:30])
    in_degrees = rasterio.warp.transform_bounds("EPSG:32632", "EPSG:4326", *box)
    assert_allclose(terrain.window_of(in_degrees, 4326), (10, 19, 20, 31), atol=2)


@pytest.mark.parametrize(
    "asked, words",
    [
        ({"window": (-1, 0, 5, 5)}, "not within"),
        ({"window": (0, 296, 5, 5)}, "not within"),
        ({"window": (0, 0, 0, 5)}, "not within"),
        ({"window": (1, 1, 2**61, 2**61)}, "not within"),
        ({"window": (0, 0, 5)}, "whole numbers"),
        ({"window": (0.5, 0, 5, 5)}, "whole numbers"),
        ({"window": (0, 0, 5, 5), "bbox": (0, 0, 1, 1)}, "not both"),
        ({"window": (0, 0, 5, 4), "out": np.empty((5, 4), np.float32)}, r"shape \(4, 5\)"),
        ({"window": (0, 0, 5, 5), "out": np.empty((5, 5))}, "not float64"),
        ({"window": (0, 0, 5, 5), "out": np.broadcast_to(np.float32(0), (5, 5))}, "read-only"),
        ({"product": "slop"}, "slop"),
        ({"product": []}, "product"),
    ],
)
def test_a_wrong_request_is_named(dem, asked, words):
    terrain = clino.open(dem)
    with pytest.raises(clino.UsageError, match=words):
        terrain.read(**asked)
    assert terrain.read(window=(0, 0, 2, 2)).shape == (2, 2)


def test_a_closed_terrain_and_options_for_outputs_are_refused(dem):
    with clino.open(dem) as terrain:
        pass
    with pytest.raises(clino.UsageError, match="closed"):
        terrain.read()
    with pytest.raises(TypeError, match="format"):
        clino.open(dem, format="COG")


def test_tiles_have_no_seams(dem, tmp_path):
    (tmp_path / "tiles").mkdir()
    for left in (0, 210):
        place = UTM * Affine.translation(left, 0)
        write(tmp_path / f"tiles/{left}.tif", cells_of(dem)[:, left : left + 210], place)
    terrain, expected = clino.open(tmp_path / "tiles"), whole_job(dem)
    for window in windows(420, 300, 10):
        assert_array_equal(terrain.read("slope", window), part(expected, window))


def test_open_datasets(dem):
    expected = whole_job(dem)
    with rasterio.open(dem) as file:
        assert_array_equal(clino.open(file).read(), expected)
        with WarpedVRT(file, crs="EPSG:32633") as warped:
            assert clino.open(warped).transform == warped.transform.to_gdal()
    with rasterio.MemoryFile(dem.read_bytes()) as memory, memory.open() as file:
        terrain = clino.open(file)
    assert_array_equal(terrain.read(), expected)
    with rasterio.open(dem, "r+") as file:
        file.build_overviews([2])
    with rasterio.open(dem, overview_level=0) as file:
        assert_array_equal(clino.open(file).read("elevation"), file.read(1))


def test_a_file_that_changes_never_gives_a_mix_of_versions(dem):
    terrain = clino.open(dem)
    terrain.read("slope", (0, 0, 10, 10))
    write(dem.with_name("new.tif"), rough(300, 420) * 2, **TILED)
    dem.write_bytes(dem.with_name("new.tif").read_bytes())
    os.utime(dem, (1e9, 1e9))
    with pytest.raises(clino.InputError) as raised:
        terrain.read()
    assert raised.value.code == "input_changed"


def test_a_url_is_fetched_by_blocks_and_outlives_a_failure(tmp_path):
    tiles = {"tiled": True, "blockxsize": 256, "blockysize": 256}
    dem = write(tmp_path / "dem.tif", rough(4096, 4096), **tiles)
    expected = whole_job(dem)
    with WebServer(tmp_path) as server:
        terrain = clino.open(f"{server.url}/dem.tif", config={"GDAL_HTTP_RETRY_DELAY": 0.002})
        window = (2100, 2100, 100, 100)
        assert_array_equal(terrain.read("slope", window), part(expected, window))
        zone = shapely.box(521100, 5078100, 521400, 5078500)
        assert terrain.stats(zones=zone)["zones"][0]["count"] == 1200
        assert server.sent() < dem.stat().st_size / 16
        asked = len(server.asked)
        terrain.read("aspect", window)
        assert len(server.asked) == asked

        window = (100, 3900, 100, 100)
        server.fault = lambda _: 503
        with pytest.raises(clino.InputError, match="503"):
            terrain.read("slope", window)
        server.fault = lambda _: None
        assert_array_equal(terrain.read("slope", window), part(expected, window))


def test_the_cache_keeps_to_its_memory(tmp_path):
    dem = write(
        tmp_path / "dem.tif", np.ones((6144, 6144), np.float32), tiled=True, compress="zstd"
    )
    program = f"""
import clino, re
peak = lambda: int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
terrain = clino.open({str(dem)!r}, memory="16M")
terrain.read("slope", (0, 0, 256, 256))
before = peak()
for k in range(24 * 24):
    terrain.read("slope", (k % 24 * 256, k // 24 * 256, 256, 256))
print(peak() - before)"""
    grown_kb = int(subprocess.check_output([sys.executable, "-c", program]))
    assert grown_kb < 32_000  # the DEM is 150 MB


def test_shapes_in_memory_on_a_plane(tmp_path):
    east = np.tile(np.arange(200, dtype=np.float32), (200, 1))
    plane = 10 * east * np.float32(math.tan(math.radians(20)))
    terrain = clino.open(write(tmp_path / "plane.tif", plane))
    lots = [shapely.box(500100, 5099000, 500200 + more, 5099100) for more in (0, 55)]
    frame = geopandas.GeoDataFrame(geometry=lots, crs=32632, index=["a", "b"])
    as_dicts = [lot.__geo_interface__ for lot in lots]
    for zones in (lots, as_dicts, frame, frame.geometry.to_crs(4326), np.array(lots), iter(lots)):
        with warnings.catch_warnings(action="error"):
            report = terrain.stats(zones=zones, classes=[15])
        assert [zone["mean"] for zone in report["zones"]] == pytest.approx([20, 20], abs=1e-3)
        areas = [zone["classes"][1]["area_m2"] for zone in report["zones"]]
        assert areas == pytest.approx([10000, 15500], rel=1e-3)
    assert [row["zone"] for row in terrain.stats(zones=frame)["rows"]] == ["a", "b"]
    assert terrain.stats()["statistics"]["count"] == 200 * 200
    with pytest.raises(clino.UsageError, match="__geo_interface__"):
        terrain.stats(zones=[3])

    clipped = clino.open(tmp_path / "plane.tif", clip=lots[0])
    assert_allclose(clipped.read(), np.full((10, 10), 20), atol=1e-3)
    cells = clino.slope(plane, transform=UTM, crs=32632, clip=frame.iloc[:1].to_crs(4326))
    assert np.isfinite(cells).sum() == np.isfinite(cells[90:100, 10:20]).sum() == 100


def test_classes_are_of_the_slope_whatever_is_read_first(dem):
    terrain = clino.open(dem, classes=[15, 30])
    found = terrain.read(["elevation", "slope"])
    assert_array_equal(found["slope"], whole_job(dem, classes=[15, 30]))
    assert_array_equal(found["elevation"], cells_of(dem))
    assert_array_equal(terrain.read("aspect"), whole_job(dem, "aspect"))


def test_a_geojson_dict_may_be_in_degrees_or_in_the_dems_crs(dem):
    lot = geopandas.GeoSeries([shapely.box(500100, 5099000, 500200, 5099100)], crs=32632)
    for shape in (lot[0], lot.to_crs(4326)[0]):
        (zone,) = clino.open(dem).stats(zones=shape.__geo_interface__)["zones"]
        assert zone["mean"] == pytest.approx(np.nanmean(whole_job(dem)[90:100, 10:20]), abs=1e-3)
    near_zero = write(dem, np.ones((9, 9)), Affine(1, 0, 0, 0, -1, 9))
    (zone,) = clino.stats(near_zero, zones=shapely.box(1, 1, 3, 4).__geo_interface__)["zones"]
    assert zone["count"] == 6


def test_a_url_that_changes_has_that_code(tmp_path):
    dem = write(tmp_path / "dem.tif", rough(1024, 1024), tiled=True)
    with WebServer(tmp_path) as server:
        server.validators = etag_of
        terrain = clino.open(f"{server.url}/dem.tif")
        write(dem, rough(1024, 1024) + 1, tiled=True)
        with pytest.raises(clino.InputError) as raised:
            terrain.read("slope", (900, 900, 9, 9))
    assert raised.value.code == "input_changed"
