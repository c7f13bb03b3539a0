"""--polygons and --classes compass, against rasterio's and Shapely's geometry."""

import geopandas
import numpy as np
import pytest
import rasterio.features
import shapely
from commands import all_files, run, succeed
from numpy.testing import assert_allclose, assert_array_equal
from rasterio.transform import Affine
from rasters import UTM, cells_of, write

import clino

BREAKS = [20, 35]


def noisy(rows=300, columns=620, seed=3):
    """Its classes touch at many corners, and one patch runs right across it."""
    random = np.random.default_rng(seed)
    heights = random.normal(500, np.linspace(3, 14, rows)[:, None], (rows, columns))
    heights[random.random(heights.shape) < 0.003] = np.nan
    return heights.astype(np.float32)


def patches_in(classes, place):
    found = rasterio.features.shapes(classes, classes > 0, transform=place)
    return [shapely.geometry.shape(shape) for shape, _ in found]


def burnt(polygons, shape, place):
    return rasterio.features.rasterize(
        zip(polygons.geometry, polygons["class"], strict=True),
        shape,
        transform=place,
        merge_alg=rasterio.enums.MergeAlg.add,
    )


@pytest.mark.parametrize(
    ("place", "crs"),
    [
        (UTM, "EPSG:32632"),
        (UTM * Affine.rotation(30) * Affine.scale(1, -1), "EPSG:32632"),
        (Affine(2e-4, 0, 7, 0, -1e-4, 60), "EPSG:4326"),
        (Affine(20, 0, 1e6, 0, -20, 8e6), "EPSG:3857"),
    ],
)
def test_each_patch_is_one_valid_polygon_and_the_areas_add_up(tmp_path, place, crs):
    dem = write(tmp_path / "dem.tif", noisy(), place, crs)
    out, path = tmp_path / "classes.tif", tmp_path / "steep.gpkg"
    report = clino.slope_file(dem, out, classes=BREAKS, polygons=path)
    classes = cells_of(out)
    classes[classes == 1] = 0
    polygons = geopandas.read_file(path)
    assert polygons.crs == crs and polygons.is_valid.all() and not report["warnings"]
    assert all(shape.exterior.is_ccw for shape in polygons.geometry)
    assert len(polygons) == len(patches_in(classes, place)) == report["polygons"]["written"]
    assert_array_equal(burnt(polygons, classes.shape, place), classes)
    areas = polygons.groupby("class").area_m2.sum()
    assert_allclose(areas, [one["area_m2"] for one in report["classes"][1:]], rtol=1e-6)
    assert set(zip(polygons["from"], polygons["to"].fillna(99), strict=True)) == {
        (20, 35),
        (35, 99),
    }
    if crs == "EPSG:32632":
        assert_allclose(polygons.area_m2, polygons.area, rtol=1e-6)


@pytest.mark.parametrize("least", ["500m2", "0.05ha"])
def test_a_small_patch_stays_if_it_touches_enough_steep_ground(tmp_path, least):
    dem = write(tmp_path / "dem.tif", noisy(120, 150))
    out, path = tmp_path / "classes.tif", tmp_path / "steep.shp"
    report = clino.slope_file(dem, out, classes=BREAKS, polygons=path, min_area=least)
    classes = cells_of(out)
    groups = patches_in((classes > 1).astype(np.uint8), UTM)
    assert any(one.area == 500 for one in groups) and any(one.area < 500 for one in groups)
    kept = rasterio.features.rasterize(
        [one for one in groups if one.area >= 500], classes.shape, transform=UTM
    )
    assert_array_equal(burnt(geopandas.read_file(path), classes.shape, UTM), classes * kept)
    assert report["polygons"]["dropped_area_m2"] == 100 * ((classes > 1) & (kept == 0)).sum()
    assert clino.stats(dem, classes=BREAKS, clip=path)["area_m2"] == 100 * kept.sum()


def test_tiles_that_overlap_or_are_resumed_leave_no_seam(tmp_path):
    heights = noisy(200, 300)
    write(tmp_path / "dem.tif", heights)
    (tmp_path / "tiles").mkdir()
    for x, y in np.ndindex(2, 2):
        part = heights[90 * y : 90 * y + 110, 140 * x : 140 * x + 160]
        write(tmp_path / f"tiles/{x}{y}.tif", part, UTM * Affine.translation(140 * x, 90 * y))
    common = ("--classes", "20,35", "--min-area", "300m2", "--polygons", "p.geojson")
    succeed("stats", "dem.tif", *common, "--threads", "1", cwd=tmp_path)
    wanted = (tmp_path / "p.geojson").read_bytes()
    for words in (
        "stats tiles --overwrite",
        "slope tiles out/ --resume",
        "slope tiles out/ --resume",
    ):
        succeed(*words.split(), *common, "--threads", "3", cwd=tmp_path)
        assert (tmp_path / "p.geojson").read_bytes() == wanted, words


def test_an_area_a_condition_and_zones_are_heeded(tmp_path):
    dem = write(tmp_path / "dem.tif", noisy(100, 100))
    options = {"classes": BREAKS, "bbox": (500200, 5099200, 500900, 5099700), "where": "aspect<180"}
    clino.slope_file(dem, tmp_path / "classes.tif", **options)
    zones = shapely.box(500300, 5099300, 500400, 5099400)
    clino.open(dem, bbox=options.pop("bbox")).stats(
        **options, zones=zones, polygons=tmp_path / "p.fgb"
    )
    classes = cells_of(tmp_path / "classes.tif")
    found = burnt(
        geopandas.read_file(tmp_path / "p.fgb"), classes.shape, UTM * Affine.translation(20, 30)
    )
    assert_array_equal(found, classes * (classes > 1))


