"""The grade along lines, on planes, cones and helices, whose answers are known exactly."""

import csv
import math
import re

import geopandas
import numpy as np
import pyproj
import pytest
import rasterio
import shapely
from commands import all_files, run, succeed
from numpy.testing import assert_allclose
from rasterio.transform import Affine
from rasters import rough, write
from servers import WebServer

import clino

WEST, NORTH, UTM = 500_000, 5_100_000, "EPSG:32632"
METRE = Affine(1, 0, WEST, 0, -1, NORTH)


def ground(path, height, size=(400, 600), place=METRE, **options):
    """`height` takes the metres east and south of the corner."""
    rows, columns = np.mgrid[: size[0], : size[1]] + 0.5
    x, y = place * (columns, rows)
    return write(path, height(x - WEST, NORTH - y), place, **options)


def line(*points):
    return shapely.LineString([(WEST + east, NORTH - south) for east, south in points])


def circle(radius):
    angles = np.linspace(-3, 3, 3001)
    return line(*zip(300 + radius * np.cos(angles), 200 + radius * np.sin(angles), strict=True))


def saved(path, shapes, crs=UTM, **fields):
    geopandas.GeoDataFrame(fields, geometry=shapes, crs=UTM).to_crs(crs).to_file(path)
    return path


@pytest.fixture
def plane(tmp_path):
    """It rises by 30% to the east and 10% to the south."""
    return ground(tmp_path / "dem.tif", lambda east, south: 900 + 0.3 * east + 0.1 * south)


@pytest.mark.parametrize("crs", [UTM, "EPSG:4326", "EPSG:3035"])
@pytest.mark.parametrize("place", [METRE, METRE * Affine.rotation(4) * Affine.scale(2, 1.5)])
def test_any_line_on_a_plane_has_the_planes_grade_and_cross_slope(tmp_path, crs, place):
    dem = ground(tmp_path / "d.tif", lambda east, south: 0.3 * east + 0.1 * south, place=place)
    ends = np.random.default_rng(5).uniform(90, 380, (20, 2, 2))
    lines = saved(tmp_path / "lines.gpkg", [line(*one) for one in ends], crs)
    report = clino.grade(dem, lines, units="percent", step="7m", sustained="5m")
    for (start, end), found in zip(ends, report["lines"], strict=True):
        length = math.dist(start, end)
        east, south = (end - start) / length
        along, across = 30 * east + 10 * south, abs(30 * south - 10 * east)
        assert found["length_m"] == pytest.approx(length, abs=1e-2)
        assert found["climb_m"] - found["descent_m"] == pytest.approx(
            along * length / 100, abs=0.01
        )
        assert min(found["climb_m"], found["descent_m"]) < 1e-3
        for key in ("mean_grade", "max_grade", "max_sustained_grade"):
            assert found[key] == pytest.approx(abs(along), abs=2e-3)
        assert found["max_cross_slope"] == pytest.approx(across, abs=2e-3)
    assert not report["warnings"]


def test_a_level_trail_round_a_cone_has_no_grade(tmp_path):
    dem = ground(tmp_path / "d.tif", lambda east, south: -0.33 * np.hypot(east - 300, south - 200))
    level, radial = clino.grade(dem, [circle(150), line((310, 200), (480, 200))])["lines"]
    slope = math.degrees(math.atan(0.33))
    assert level["max_grade"] < 0.02
    assert level["max_cross_slope"] == pytest.approx(slope, abs=0.01)
    assert radial["descent_m"] == pytest.approx(0.33 * 170, abs=0.01)
    assert radial["mean_grade"] == pytest.approx(slope, abs=0.01)
    assert radial["max_cross_slope"] < 1e-3


def test_a_helix_climbs_steadily(tmp_path):
    dem = ground(tmp_path / "d.tif", lambda east, south: 12 * np.arctan2(south - 200, east - 300))
    (found,) = clino.grade(dem, circle(150), units="percent", step="10m", classes=[5, 10])["lines"]
    assert found["length_m"] == pytest.approx(900, abs=0.001)
    assert (found["climb_m"], found["descent_m"]) == pytest.approx((72, 0), abs=0.001)
    assert found["max_grade"] == pytest.approx(8, abs=0.002)
    assert found["max_cross_slope"] < 0.01
    assert [one["length_m"] for one in found["classes"]] == pytest.approx([0, 900, 0], abs=0.001)


