"""Runs docs/recipes.md as it is written, on planes, whose slope and areas are known."""

import csv
import math
import re
import shutil
import sqlite3
import subprocess
from pathlib import Path

import geopandas
import numpy as np
import pytest
import rasterio
import shapely
from numpy.testing import assert_allclose
from servers import WebServer

WEST, NORTH = 500_000, 400_000
UTM = "EPSG:32633"


@pytest.fixture
def cook(root, tmp_path, monkeypatch):
    """Runs the recipe under a heading, with a stand-in for its host, and gives its variables."""
    monkeypatch.chdir(tmp_path)
    sections = (root / "docs/recipes.md").read_text().split("\n## ")[1:]
    assert len(sections) == 14, "each recipe needs a test here"

    def run(heading, host=None, stand_in=None):
        (section,) = (one for one in sections if one.startswith(heading))
        names = {}
        for language, code in re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL):
            assert set(re.findall(r"\w+://[\w.:]+", code)) <= {host}
            local = code.replace(host, stand_in) if host else code
            if language == "python":
                exec(local, names)
            else:
                subprocess.run(["bash", "-ec", local], check=True, capture_output=True)
        return names

    return run


def write_ground(path, height, column=0, cell=1, crs=UTM):
    """A tile of 200 x 200 cells. `height` takes the distances east and south of the corner."""
    south, east = (np.mgrid[:200, column : column + 200] + 0.5) * cell
    place = rasterio.Affine(cell, 0, WEST + column * cell, 0, -cell, NORTH)
    Path(path).parent.mkdir(exist_ok=True)
    with rasterio.open(path, "w", "GTiff", 200, 200, 1, crs, place, "float64") as file:
        file.write(height(east, south), 1)


def write_tiles(folder, height):
    for name, column in (("west", 0), ("east", 200)):
        write_ground(f"{folder}/{name}.tif", height, column)


def write_boxes(path, boxes, crs=UTM, **fields):
    shapes = [shapely.box(WEST + x, NORTH - y - h, WEST + x + w, NORTH - y) for x, y, w, h in boxes]
    geopandas.GeoDataFrame(fields, geometry=shapes, crs=crs).to_file(path)


def read(path):
    with rasterio.open(path) as file:
        return file.read(1, masked=True)


def test_an_avalanche_overlay(cook):
    def gentle_then_37_degrees(east, south):
        boulders = 0.5 * (east % 20 < 1) * (south % 20 < 1)
        return np.maximum(east - 100, 0) * math.tan(math.radians(37)) + boulders

    write_tiles("lidar", gentle_then_37_degrees)
    cook("An avalanche")
    classes = read("avalanche.tif")
    assert (classes[:, :90].filled() == 1).all()
    assert (classes[:, 110:].filled() == 3).all()
    with rasterio.open("avalanche.tif") as file:
        assert file.colormap(1)[1][3] == 0
        assert file.colormap(1)[3] == (255, 165, 0, 255)
    assert sqlite3.connect("avalanche.mbtiles").execute("select count(*) from tiles").fetchone()[0]
    assert Path("avalanche.png").read_bytes().startswith(b"\x89PNG")


def test_solar_siting(cook):
    write_tiles("lidar", lambda _east, south: 300 - 0.05 * abs(south - 100))  # a ridge
    write_boxes("parcels.gpkg", [(150.3, 120, 100, 50), (150, 20, 100, 50)], name=["sun", "shade"])
    cook("Solar")
    sunny, shaded = geopandas.read_file("sites.gpkg").itertuples()
    assert (sunny.area_ha, sunny.share, sunny.aspect_mean) == pytest.approx((0.5, 1, 180))
    assert (sunny.p50, sunny.p90) == pytest.approx((5, 5), abs=1 / 32)
    assert (sunny.elevation_min, sunny.elevation_max) == pytest.approx((296.525, 298.975))
    assert shaded.area_ha == 0


def test_an_ordinance_in_feet(cook):
    def terraces(east, _south):  # 10%, 20% and 30%, each 400 ft wide
        return 0.1 * sum(np.maximum(east - start, 0) for start in (0, 400, 800))

    write_ground("county.tif", terraces, cell=6, crs="EPSG:2927")
    lots = [(x, 100, 217.8, 200) for x in (100, 500, 900)]  # an acre each
    write_boxes("lots.gpkg", lots, "EPSG:2927", pin=["a", "b", "c"])
    cook("A steep-slope")
    with Path("steep.csv").open() as file:
        rows = list(csv.DictReader(file))
    acres = [[float(row[f"area_acre_{c}"]) for c in ("0_15", "15_25", "25_up")] for row in rows]
    assert_allclose(acres, np.eye(3), atol=1e-5)  # a survey foot is 2 ppm longer
    assert read("steep.tif")[100, [30, 100, 170]].tolist() == [1, 2, 3]


def test_a_lidar_survey(cook):
    write_tiles("lidar", lambda east, _south: 50 + np.minimum(abs(east - 200.5), 20))  # a V of 45°
    cook("A lidar survey")
    # In each quadrant, the steepest cells on the rays lie at these bearings from the ditch's line.
    steepest = np.radians([0, 45, 90])
    sky = 1 - np.sin(np.arctan(np.sin(steepest))) @ [2, 8, 6] / 16
    assert read("svf.tif")[100, 200] == pytest.approx(sky, abs=1e-5)
    assert read("openness.tif")[100, 200] < 60 < 110 < read("negative.tif")[100, 200]
    assert (read("svf.tif")[:, :150] == 1).all()