def test_gentle_ground_gives_an_empty_layer(tmp_path):
    dem = write(tmp_path / "dem.tif", np.ones((9, 9), np.float32))
    assert clino.stats(dem, classes=[5], polygons=tmp_path / "p.gpkg")["polygons"]["written"] == 0
    assert list(geopandas.read_file(tmp_path / "p.gpkg"))[:4] == ["class", "from", "to", "area_m2"]


def test_the_compass_has_eight_classes_with_north_as_one(tmp_path):
    south, east = np.mgrid[:201, :201] - 100.25
    dem = write(tmp_path / "cone.tif", 900 - 3 * np.hypot(east, south))
    clino.aspect_file(dem, tmp_path / "aspect.tif")
    wanted = ((cells_of(tmp_path / "aspect.tif").astype(float) + 22.5) % 360 // 45 + 1).astype(int)
    zones = shapely.box(500000, 5097990, 502010, 5100000)
    options = {"classes": "compass", "zones": zones, "polygons": tmp_path / "p.gpkg"}
    report = clino.aspect_file(dem, tmp_path / "classes.tif", **options)
    assert_array_equal(cells_of(tmp_path / "classes.tif"), wanted)
    assert_array_equal(clino.aspect(cells_of(dem), cell_size=10, classes="compass"), wanted)
    for classes in (report["classes"], report["zones"][0]["classes"]):
        assert [one["cells"] for one in classes] == list(np.bincount(wanted.ravel())[1:])
        assert (classes[0]["name"], classes[0]["from"], classes[0]["to"]) == ("north", 337.5, 22.5)
        assert sum(one["percent"] for one in classes) == pytest.approx(100)
    polygons = geopandas.read_file(tmp_path / "p.gpkg")
    assert_array_equal(burnt(polygons, wanted.shape, UTM), wanted)
    assert set(polygons[polygons["class"] == 3].name) == {"east"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--polygons p.gpkg", "needs --classes"),
        ("--classes 5 --min-area 5m2", "needs --polygons"),
        ("--classes 5 --polygons p.gpkg --min-area 500", "an area with its unit"),
        ("--classes 5 --polygons p.csv", "holds shapes"),
        ("--classes 5 --polygons p.gpkg --report p.gpkg", "two outputs"),
        ("--classes 5 --polygons old.gpkg", "--overwrite"),
        ("--classes 5 --polygons old.gpkg --zones old.gpkg --overwrite", "would destroy"),
        ("--classes compass", "is for aspect"),
    ],
)
def test_a_mistake_gets_a_clear_error_and_changes_nothing(tmp_path, words, message):
    write(tmp_path / "dem.tif", noisy(20, 20))
    box = shapely.box(500000, 5099900, 500100, 5100000)
    geopandas.GeoSeries([box], crs=32632).to_file(tmp_path / "old.gpkg")
    before = all_files(tmp_path)
    outcome = run("slope", "dem.tif", "out.tif", *words.split(), cwd=tmp_path)
    assert outcome.status != 0 and message in outcome.err, outcome.err
    assert all_files(tmp_path) == before


def test_a_polygon_in_longitudes_carries_on_past_180_degrees(tmp_path):
    heights = np.tile(np.arange(80, dtype=np.float32) * 50, (20, 1))
    dem = write(
        tmp_path / "d.tif", heights, Affine(100, 0, 815_000, 0, -100, 8_118_000), "EPSG:32760"
    )
    clino.stats(dem, classes=[2], polygons=tmp_path / "p.geojsonl")
    (polygon,) = geopandas.read_file(tmp_path / "p.geojsonl").geometry
    west, _, east, _ = polygon.bounds
    assert polygon.is_valid and 179.9 < west < 180 < east < 180.1


@pytest.mark.parametrize("words", ["stats dem.tif --polygons out.shp", "slope dem.tif out.asc"])
def test_a_report_does_not_claim_the_prj_of_its_namesake(tmp_path, words):
    write(tmp_path / "dem.tif", noisy(20, 20))
    job = [*words.split(), "--classes=5", "--overwrite"]
    for _ in range(2):
        assert run(*job, "--report=out.csv", cwd=tmp_path).status == 0
    for header in "x,y,z", "line,length_m,wkt", "line,station_m,wkt":
        (tmp_path / "out.csv").write_text(f"{header}\n1,2,3\n")
        assert "out.csv may need" in run(*job, cwd=tmp_path).err


@pytest.mark.parametrize("name", ["STEEP.SHP", "Steep.Shp"])
def test_a_shapefiles_extension_may_be_in_upper_case(tmp_path, name):
    dem = write(tmp_path / "dem.tif", noisy(20, 20))
    for _ in range(2):
        report = clino.stats(dem, classes=[5], polygons=tmp_path / name, overwrite=True)
    assert [path.name for path in tmp_path.iterdir() if path.suffix.lower() == ".shp"] == [name]
    if name.isupper():  # where case matters, GDAL opens only .shp and .SHP
        areas = geopandas.read_file(tmp_path / name).area
        assert areas.sum() == pytest.approx(report["classes"][1]["area_m2"])