@pytest.mark.parametrize(("over", "grade"), [("10m", 20), ("45m", 600 / 45), ("100m", 6)])
def test_a_sustained_grade_is_from_end_to_end_of_the_steepest_stretch(tmp_path, over, grade):
    dem = ground(tmp_path / "d.tif", lambda east, _south: 0.2 * np.clip(east - 200.5, 0, 30))
    lines = [line((100.5, 9), (400.5, 9)), line((1, 1), (9, 1))]
    long, short = clino.grade(dem, lines, units="percent", step="10m", sustained=over)["lines"]
    assert long["max_sustained_grade"] == pytest.approx(grade, abs=1e-4)
    assert (long["max_grade"], long["mean_grade"]) == pytest.approx((20, 2), abs=1e-4)
    assert short["max_sustained_grade"] is None
    (coarse,) = clino.grade(dem, lines[0], units="percent", step="150m", sustained=over)["lines"]
    assert coarse["max_sustained_grade"] == pytest.approx(grade, abs=1e-4)


def test_voids_and_the_edge_are_counted_and_never_bridged(tmp_path):
    def with_a_crack(east, _south):
        return np.where(abs(east - 305) < 1, np.nan, 0.1 * east + 50 * (east > 305))

    dem = ground(tmp_path / "d.tif", with_a_crack)
    shapes = [line((100, 50), (700, 50)), line((-9e4, 0), (-8e4, 0)), None]
    lines = saved(tmp_path / "lines.gpkg", shapes, name=["road", "far", "none"])
    with pytest.warns(clino.ClinoWarning) as heard:
        road, far, none = clino.grade(dem, lines, units="percent", step="10m")["lines"]
    assert (road["measured_m"], road["void_m"], road["off_dem_m"]) == pytest.approx((490, 10, 100))
    assert (road["climb_m"], road["max_grade"]) == pytest.approx((49, 10))
    gaps = [(round(one["from_m"]), round(one["to_m"]), one["reason"]) for one in road["gaps"]]
    assert gaps == [(200, 210, "void"), (500, 600, "off_dem")]
    assert (far["off_dem_m"], far["climb_m"]) == (pytest.approx(1e4), None)
    assert none["length_m"] == 0
    said = " ".join(str(one.message) for one in heard)
    assert "10 m cross voids" in said and "are in: road." in said and "are in: road, far." in said


@pytest.mark.parametrize("west", [7, 179.99])
def test_lengths_on_a_lat_lon_dem_are_geodesic(tmp_path, west):
    place = Affine(1e-4, 0, west, 0, -1e-4, 60.02)
    heights = np.broadcast_to(np.arange(200) * 0.5, (200, 200)).copy()
    dem = write(tmp_path / "d.tif", heights, place, "EPSG:4326")
    longitudes = [(west + east + 180) % 360 - 180 for east in (0.002, 0.018)]
    shape = {"type": "LineString", "coordinates": [(x, 60.01) for x in longitudes]}
    lines = geopandas.GeoSeries([shapely.geometry.shape(shape)], crs=4326)
    (found,) = clino.grade(dem, lines, units="percent")["lines"]
    length = pyproj.Geod(ellps="WGS84").line_length(longitudes, [60.01, 60.01])
    assert found["length_m"] == pytest.approx(length, rel=1e-6)
    assert found["max_grade"] == pytest.approx(100 * 80 / length, rel=1e-5)
    assert found["max_cross_slope"] < 1e-4


def test_feet_are_converted_both_ways(tmp_path):
    dem = ground(tmp_path / "d.tif", lambda east, _south: 0.1 * east, crs="EPSG:2927")
    options = {"units": "percent", "length_unit": "ft", "z_unit": "us-ft"}
    (row,) = clino.grade(dem, line((10, 10), (510, 10)), distance="map", **options)["rows"]
    assert (row["length_ft"], row["climb_ft"], row["max_grade"]) == pytest.approx(
        (500, 50, 10), rel=1e-5
    )