def test_winter_sun_on_parcels(cook):
    write_ground("dem.tif", lambda _east, south: 500 - 3 * abs(south - 100))  # a sharp ridge
    write_boxes("parcels.gpkg", [(50, 120, 100, 50), (50, 20, 100, 50)])
    cook("Winter sun")
    sunny, shaded = geopandas.read_file("sun.gpkg").itertuples()
    day = (
        2 * math.acos(math.tan(math.radians(3.618)) * math.tan(math.radians(23.44))) * 12 / math.pi
    )
    assert (sunny.mean, sunny.area_ha_4_up) == pytest.approx((day, 0.5), abs=0.01)
    assert (shaded.mean, shaded.area_ha_4_up) == (0, 0)


def test_a_valley_from_a_remote_mosaic(cook, tmp_path):
    write_tiles("dem", lambda east, _south: east)
    subprocess.run(
        ["gdalbuildvrt", "-q", "dem/national.vrt", "dem/west.tif", "dem/east.tif"], check=True
    )
    write_boxes("valley.gpkg", [(50, 50, 40, 30)])
    with WebServer(tmp_path) as server:
        cook("One valley", "https://example.com", server.url)
    assert_allclose(read("valley.tif").filled(), np.full((30, 40), 45), atol=1e-4)
    assert read("shade.tif").shape == (30, 40)
    assert not [one for one in server.asked if "east" in one.name and one.first > 0]


def test_a_country_on_a_cluster(cook, client):
    write_tiles("country", lambda east, _south: east)
    names = cook("A country", "tcp://scheduler:8786", client.scheduler.address)
    assert names["report"]["tiles"]["written"] == 2
    assert (read("slope/slope.vrt")[:, 1:-1] == 45).all()


def test_a_notebook(cook):
    write_ground("dem.tif", lambda east, _south: np.maximum(east - 100, 0))
    write_boxes("parcels.gpkg", [(10, 10, 50, 50), (120, 10, 50, 50)], name=["flat", "steep"])
    names = cook("In a notebook")
    assert float(names["terrain"].aspect[100, 150]) == 270
    assert names["steepest"]["name"].tolist() == ["steep", "flat"]
    assert_allclose(names["steepest"]["p50"], [45, 0], atol=1 / 64)


def test_a_tile_server(cook):
    write_ground("dem.tif", lambda east, _south: east * math.tan(math.radians(30.1)), cell=10)
    names = cook("A tile server")
    (longitude,), (latitude,) = rasterio.warp.transform(UTM, 4326, [WEST + 1000], [NORTH - 1000])
    x, y, z = names["grid"].tile(longitude, latitude, 16)
    with rasterio.MemoryFile(names["tile"](z, x, y)) as memory, memory.open() as png:
        colours = set(map(tuple, png.read().reshape(4, -1).T.tolist()))
    assert colours == {tuple(names["cmap"].get("viridis")[127])}


def test_a_golden_test(cook, tmp_path):
    write_ground("sample.tif", lambda east, _south: east)
    test = cook("A golden")["test_the_slope_has_not_changed"]
    test(tmp_path)
    (tmp_path / "slope.tif").unlink()
    write_ground("sample.tif", lambda east, _south: east * 1.0001)
    with pytest.raises(AssertionError):
        test(tmp_path)


def test_a_step_in_a_pipeline(cook, monkeypatch):
    plugins = Path(shutil.which("clino")).parents[1] / "lib/gdalplugins"
    if not shutil.which("gdal") or not plugins.exists():
        pytest.skip("it needs the driver, and GDAL 3.11 or later")
    monkeypatch.setenv("GDAL_DRIVER_PATH", str(plugins))
    write_tiles("lidar", lambda east, _south: east)
    cook("A step")
    assert_allclose(read("slope.tif").compressed(), 45, atol=1e-3)


def test_the_grades_of_trails(cook):
    write_tiles("lidar", lambda east, _south: 0.33 * east)
    ends = {"level": [(50, 10), (50, 190)], "ramp": [(180, 10), (220, 10 + math.sqrt(12800))]}
    shapes = [shapely.LineString([(WEST + x, NORTH - y) for x, y in one]) for one in ends.values()]
    geopandas.GeoDataFrame({"name": list(ends)}, geometry=shapes, crs=UTM).to_file("trails.gpkg")
    cook("The grades")
    grades = geopandas.read_file("grades.gpkg")
    assert_allclose(grades.max_sustained_grade, [0, 11], atol=1e-4)
    assert_allclose(grades.max_cross_slope, [33, 33 * math.sqrt(8) / 3], atol=1e-4)
    assert_allclose(grades.length_m_10_15, [0, 120], atol=1e-4)


def test_steep_areas(cook):
    def with_a_bank_and_a_boulder(east, south):
        return 0.3 * np.clip(east - 180.5, 0, 41) + 9 * (np.hypot(east - 50, south - 50) < 2)

    write_tiles("lidar", with_a_bank_and_a_boulder)
    write_boxes("parcels.gpkg", [(0, 0, 100, 100), (150, 0, 100, 100)], name=["rock", "bank"])
    cook("Steep areas")
    rock, bank = csv.DictReader(Path("parcels.csv").read_text().splitlines())
    assert float(rock["area_acre"]) == 0
    assert float(bank["area_acre_25_40"]) == pytest.approx(40 * 100 / 4046.8564224)


def test_covariates(cook):
    write_tiles("lidar", lambda _east, south: south)
    cook("Covariates")
    with rasterio.open("covariates.tif") as file:
        cell = dict(zip(file.descriptions, file.read()[:, 99, 200], strict=True))
    assert len(cell) == 8
    assert (cell["elevation"], cell["slope@10m"], cell["tpi@30m"]) == (99.5, 45, 0)
    assert cell["northness"] == pytest.approx(math.sqrt(0.5))
