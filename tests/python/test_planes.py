"""On any plane, any grid and any mix of options, every cell and every figure is the plane's."""

import json
import math
import random

import numpy as np
import pyproj
import pytest
import rasterio
from numpy.testing import assert_allclose
from rasterio.transform import Affine
from rasters import write

import clino

pytestmark = pytest.mark.filterwarnings("ignore::clino.ClinoWarning")

# A CRS, a place on it, and the metres in its unit. Lat/lon and Web Mercator measure on the ground.
GRIDS = [
    ("EPSG:32632", 500_000, 5_100_000, 1),
    ("EPSG:2263", 1_000_000, 200_000, 1200 / 3937),
    ("EPSG:3857", 1_000_000, 8_400_000, None),
    ("EPSG:4326", 7, 62, None),
    ("EPSG:3413", 900_000, -400_000, None),
]


class Plane:
    def __init__(self, chance):
        self.slope = chance.uniform(2, 70)
        self.aspect = chance.uniform(5, 355)
        self.crs, x, y, self.metres = chance.choice(GRIDS)
        self.shape = chance.randint(7, 40), chance.randint(7, 40)
        size = chance.uniform(0.5, 3) * (1e-5 if self.crs == "EPSG:4326" else 1)
        turn = chance.choice([0, 0, chance.uniform(0, 360)]) if self.metres else 0
        cell = Affine.scale(size, size * chance.choice([-1, -1, 1, -1.7]))
        self.place = Affine.translation(x, y) @ Affine.rotation(turn) @ cell

        rows, columns = np.indices(self.shape)
        east, north = self.metres_at(columns + 0.5, rows + 0.5)
        facing = math.radians(self.aspect)
        fall = east * math.sin(facing) + north * math.cos(facing)
        self.heights = 2000 - math.tan(math.radians(self.slope)) * fall

    def metres_at(self, columns, rows):
        """East and north of the raster's centre."""
        x, y = self.place @ (columns, rows)
        centre = self.place @ (self.shape[1] / 2, self.shape[0] / 2)
        if self.metres:
            return (x - centre[0]) * self.metres, (y - centre[1]) * self.metres
        lon, lat = pyproj.Transformer.from_crs(self.crs, 4326, always_xy=True).transform(*centre)
        tangent = f"+proj=aeqd +lon_0={lon} +lat_0={lat} +ellps=WGS84"
        return pyproj.Transformer.from_crs(self.crs, tangent, always_xy=True).transform(x, y)

    def area_of(self, corners):
        east, north = self.metres_at(*np.transpose(corners))
        return abs(east @ np.roll(north, 1) - north @ np.roll(east, 1)) / 2

    def save(self, chance, folder, voids):
        """As one file or as four tiles, with the voids declared or not."""
        fill = chance.choice([np.nan, -9999, -32768, 32767, -99999])
        unit, metres = chance.choice([("m", 1), ("ft", 0.3048)])
        cells = np.where(voids, fill, self.heights / metres)
        row, column = (side // 2 for side in self.shape) if chance.random() < 0.4 else self.shape
        nodata = chance.choice([None, fill])
        folder.mkdir()
        for top, rows in ((0, cells[:row]), (row, cells[row:])):
            for left, part in ((0, rows[:, :column]), (column, rows[:, column:])):
                if part.size:
                    place = self.place @ Affine.translation(left, top)
                    path = write(folder / f"{top}_{left}.tif", part, place, self.crs, nodata=nodata)
                    with rasterio.open(path, "r+") as file:
                        file.units = [unit]
        return folder


def triangle_in(plane, chance, path):
    rows, columns = plane.shape
    corners = [
        (chance.uniform(0, 2), chance.uniform(0, 2)),
        (columns - chance.uniform(0, 2), chance.uniform(0, rows / 2)),
        (chance.uniform(0, columns), rows - chance.uniform(0, 2)),
    ]
    ring = [plane.place @ corner for corner in [*corners, corners[0]]]
    crs = {"type": "name", "properties": {"name": plane.crs}}
    path.write_text(json.dumps({"type": "Polygon", "crs": crs, "coordinates": [ring]}))
    return plane.area_of(corners)


@pytest.mark.parametrize("seed", range(120))
def test_every_cell_and_figure_is_the_planes(seed, tmp_path):
    chance = random.Random(seed)
    plane = Plane(chance)
    voids = np.random.default_rng(seed).random(plane.shape) < chance.choice([0, 0.04])
    dem = plane.save(chance, tmp_path / "dem", voids)
    options = chance.choice(
        [{}, {}, {"method": "zevenbergen-thorne"}, {"over": "5x3"}, {"over": "9m"}]
    ) | chance.choice([{}, {}, {"voids": "propagate"}, {"edges": "nodata"}, {"threads": 1}])
    zone_area = triangle_in(plane, chance, tmp_path / "zone.json")
    also = {name: tmp_path / f"{name}.tif" for name in ("aspect", "tpi", "curvature")}
    report = clino.slope_file(
        dem,
        tmp_path / "slope.tif",
        also=also,
        zones=tmp_path / "zone.json",
        classes=[plane.slope - 0.1, plane.slope + 0.1],
        percentiles=[1, 99],
        measure=["aspect"],
        **options,
    )

    def cells(name):
        with rasterio.open(tmp_path / f"{name}.tif") as file:
            return file.read(1, masked=True)

    assert (cells("slope").compressed() == 2).all()
    assert cells("slope").mask[voids].all() or not voids.any()
    assert_allclose(cells("aspect").compressed(), plane.aspect, atol=0.02)
    assert_allclose(cells("tpi").compressed(), 0, atol=2e-3)
    assert_allclose(cells("curvature").compressed(), 0, atol=0.02)

    assert report["statistics"]["count"] == cells("slope").count()
    (zone,) = report["zones"]
    for whole, figures in ((report, report["statistics"]), (zone, zone)):
        if figures["count"]:
            assert_allclose(
                [figures[key] for key in ("min", "mean", "max")], plane.slope, atol=0.01
            )
            assert_allclose(
                [whole["percentiles"][p] for p in ("p1", "p99")], plane.slope, atol=0.02
            )
            assert figures["stddev"] < 0.01
            assert whole["classes"][1]["percent"] == pytest.approx(100)
            assert whole["measures"]["aspect"]["mean"] == pytest.approx(plane.aspect, abs=0.02)
    cell_area = plane.area_of([(0, 0), (1, 0), (1, 1), (0, 1)])
    assert report["area_m2"] == pytest.approx(cell_area * cells("slope").count(), rel=1e-3)
    if not voids.any() and options.get("edges") != "nodata":
        assert cells("slope").count() == voids.size
        assert (zone["area_m2"], zone["share"]) == pytest.approx((zone_area, 1), rel=1e-3)
