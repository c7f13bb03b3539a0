"""Reported figures are of the ground, and a zone is the union of its polygons."""

import geopandas
import numpy as np
import pyproj
import pytest
import rioxarray
import shapely
from rasterio.transform import Affine
from rasters import UTM, cells_of, rough, write

import clino

WIDE_GRIDS = {
    "EPSG:4326": Affine(0.1, 0, 5, 0, -0.4, 85),
    "EPSG:3857": Affine(9e4, 0, 0, 0, -9e4, 1.7e7),
}


def areas_of_rows(crs, place, rows):
    to_degrees = pyproj.Transformer.from_crs(crs, 4326, always_xy=True).transform
    to_equal_area = pyproj.Transformer.from_crs(4326, "+proj=cea +ellps=WGS84", always_xy=True)
    x, y = to_equal_area.transform(*to_degrees(*(place @ np.meshgrid([0, 1], range(rows + 1)))))
    return abs(np.diff(y[:, 0]) * (x[0, 1] - x[0, 0]))


@pytest.mark.parametrize("crs", WIDE_GRIDS)
def test_each_cell_counts_by_its_area(crs, tmp_path):
    heights = (4000 + 20 * rough(180, 70)).clip(200, 8000)
    dem = write(tmp_path / "dem.tif", heights, WIDE_GRIDS[crs], crs)
    options = {"z_factor": 30, "percentiles": [33], "measure": ["elevation"]}
    clino.slope_file(dem, tmp_path / "slope.tif", z_factor=30)
    slope = cells_of(tmp_path / "slope.tif").astype(float)
    areas = np.broadcast_to(areas_of_rows(crs, WIDE_GRIDS[crs], 180)[:, None], slope.shape)
    mean = np.average(slope, weights=areas)
    assert abs(mean - slope.mean()) > 0.1

    report = clino.stats(dem, **options)
    assert report["statistics"]["mean"] == pytest.approx(mean, rel=1e-4)
    deviation = np.average((slope - mean) ** 2, weights=areas) ** 0.5
    assert report["statistics"]["stddev"] == pytest.approx(deviation, rel=1e-4)
    for percent in (10, 33, 50, 90):
        right = np.percentile(slope, percent, weights=areas, method="inverted_cdf")
        assert report["percentiles"][f"p{percent}"] == pytest.approx(right, abs=0.03)
    shares = np.bincount(slope.astype(int).ravel(), areas.ravel()) / areas.sum()
    assert report["histogram"]["shares"] == pytest.approx(shares, abs=1e-5)

    for other in (
        clino.stats(dem, threads=1, memory="1M", **options),
        clino.stats(rioxarray.open_rasterio(dem, chunks=50), **options),
    ):
        for key in ("statistics", "percentiles", "histogram", "measures"):
            assert other[key] == report[key], key


def test_percentiles_of_cliffs_are_reported():
    heights = np.tile(np.arange(100.0) ** 2, (5, 1))
    percent = clino.slope(heights, 1, units="percent")
    found = clino.stats(heights, cell_size=1, units="percent")["percentiles"]
    for rank in (25, 50, 99):
        right = np.percentile(percent, rank, method="inverted_cdf")
        assert found[f"p{rank}"] == pytest.approx(right, rel=1 / 256)


