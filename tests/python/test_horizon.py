"""The products of the horizon, against their definitions in NumPy, geometry, and pvlib's sun."""

import datetime
import math
import os
from pathlib import Path

import dask.array
import numpy as np
import pandas
import pvlib
import pyproj
import pytest
import rasterio
import shapely
from commands import run, succeed
from numpy.testing import assert_allclose, assert_array_equal
from rasterio.transform import Affine
from rasters import UTM, cells_of, rough, write

import clino

FORMS = ["11188999A", "11888999", "1466779", "446667", "44566", "3355", "333", "33", "2"]
JOBS = [
    ("sky-view", {"radius": "13cells", "directions": 7}),
    ("openness", {"radius": "9cells", "kind": "negative"}),
    ("landforms", {"radius": "20cells"}),
    ("shadow", {"radius": "70cells", "azimuth": 100, "altitude": 2}),
    ("shadow", {"radius": "40cells", "time": "2027-03-01T08:00Z"}),
    ("sun-hours", {"radius": "5cells", "date": "2027-03-01"}),
]


def shifted(heights, row, column, margin=64):
    padded = np.pad(heights.astype(float), margin, constant_values=np.nan)
    return padded[margin + row :, margin + column :][: heights.shape[0], : heights.shape[1]]


def horizon_angles(heights, radius, directions, cell):
    angles = []
    for angle in 2 * np.pi / directions * np.arange(directions):
        far = np.arange(3 * radius - 2) / 3 + 1
        offsets = {(-round(r * np.cos(angle)), -round(r * np.sin(angle))) for r in far}
        tangents = [(shifted(heights, *at) - heights) / math.hypot(*at) / cell for at in offsets]
        angles.append(np.arctan(np.fmax.reduce(tangents)))
    return np.array(angles)


@pytest.mark.parametrize("radius, directions", [(1, 4), (10, 16), (23, 12), (7, 64)])
def test_sky_view_and_openness_follow_their_definitions(terrain, radius, directions):
    options = {"radius": f"{radius}cells", "directions": directions}
    found = clino.derive(["sky-view", "openness"], terrain, 2, **options)
    above, below = (horizon_angles(sign * terrain, radius, directions, 2) for sign in (1, -1))
    known = np.isfinite(above).all(0)
    assert known.mean() > 0.9
    sky = (1 - np.sin(np.maximum(above, 0))).mean(0)
    assert_allclose(found["sky-view"][known], sky[known], rtol=0, atol=1e-6)
    assert_allclose(found["openness"][known], 90 - np.degrees(above.mean(0))[known], atol=2e-4)
    negative = clino.openness(terrain, 2, kind="negative", **options)
    assert_allclose(negative[known], 90 - np.degrees(below.mean(0))[known], atol=2e-4)
    assert_array_equal(np.isnan(found["sky-view"]), np.isnan(terrain))