def test_a_gpx_track_gets_its_files(plane, tmp_path):
    to_degrees = pyproj.Transformer.from_crs(UTM, 4326, always_xy=True).transform
    parts = "".join(
        "<trkseg>"
        + "".join(
            '<trkpt lon="{:.10f}" lat="{:.10f}"><ele>0</ele></trkpt>'.format(*to_degrees(*point))
            for point in line(*points).coords
        )
        + "</trkseg>"
        for points in ([(10, 10), (10, 10), (110, 10)], [(300, 300), (300, 250)])
    )
    gpx = tmp_path / "walk.gpx"
    gpx.write_text(
        '<?xml version="1.0"?><gpx version="1.1" creator="t"><wpt lat="46" lon="9"/>'
        f"<trk><name>=Höhenweg</name>{parts}</trk></gpx>"
    )
    common = ("grade", plane, "--lines", gpx, "--step", "10m", "--units", "percent")
    files = ("--report", "g.gpkg", "--segments", "s.gpkg", "--preview", "p.png")
    assert "=Höhenweg" in succeed(*common, *files, "--classes", "20", cwd=tmp_path).out
    (row,) = geopandas.read_file(tmp_path / "g.gpkg").itertuples()
    assert (row.line, row.geometry.geom_type) == ("=Höhenweg", "MultiLineString")
    assert (row.climb_m, row.descent_m, row.length_m_0_20, row.length_m_20_up) == pytest.approx(
        (30, 5, 50, 100), abs=1e-3
    )
    segments = geopandas.read_file(tmp_path / "s.gpkg")
    assert_allclose(segments.station_m, np.arange(5, 150, 10), atol=1e-3)
    assert list(zip(segments.line_no, segments.part, strict=True)) == [(1, 1)] * 10 + [(1, 2)] * 5
    assert_allclose(segments.grade, [30] * 10 + [-10] * 5, atol=1e-3)
    assert_allclose(segments.cross_slope, [10] * 10 + [30] * 5, atol=1e-3)
    middles = segments.centroid
    heights = 900 + 0.3 * (middles.x - WEST) + 0.1 * (NORTH - middles.y)
    assert_allclose(segments.elevation, heights, atol=1e-3)
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")

    succeed(*common, "--report", "g.csv", "--segments", "s.csv", cwd=tmp_path)
    rows = list(csv.DictReader((tmp_path / "s.csv").open()))
    assert (len(rows), rows[0]["line"]) == (15, "'=Höhenweg")


@pytest.mark.parametrize("ending", ["shp", "geojson", "kml", "fgb", "xlsx"])
def test_other_formats_hold_both_tables(plane, tmp_path, ending):
    lines = saved(tmp_path / "lines.gpkg", [line((10, 10), (110, 10))])
    report, segments = tmp_path / f"g.{ending}", tmp_path / f"s.{ending}"
    clino.grade(plane, lines, step="50m", report=report, segments=segments, classes=[5, 10])
    assert (len(geopandas.read_file(report)), len(geopandas.read_file(segments))) == (1, 2)


def test_tiles_and_threads_change_nothing(tmp_path):
    heights = rough(600, 700)
    whole = write(tmp_path / "whole.tif", heights, METRE)
    (tmp_path / "tiles").mkdir()
    for x, y in np.ndindex(2, 2):
        part = heights[300 * y : 300 * y + 300, 350 * x : 350 * x + 350]
        write(tmp_path / f"tiles/{x}{y}.tif", part, METRE * Affine.translation(350 * x, 300 * y))
    lines = [line((0, 0), (700, 600)), line((350, 3), (350, 590)), circle(150)]
    wanted = clino.grade(whole, lines, threads=1, trust_heights=True)["lines"]
    assert wanted[0]["measured_m"] == pytest.approx(math.hypot(700, 600))
    assert clino.grade(tmp_path / "tiles", lines, threads=3, trust_heights=True)["lines"] == wanted


