"""The plugin, through QGIS's own command line."""

import csv
import json
import os
import subprocess

import pytest
from osgeo import gdal


@pytest.fixture(scope="module")
def qgis_process(plugins, tmp_path_factory):
    profile = str(tmp_path_factory.mktemp("profile"))
    own = {"QGIS_PLUGINPATH": str(plugins), "QGIS_CUSTOM_CONFIG_PATH": profile, "HOME": profile}

    def run(*words):
        return subprocess.run(
            ["qgis_process", *map(str, words)], env=os.environ | own, capture_output=True, text=True
        )

    assert run("plugins", "enable", "clino_qgis").returncode == 0
    return run


@pytest.fixture
def parcels(tmp_path):
    """Two fields of a hectare."""
    features = [
        {
            "type": "Feature",
            "properties": {"name": name},
            "geometry": {
                "type": "Polygon",
                "coordinates": [
                    [
                        [x + dx, 4_999_500 + dy]
                        for dx, dy in ((0, 0), (100, 0), (100, 100), (0, 100), (0, 0))
                    ]
                ],
            },
        }
        for name, x in (("Ål", 500_205), ("=B", 500_600))
    ]
    crs = {"type": "name", "properties": {"name": "EPSG:32633"}}
    text = json.dumps({"type": "FeatureCollection", "crs": crs, "features": features})
    gdal.VectorTranslate(str(tmp_path / "parcels.gpkg"), text)
    return tmp_path / "parcels.gpkg"


def results_of(done):
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)["results"]


def test_it_offers_the_commands_jobs_and_options(qgis_process):
    algorithms = json.loads(qgis_process("list", "--json").stdout)["providers"]["clino"][
        "algorithms"
    ]
    jobs = {"slope", "aspect", "hillshade", "curvature", "tri", "tpi", "roughness", "stats"}
    jobs |= {"sky-view", "openness", "landforms", "shadow", "sun-hours"}
    jobs |= {"northness", "eastness", "grade", "stack"}
    assert algorithms.keys() == {f"clino:{name}" for name in jobs}
    parameters = json.loads(qgis_process("help", "clino:hillshade", "--json").stdout)["parameters"]
    assert parameters["AZIMUTH"]["default_value"] == 315
    assert "UNITS" not in parameters


def test_a_job_offers_its_own_kinds_and_asks_for_what_it_needs(qgis_process):
    def parameters(job):
        return json.loads(qgis_process("help", f"clino:{job}", "--json").stdout)["parameters"]

    kind = parameters("openness")["KIND"]
    assert kind["raw_definition"]["options"] == ["positive", "negative"]
    assert kind["default_value"] == "positive"
    needed = {key for key, one in parameters("sun-hours").items() if not one["optional"]}
    assert {"RADIUS", "DATE"} <= needed


@pytest.mark.parametrize(
    ("job", "values", "expected"),
    [
        ("slope", ["EDGES=extrapolate"], 30),
        ("slope", ["UNITS=percent", "OVER=50m", "THREADS=1", "CHECK=true"], 57.735),
        ("aspect", ["EDGES=nodata"], 270),
        ("hillshade", ["EDGES=nodata", "AZIMUTH=270", "ALTITUDE=60"], 255),  # square on
    ],
)
def test_results_are_the_hillsides(qgis_process, hillside, tmp_path, job, values, expected):
    output = tmp_path / "out put.tif"
    done = qgis_process(
        "run", f"clino:{job}", "--json", "--", f"INPUT={hillside()}", f"OUTPUT={output}", *values
    )
    assert results_of(done)["MEAN"] == pytest.approx(expected, abs=0.01)
    assert gdal.Open(str(output)).ReadAsArray()[50, 50] == pytest.approx(expected, abs=0.01)


def test_an_extent_may_be_in_another_crs(qgis_process, hillside, tmp_path):
    # Zone 33's middle meridian, at 500,000 m, is 15 degrees east.
    box = "BBOX=15.002,15.004,45.147,45.149 [EPSG:4326]"
    output = tmp_path / "part.tif"
    results_of(
        qgis_process(
            "run", "clino:slope", "--json", "--", f"INPUT={hillside()}", f"OUTPUT={output}", box
        )
    )
    part = gdal.Open(str(output))
    assert (part.GetGeoTransform()[0], part.RasterXSize) == (500_150, 17)


def test_zones_get_a_report(qgis_process, hillside, parcels, tmp_path):
    values = [f"INPUT={hillside()}", f"ZONES={parcels}", "ZONE_FIELD=name", "COVERAGE=exact"]
    values += ["AREA_UNIT=ha", f"REPORT={tmp_path}/report.csv", "WHERE=slope>29\naspect=260..280"]
    results_of(qgis_process("run", "clino:stats", "--json", "--", *values))
    with (tmp_path / "report.csv").open() as file:
        rows = {row["zone"]: float(row["area_ha"]) for row in csv.DictReader(file)}
    assert rows == pytest.approx({"Ål": 1, "'=B": 1})


def test_no_input_is_written_over(qgis_process, hillside, parcels):
    dem = hillside()
    before = parcels.read_bytes()
    for job, values in (
        ("stats", [f"ZONES={parcels}", f"REPORT={parcels}"]),
        ("slope", [f"OUTPUT={dem}"]),
    ):
        done = qgis_process("run", f"clino:{job}", "--", f"INPUT={dem}", *values)
        assert done.returncode != 0
        assert "input" in done.stderr.splitlines()[-1]
    assert parcels.read_bytes() == before
    assert gdal.Open(dem).ReadAsArray().max() > 500


def test_warnings_and_errors_reach_the_log(qgis_process, hillside, tmp_path):
    values = [f"INPUT={hillside(epsg=2927)}", f"OUTPUT={tmp_path}/slope.tif"]
    done = qgis_process(
        "run", "clino:slope", "--json", "--", *values, "CONFIG=AWS_SECRET_ACCESS_KEY=dummy-secret"
    )
    log = json.loads(done.stdout)["log"]
    assert "--z-unit" in log["warning"][0]
    assert "dummy-secret" not in str(log)

    done = qgis_process("run", "clino:slope", "--", *values, "OVER=4x4")
    assert done.returncode != 0
    assert "odd" in done.stderr