@pytest.mark.parametrize("seed", range(25))
def test_a_zone_is_the_union_of_its_polygons(seed, tmp_path):
    random = np.random.default_rng(seed)
    # Whole numbers make shared edges and corners, which are the hard cases.
    corners = (
        random.uniform(0, 40, (6, 3, 2)) if seed % 2 else 8.0 * random.integers(0, 6, (6, 3, 2))
    )
    shapes = [shapely.Polygon([UTM @ tuple(point) for point in three]) for three in corners]
    shapes += (
        [
            shapes[0],
            shapes[1]
            .centroid.buffer(30)
            .difference(shapes[2])
            .intersection(shapely.box(*UTM @ (0, 40), *UTM @ (40, 0))),
        ]
        if shapes[1].area and shapes[2].area
        else []
    )
    shapes = [shape for shape in shapes if shape.area]
    frame = geopandas.GeoDataFrame({"name": "a"}, range(len(shapes)), geometry=shapes, crs=32632)
    frame.to_file(tmp_path / "zones.gpkg")
    dem = write(tmp_path / "dem.tif", 500 + rough(40, 40))
    (zone,) = clino.stats(dem, zones=tmp_path / "zones.gpkg", zone_field="name")["zones"]
    assert (zone["area_m2"], zone["share"]) == pytest.approx((shapely.union_all(shapes).area, 1))


@pytest.mark.parametrize(
    "text",
    [
        "name,x,y\nwell,500105,5099955\n",
        "\ufeffname;Easting;Northing\r\nwell;500105,0;5099955,0\r\n",
        'Wells of 2020\n\nNorthing (m)\tEasting (m)\tname\n"5099955"\t500105\twell\n\n',
        "name,Latitude,Longitude\nwell,{1},{0}\n",
    ],
)
def test_a_table_of_points_is_read_as_people_save_one(text, tmp_path):
    degrees = pyproj.Transformer.from_crs(32632, 4326, always_xy=True).transform(500105, 5099955)
    (tmp_path / "wells.csv").write_bytes(text.format(*degrees).encode())
    heights = 500 + rough(40, 40)
    dem = write(tmp_path / "dem.tif", heights)
    (zone,) = clino.stats(dem, zones=tmp_path / "wells.csv", zone_field="name")["zones"]
    assert (zone["zone"], zone["max"]) == ("well", clino.slope(heights, 10)[4, 10])


def test_a_garbled_table_of_points_is_read_or_refused(tmp_path):
    random = np.random.default_rng(5)
    dem = write(tmp_path / "dem.tif", 500 + rough(9, 9))
    clean = b'name,x,y\n"a, b",500015,5099955\nc,500035.5,5099975\n'
    outcomes = set()
    for _ in range(300):
        text = bytearray(clean)
        for at in random.integers(0, len(text) - 3, 3):
            text[at : at + random.integers(2)] = random.choice(
                list(b'",;\t\n\r .e-9\xff\0')
            ).tobytes()[:1]
        (tmp_path / "wells.csv").write_bytes(text)
        try:
            outcomes.add(len(clino.stats(dem, zones=tmp_path / "wells.csv")["zones"]))
        except clino.InputError:
            outcomes.add("refused")
    assert {2, "refused"} <= outcomes


@pytest.mark.parametrize("seed", range(6))
def test_ground_on_the_rim_of_a_finer_tile_counts_once(seed, tmp_path):
    left, top = np.random.default_rng(seed).uniform(8, 12, 2)
    fine = UTM @ Affine.translation(left, top) @ Affine.scale(0.3)
    (tmp_path / "tiles").mkdir()
    for name, place in (("coarse", UTM), ("fine", fine)):
        x, _ = place @ np.meshgrid(np.arange(40) + 0.5, np.arange(40) + 0.5)
        write(tmp_path / f"tiles/{name}.tif", x - 499_000, place)
    corner = shapely.Point(fine @ (0, 0))
    near = [shapely.Point(corner.x + step, corner.y - 15) for step in np.arange(-9.5, 10)]
    for shapes in ([corner.buffer(10, cap_style="square")], near):
        frame = geopandas.GeoDataFrame(geometry=shapes, crs=32632)
        report = clino.stats(tmp_path / "tiles", zones=frame)
        assert [zone["share"] for zone in report["zones"]] == pytest.approx([1] * len(shapes))
        assert [zone["mean"] for zone in report["zones"]] == pytest.approx([45] * len(shapes))
        assert report["area_m2"] == pytest.approx(400 * 400)