def test_only_the_blocks_under_a_line_are_fetched(tmp_path):
    heights = np.random.default_rng(1).random((3072, 3072), np.float32)
    dem = write(tmp_path / "d.tif", heights, METRE, tiled=True)
    with WebServer(tmp_path) as server:
        clino.grade(f"{server.url}/d.tif", line((10, 10), (3000, 3000)))
    assert sum(one.sent for one in server.asked) < dem.stat().st_size / 3


def test_a_report_joins_the_lines_own_database_but_never_replaces_them(plane, tmp_path):
    lines = saved(tmp_path / "roads.gpkg", [line((10, 10), (110, 10))])
    common = ("grade", plane, "--lines", lines, "--report", lines, "--overwrite")
    before = all_files(tmp_path)
    assert run(*common).failed_with("would destroy")
    assert all_files(tmp_path) == before
    for _ in range(2):
        succeed(*common, "--report-layer", "grades")
    assert list(geopandas.list_layers(lines).name) == ["roads", "grades"]


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("", 2, "needs --lines"),
        ("--lines lines.gpkg --step 10", 2, "a distance with its unit"),
        ("--lines lines.gpkg --step=-1m", 2, "above 0"),
        ("--lines lines.gpkg --step 1e-9m", 2, "longer step"),
        ("--lines lines.gpkg --over 9x9", 2, "no effect on grade"),
        ("--lines lines.gpkg --segments s.json", 2, "holds shapes"),
        ("--lines lines.gpkg --report a.csv --segments a.csv", 2, "two outputs"),
        ("--lines lines.gpkg --line-field road", 1, "has no field road"),
        ("--lines lines.gpkg --segments dem.tif --overwrite", 1, "dem.tif"),
        ("--lines lines.gpkg --report --overwrite", 2, "--report needs a value"),
        ("--lines cut.gpx", 1, "cut.gpx is damaged|Cannot open --lines cut.gpx"),  # GDAL 3.6; 3.13
        ("--lines areas.gpkg", 1, "has no lines"),
        ("--lines dem.tif", 1, "Cannot open --lines"),
    ],
)
def test_a_mistake_gets_a_clear_error_and_changes_nothing(plane, tmp_path, words, status, message):
    saved(tmp_path / "lines.gpkg", [line((10, 10), (110, 10))])
    saved(tmp_path / "areas.gpkg", [line((10, 10), (110, 10)).buffer(5)])
    (tmp_path / "cut.gpx").write_text(
        '<gpx version="1.1"><trk><trkseg>' + '<trkpt lat="4" lon="9"/>' * 900 + "<tr"
    )
    before = all_files(tmp_path)
    outcome = run("grade", plane, *words.split(), cwd=tmp_path)
    assert outcome.status == status and re.search(message, outcome.err), outcome.err
    assert all_files(tmp_path) == before


def test_other_jobs_refuse_lines(plane):
    assert "it is for clino grade" in run("stats", plane, "--lines", "a.gpx").err
    with rasterio.open(plane) as file, pytest.raises(TypeError, match="step"):
        clino.slope(file.read(1), step="1m")


def across_180(split=False):
    """4 km due east along 17 degrees south, with 180 degrees at two fifths of it."""
    west, east = [(179.985, -17), (180, -17)], [(-180, -17), (-179.9775, -17)]
    shape = (
        shapely.MultiLineString([west, east]) if split else shapely.LineString([west[0], east[1]])
    )
    return geopandas.GeoSeries([shape], crs=4326)


def metres_east(degrees):
    return pyproj.Geod(ellps="WGS84").inv(0, -17, degrees, -17)[2]