def test_landforms_follow_their_table_with_exact_ties():
    heights = np.round(rough(60, 90) / 3)
    counts = np.zeros((2, *heights.shape), int)
    for row, column in [(r, c) for r in (-1, 0, 1) for c in (-1, 0, 1) if r or c]:
        step = math.hypot(row, column)
        places = [k for k in range(1, 10) if k * step < 10]
        rises = [(shifted(heights, k * row, k * column) - heights) * (2520 // k) for k in places]
        highest, lowest = abs(np.fmax.reduce(rises)), abs(np.fmin.reduce(rises))
        is_steep = np.maximum(highest, lowest) / (2520 * step * 5) > math.tan(math.radians(3))
        counts += [is_steep & (lowest > highest), is_steep & (highest > lowest)]
    table = np.array([[int(one, 16) for one in row.ljust(9, "0")] for row in FORMS])
    found = clino.landforms(heights, 5, flat=3)
    assert_array_equal(found, table[counts[0], counts[1]].astype(np.uint8), strict=True)
    assert len(np.unique(found)) >= 9


def test_a_real_dem_gives_the_figures_of_other_programs():
    dem = Path(os.environ.get("CLINO_TEST_DEMS", "none")) / "lidar_1m_slovenia.tif"
    if not dem.exists():
        pytest.skip("CLINO_TEST_DEMS is not set")

    def middle(product, **options):
        return clino.open(dem, **options).read(product, (100, 100, 800, 800)).astype(float)

    # These are from rvt-py 2.2.3, and the count from SAGA.
    assert middle("sky-view").mean() == pytest.approx(0.939602, abs=1e-6)
    assert middle("sky-view", radius="100m")[200, 590] == pytest.approx(0.855298, abs=1e-6)
    assert middle("openness").mean() == pytest.approx(87.4400, abs=1e-4)
    assert middle("openness", kind="negative", radius="100m").mean() == pytest.approx(
        86.3342, abs=1e-4
    )
    assert (middle("shadow", radius="2km", altitude=10) == 0).sum() == 38763


def plane(downhill, degrees, shape=(40, 50), steps=((3, 0), (0, -5))):
    rows, columns = np.mgrid[: shape[0], : shape[1]]
    east, north = (columns * across + rows * down for across, down in steps)
    fall = east * math.sin(math.radians(downhill)) + north * math.cos(math.radians(downhill))
    return -fall * math.tan(math.radians(degrees))


@pytest.mark.parametrize("azimuth", [0, 17, 45, 90, 133.3, 180, 225, 301, 359.9])
@pytest.mark.parametrize("steps", [((3, 0), (0, -5)), ((3, 0), (0, 5)), ((3, 2), (1, -4))])
def test_a_plane_shades_itself_exactly_when_it_is_steeper_than_the_sun(azimuth, steps):
    heights = plane(azimuth + 180 + 25, 30, steps=steps)
    limit = math.degrees(math.atan(math.tan(math.radians(30)) * math.cos(math.radians(25))))
    place = (5e5, *steps[0], 5e6, *steps[1])
    for change, lit in (0.01, 1), (-0.01, 0):
        light = {"azimuth": azimuth, "altitude": limit + change, "radius": "60m"}
        assert (clino.shadow(heights, transform=place, crs=32632, **light) == lit).all()
        assert (
            clino.shadow(-heights, transform=place, crs=32632, z_factor=-1, **light) == lit
        ).all()


def test_a_plane_is_open_by_ninety_degrees_up_to_its_edges():
    found = clino.derive(
        ["openness", "sky-view"], plane(70, 20), (3, 5), radius="30m", directions=4
    )
    assert_allclose(found["openness"], 90, atol=1e-4)
    rises = math.tan(math.radians(20)) * np.array([np.sin(np.radians(70)), np.cos(np.radians(70))])
    assert_allclose(found["sky-view"], 1 - np.sin(np.arctan(rises)).sum() / 4, atol=1e-6)


@pytest.mark.parametrize("azimuth", [270, 240, 315, 288])
def test_a_walls_shadow_has_its_length(azimuth):
    heights = np.zeros((400, 200))
    heights[:, :20] = 50
    lit = clino.shadow(heights, 2, azimuth=azimuth, altitude=20, radius="300m")
    across = 50 / math.tan(math.radians(20)) * -math.sin(math.radians(azimuth))
    assert abs((lit[200] == 0).sum() - across / 2) <= 1
    assert (
        clino.shadow(heights, 2, azimuth=azimuth, altitude=20, radius="20m")[200] == 0
    ).sum() <= 10


@pytest.mark.parametrize("azimuth", [0, 30, 112, 225])
def test_a_cones_shadow_has_its_area(azimuth):
    rows, columns = np.mgrid[-200:201, -200:201]
    heights = np.maximum(50 - np.hypot(rows, columns), 0)
    tip = 50 / math.tan(math.radians(20))
    area = 50 * math.sqrt(tip**2 - 50**2)  # two right triangles, from the centre to the tip
    lit = clino.shadow(heights, 1, azimuth=azimuth, altitude=20, radius="200cells")
    assert (lit == 0).sum() == pytest.approx(area, rel=0.02)


def test_the_earth_curves_away_under_a_long_shadow():
    heights = np.zeros((3, 1500))
    heights[:, 0] = 1000
    tangent, radius = math.tan(math.radians(0.5)), 6371008.8
    length = radius * (math.sqrt(tangent**2 + 2000 / radius) - tangent)  # 72 km, not 115
    lit = clino.shadow(heights, 100, azimuth=270, altitude=0.5, radius="150km", trust_heights=True)
    assert abs((lit[1] == 0).sum() - length / 100) <= 1


def sun_by_pvlib(times, longitude, latitude):
    return pvlib.solarposition.spa_python(pandas.DatetimeIndex(times), latitude, longitude)


@pytest.mark.parametrize(
    "crs, longitude, latitude, time",
    [
        (32632, 11.5, 46, "2027-06-21T07:10Z"),
        (3413, 20, 78, "2031-06-01T01:00:30+01:00"),
        (3857, -70, -33, "1990-12-24 18:00-0300"),
        (2193, 175, -41, "2027-07-01T09:00+12:00"),
        (2263, -74, 40.7, "2100-02-01T15:00Z"),
    ],
)
def test_the_real_sun_is_where_pvlib_has_it(crs, longitude, latitude, time):
    sun = sun_by_pvlib([time], longitude, latitude).iloc[0]
    to_map = pyproj.Transformer.from_crs(4326, crs, always_xy=True)
    x, y = to_map.transform(longitude, latitude)
    place = Affine(10, 0, x - 45, 0, -10, y + 45)
    points = to_map.transform(*(place * tuple(np.mgrid[:9, :9][::-1] + 0.5)), direction="INVERSE")
    bearing, _, metres = pyproj.Geod(ellps="WGS84").inv(
        np.full((9, 9), longitude), np.full((9, 9), latitude), *points
    )
    # Planes that rise to either side of the sun and just graze it fix both of its angles.
    for aside in (-40, 40):
        for change, lit in (-0.05, 1), (0.05, 0):
            rise = math.tan(math.radians(sun.elevation + change)) / math.cos(math.radians(aside))
            heights = metres * np.cos(np.radians(bearing - sun.azimuth - aside)) * rise
            options = {"transform": place, "crs": crs, "z_unit": "m", "distance": "ground"}
            assert (clino.shadow(heights, radius="3cells", time=time, **options) == lit).all()


@pytest.mark.parametrize(
    "longitude, latitude, date",
    [
        (8, 47, "2027-12-21"),
        (179.5, -44, "2027-01-05"),
        (-150, 61, "2027-03-20"),
        (15, 78, "2027-06-21"),
        (15, 78, "2027-12-21"),
    ],
)
def test_hours_of_sun_on_level_ground_and_on_a_slope(longitude, latitude, date):
    midnight = pandas.Timestamp(date, tz="UTC") - pandas.Timedelta(hours=longitude / 15)
    sun = sun_by_pvlib(pandas.date_range(midnight, periods=8640, freq="10s"), longitude, latitude)
    crs = f"+proj=tmerc +lon_0={longitude} +lat_0={latitude} +datum=WGS84"
    options = {"transform": (-75, 3, 0, 100, 0, -5), "crs": crs, "radius": "50m"}
    for degrees, within in (0, 0.01), (25, 0.07):
        ground = math.tan(math.radians(degrees)) * -np.cos(np.radians(sun.azimuth - 60))
        hours = (np.tan(np.radians(sun.elevation)) > np.maximum(ground, 0)).sum() / 360
        found = clino.sun_hours(
            plane(60, degrees), date=datetime.date.fromisoformat(date), **options
        )
        assert_allclose(found, hours, atol=within)


@pytest.mark.parametrize("product, options", JOBS)
@pytest.mark.parametrize(
    "place, crs",
    [
        (UTM, 32632),
        (Affine(0.001, 0, 8, 0, -0.001, 60), 4326),
        (Affine(90, 0, 1e6, 0, -90, 8e6), 3857),
    ],
)
def test_every_way_in_gives_the_same_checked_cells(terrain, tmp_path, product, options, place, crs):
    terrain[40:60, 90:130] = np.nan
    dem = write(tmp_path / "dem.tif", terrain * (1 if crs == 32632 else 5), place, f"EPSG:{crs}")
    assert clino.derive_file(product, dem, tmp_path / "one.tif", check=True, **options)["check"][
        "passed"
    ]
    with rasterio.open(tmp_path / "one.tif") as file:
        whole = file.read(1, masked=True).astype(np.float32).filled(np.nan)
    assert np.nanstd(whole) > 0

    (tmp_path / "tiles").mkdir()
    for left, right in (0, 77), (77, 211):
        part = cells_of(dem)[:, left:right]
        write(
            tmp_path / f"tiles/{left}.tif", part, place * Affine.translation(left, 0), f"EPSG:{crs}"
        )
    clino.derive_tiles(product, tmp_path / "tiles", tmp_path / "out", **options)
    assert clino.compare(tmp_path / f"out/{product}.vrt", tmp_path / "one.tif")
    assert_array_equal(
        clino.open(dem, **options).read(product, (33, 21, 70, 50)), whole[21:71, 33:103]
    )
    for heights in (
        cells_of(dem),
        dask.array.from_array(cells_of(dem), (50, 80)),
        cells_of(dem).astype(float),
    ):
        found = np.asarray(clino.derive(product, heights, transform=place, crs=crs, **options))
        assert_array_equal(found, np.nan_to_num(whole) if product == "landforms" else whole)


def test_landforms_have_names_in_files_tables_and_reports(tmp_path):
    rows, columns = np.mgrid[-20:21, -20:21]
    dem = write(tmp_path / "dem.tif", 900 - 0.3 * (rows**2 + columns**2))
    report = clino.landforms_file(
        dem,
        tmp_path / "a.tif",
        zones=shapely.box(500200, 5099790, 500210, 5099800),
        report=tmp_path / "a.csv",
    )
    assert [one["name"] for one in report["zones"][0]["classes"] if one["cells"]] == ["peak"]
    assert pandas.read_csv(tmp_path / "a.csv")["area_m2_peak"].tolist() == [100]
    assert "footslope" in succeed("landforms", dem, tmp_path / "b.tif").out
    succeed(
        "slope",
        dem,
        tmp_path / "c.tif",
        "--over=5x5",
        "--also",
        f"landforms={tmp_path}/d.tif",
        "--where=sky-view>0",
    )
    assert_array_equal(cells_of(tmp_path / "d.tif"), cells_of(tmp_path / "b.tif"))


@pytest.mark.parametrize(
    "words, status, message",
    [
        ("sky-view --radius 2049cells", 2, "2048"),
        ("sky-view --radius 30km", 2, "3000 cells"),
        ("sky-view --radius 10", 2, "10cells"),
        ("sky-view --directions 3", 2, "4 to 64"),
        ("sky-view --over 5x5", 2, "--radius"),
        ("slope --where sky-view@30m<1", 2, "only in a stack"),
        ("slope --measure landforms", 2, "run clino landforms with --report"),
        ("openness --kind plan", 2, "curvature"),
        ("curvature --kind negative", 2, "openness"),
        ("shadow", 2, "--radius"),
        ("shadow --radius 1km --time 2027-06-21T12:00", 2, "zone"),
        ("shadow --radius 1km --time 2027-02-30T12:00Z", 2, "date"),
        ("shadow --radius 1km --time 2027-06-21T12:00Z --azimuth 3", 2, "cannot go with --time"),
        ("sun-hours --radius 1km", 2, "--date"),
        ("sun-hours --radius 1km --date 2027-06-21", 1, "--crs"),
    ],
)
def test_a_wrong_request_is_named(tmp_path, words, status, message):
    product, *flags = words.split()
    outcome = run(
        product, write(tmp_path / "dem.tif", rough(9, 9), crs=None), tmp_path / "out.tif", *flags
    )
    assert (outcome.status, message in outcome.err) == (status, True), outcome.err
    assert not (tmp_path / "out.tif").exists()


@pytest.mark.parametrize(
    ("radius", "becomes"), [("2m", 10), ("14m", 10), ("12m", 0), ("2cells", 0)]
)
def test_a_radius_that_whole_cells_cannot_match_is_named(tmp_path, radius, becomes):
    dem = write(tmp_path / "dem.tif", np.zeros((9, 9), np.float32))
    said = succeed("sky-view", dem, tmp_path / "svf.tif", "--radius", radius, "-q").err
    assert f"becomes {becomes} m" in said if becomes else said == ""


def test_a_landform_is_selected_by_its_name_or_number(terrain):
    valleys = clino.landforms(terrain, 1) == 9
    for condition in "landforms=valley", "landforms=9":
        found = clino.tpi(terrain, 1, where=condition)
        assert_array_equal(np.isfinite(found), valleys)


@pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
@pytest.mark.parametrize("time, is_bright", [("11:00", True), ("23:00", False)])
def test_a_preview_of_ground_all_in_sun_or_shadow_shows_which(tmp_path, time, is_bright):
    dem = write(tmp_path / "dem.tif", np.full((20, 20), 300.0))
    options = {"radius": "50m", "time": f"2027-06-21T{time}Z", "preview": tmp_path / "map.png"}
    clino.shadow_file(dem, tmp_path / "out.tif", **options)
    assert (cells_of(tmp_path / "map.png")[400, 800] > 128) == is_bright