@pytest.mark.filterwarnings("ignore::clino.ClinoWarning")
@pytest.mark.parametrize(
    ("crs", "columns", "past_180", "degrees_on_dem"),
    [
        ("EPSG:3857", 20_000, 0, 0.0375),  # the whole world
        ("EPSG:3857", 50, 0, 0.015),
        ("EPSG:3857", 50, 25, 0.0375),
        ("ESRI:54008", 20_000, 0, 0.0375),  # sinusoidal, which loses the segment on its cut
    ],
)
def test_a_line_does_not_go_round_the_world_at_the_cut_in_a_map(
    tmp_path, crs, columns, past_180, degrees_on_dem
):
    edge, north = pyproj.Transformer.from_crs(4326, crs, always_xy=True).transform(180, -16.9)
    cell = 2 * edge / 20_000
    heights = np.full((12, columns), 500, np.float32)
    heights[:, 100:-100] += np.arange(heights[:, 100:-100].shape[1]) % 2 * 40
    place = Affine(cell, 0, edge - cell * (columns - past_180), 0, -cell, north)
    dem = write(tmp_path / "dem.tif", heights, place, crs)
    (found,) = clino.grade(dem, across_180(), step="10m", segments=tmp_path / "s.gpkg")["lines"]
    assert found["measured_m"] == pytest.approx(metres_east(degrees_on_dem), abs=11)
    assert (found["climb_m"], found["max_grade"]) == (0, 0)
    assert geopandas.read_file(tmp_path / "s.gpkg").length.max() < 3000
    (zone,) = clino.stats(dem, zones=across_180())["zones"]
    assert zone["length_m"] == pytest.approx(metres_east(degrees_on_dem), abs=1)
    assert zone["max"] == 0


@pytest.mark.parametrize("west", [179.9, -180.1])
@pytest.mark.parametrize("split", [False, True])
def test_parts_that_meet_at_180_degrees_are_one_line(tmp_path, west, split):
    heights = np.tile(np.arange(200, dtype=np.float32), (40, 1))
    dem = write(tmp_path / "d.tif", heights, Affine(0.001, 0, west, 0, -0.001, -16.98), "EPSG:4326")
    for options, cell in ({}, metres_east(0.001)), ({"cell_size": 25}, 25):
        report = clino.grade(
            dem,
            across_180(split),
            units="percent",
            sustained="900m" if options else "3km",
            **options,
        )
        assert report["lines"][0]["max_sustained_grade"] == pytest.approx(100 / cell, rel=1e-4)


def test_a_stray_fix_costs_few_segments_and_changes_no_grade(plane, tmp_path):
    trail = geopandas.GeoSeries([line((10, 10), (510, 10))], crs=UTM).to_crs(4326)[0]
    stray = geopandas.GeoSeries(
        [shapely.LineString([(8, 0), (8.99, trail.coords[0][1]), *trail.coords])], crs=4326
    )
    with pytest.warns(clino.ClinoWarning, match="off the DEM"):
        report = clino.grade(
            plane, stray, units="percent", segments=tmp_path / "s.gpkg", memory="100M"
        )
    assert report["lines"][0]["length_m"] > 5e6
    assert report["lines"][0]["max_sustained_grade"] == pytest.approx(30, abs=0.01)
    segments = geopandas.read_file(tmp_path / "s.gpkg")
    assert len(segments) < 10_000 and segments.part.dtype.kind == "i"
    assert segments.length_m.sum() == pytest.approx(report["lines"][0]["length_m"])


@pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
def test_the_profile_of_level_parts_is_level(tmp_path):
    dem = ground(tmp_path / "dem.tif", lambda east, _: 900 + 0 * east)
    parts = shapely.MultiLineString([line((10, y), (200, y)) for y in (10, 50, 90)])
    clino.grade(dem, [parts], preview=tmp_path / "p.png")
    with rasterio.open(tmp_path / "p.png") as file:
        red, green, blue = file.read()[:3].astype(int)
    is_coloured = (np.ptp([red, green, blue], axis=0) > 20)[:, 200:-200]
    tops = is_coloured.argmax(0)[is_coloured.any(0)]
    assert np.bincount(tops).argmax() == tops.min()


@pytest.mark.parametrize(
    "flags", ["--report=o.csv --segments=o.shp", "--report=o.shp --segments=o.csv"]
)
def test_either_table_may_share_its_name_with_a_shapefile(plane, tmp_path, flags):
    lines = saved(tmp_path / "lines.gpkg", [line((10, 10), (110, 10))])
    for _ in range(2):
        succeed("grade", plane, "--lines", lines, *flags.split(), "--overwrite", cwd=tmp_path)
    assert geopandas.read_file(tmp_path / "o.shp").crs == UTM
