"""The plugin in PyQGIS: layers as the project has them, progress, cancel and styles."""

import ast
import enum
import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal
from qgis import core
from qgis.PyQt.QtGui import QColor
from qgis.testing import start_app

start_app()
sys.path.append(core.QgsApplication.pkgDataPath() + "/python/plugins")
processing = pytest.importorskip("processing")


@pytest.fixture(scope="module", autouse=True)
def provider(plugins):
    sys.path.append(str(plugins))
    from clino_qgis import classFactory
    from processing.core.Processing import Processing

    Processing.initialize()
    plugin = classFactory(None)
    plugin.initGui()
    yield plugin.provider
    core.QgsProject.instance().clear()
    plugin.unload()


def added(layer):
    return core.QgsProject.instance().addMapLayer(layer)


def loaded(job, values):
    values = values | {"OUTPUT": core.QgsProcessing.TEMPORARY_OUTPUT}
    path = processing.runAndLoadResults(f"clino:{job}", values)["OUTPUT"]
    (layer,) = (
        one for one in core.QgsProject.instance().mapLayers().values() if one.source() == path
    )
    return layer


def test_the_layers_own_crs_and_nodata_count(hillside):
    path = hillside(epsg=2927)
    file = gdal.Open(path, gdal.GA_Update)
    file.GetRasterBand(1).WriteArray(file.ReadAsArray(0, 0, 1, 1) - 5, 50, 50)
    del file
    dem = added(core.QgsRasterLayer(path))
    dem.setCrs(core.QgsCoordinateReferenceSystem("EPSG:32633"))
    dem.dataProvider().setUserNoDataValue(1, [core.QgsRasterRange(-5, -5)])
    results = processing.run("clino:stats", {"INPUT": dem, "EDGES": "extrapolate", "Z_UNIT": "m"})
    assert results["COUNT"] == 100 * 100 - 1
    assert results["MAX"] == pytest.approx(30, abs=0.01)


def test_only_selected_features_are_zones_and_they_keep_their_ids(hillside, tmp_path):
    wells = added(core.QgsVectorLayer("Point?crs=EPSG:32633&field=fid:integer", "wells", "memory"))
    for number, x in enumerate((500_105, 500_205, 500_305), 7):
        feature = core.QgsFeature(wells.fields())
        feature.setAttributes([number])
        feature.setGeometry(core.QgsGeometry.fromWkt(f"Point({x} 4999500)"))
        wells.dataProvider().addFeature(feature)
    wells.selectByIds([3])
    selected = core.QgsProcessingFeatureSourceDefinition(wells.id(), selectedFeaturesOnly=True)
    values = {"INPUT": hillside(), "ZONES": selected, "REPORT": str(tmp_path / "wells.gpkg")}
    results = processing.run("clino:stats", values)
    (zone,) = json.loads(results["JSON"])["zones"]
    assert (zone["zone"], zone["mean"]) == pytest.approx((3, 30), abs=0.01)
    assert core.QgsVectorLayer(results["REPORT"]).featureCount() == 1


def test_a_trail_gets_its_grade_and_its_segments(hillside, tmp_path):
    trails = added(core.QgsVectorLayer("LineString?crs=EPSG:32633", "trails", "memory"))
    feature = core.QgsFeature()
    feature.setGeometry(core.QgsGeometry.fromWkt("LineString(500100 4999500, 500300 4999500)"))
    trails.dataProvider().addFeature(feature)
    values = {"INPUT": hillside(), "LINES": trails, "STEP": "50m"}
    values |= {"REPORT": f"{tmp_path}/grades.gpkg", "SEGMENTS": f"{tmp_path}/segments.gpkg"}
    results = processing.run("clino:grade", values)
    (line,) = json.loads(results["JSON"])["lines"]
    assert (line["line"], line["mean_grade"]) == pytest.approx((1, 30), abs=0.01)
    assert core.QgsVectorLayer(results["SEGMENTS"]).featureCount() == 4


def test_a_stack_has_its_bands(hillside):
    layer = loaded("stack", {"INPUT": hillside(), "BANDS": "slope\neastness"})
    assert gdal.Open(layer.source()).ReadAsArray()[:, 50, 50] == pytest.approx([30, -0.5], abs=0.01)


def test_a_class_becomes_a_polygon(hillside, tmp_path):
    values = {"INPUT": hillside(), "CLASSES": "25", "POLYGONS": f"{tmp_path}/steep.gpkg"}
    layer = core.QgsVectorLayer(processing.run("clino:stats", values)["POLYGONS"])
    (patch,) = layer.getFeatures()
    assert patch.geometry().area() == pytest.approx(1000 * 1000)


def test_progress_shows_and_cancel_leaves_nothing(hillside, tmp_path):
    feedback = core.QgsProcessingFeedback()
    seen = []
    feedback.progressChanged.connect(lambda percent: (seen.append(percent), feedback.cancel()))
    slow = {"INPUT": hillside(side=4000), "OVER": "101x101", "CHECK": True, "THREADS": 1}
    with pytest.raises(core.QgsProcessingException, match="Cancelled"):
        processing.run("clino:slope", slow | {"OUTPUT": f"{tmp_path}/slope.tif"}, feedback=feedback)
    assert 0 < seen[0] < 100
    assert [path.name for path in tmp_path.iterdir()] == ["dem.tif"]


@pytest.mark.parametrize(
    ("job", "values", "renderer"),
    [
        ("slope", {}, "singlebandpseudocolor"),
        ("aspect", {}, "singlebandpseudocolor"),
        ("slope", {"CLASSES": "avalanche"}, "paletted"),
    ],
)
def test_a_result_is_loaded_with_a_style(hillside, job, values, renderer):
    assert loaded(job, values | {"INPUT": hillside()}).renderer().type() == renderer


# A direction at an angle a from uphill has its horizon at atan(tan 30 cos a).
HORIZONS = np.arctan(np.tan(np.radians(30)) * np.cos(np.arange(4) * np.pi / 2))


@pytest.mark.parametrize(
    ("job", "values", "expected", "tolerance"),
    [
        ("sky-view", {"DIRECTIONS": 4}, 1 - np.sin(HORIZONS.clip(0)).mean(), 1e-4),
        ("openness", {"KIND": "negative", "RADIUS": "50m", "DIRECTIONS": 8}, 90, 0.01),
        ("landforms", {"FLAT": 40}, 1, 0),
        ("shadow", {"RADIUS": "100m", "AZIMUTH": 90, "ALTITUDE": 25}, 0, 0),
        # At 15 degrees east, the sun is behind the hill in the morning. The dialog also sends the
        # azimuth and altitude that it shows.
        ("shadow", {"RADIUS": "100m", "TIME": "2027-03-21T07:00+01:00", "AZIMUTH": 315}, 0, 0),
        ("shadow", {"RADIUS": "100m", "TIME": "2027-03-21T15:00+01:00", "ALTITUDE": 45}, 1, 0),
        # At an equinox, the sun clears the hill atan(tan 30 / cos 45.15) = 39.3 degrees after six.
        ("sun-hours", {"RADIUS": "100m", "DATE": "2027-03-21"}, 12 - 39.3 / 15, 0.1),
    ],
)
def test_the_horizon_is_the_hillsides(hillside, tmp_path, job, values, expected, tolerance):
    output = str(tmp_path / "горизонт.tif")
    processing.run(f"clino:{job}", values | {"INPUT": hillside("Ål.tif"), "OUTPUT": output})
    assert gdal.Open(output).ReadAsArray()[50, 50] == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize(
    ("job", "values"),
    [
        ("sky-view", {}),
        ("openness", {}),
        ("shadow", {"RADIUS": "2km", "ALTITUDE": 10}),
        ("sun-hours", {"RADIUS": "2km", "DATE": "2027-12-21"}),
    ],
)
def test_open_ground_is_drawn_light_and_hidden_ground_dark(jacksboro, job, values):
    layer = loaded(job, values | {"INPUT": jacksboro})
    shader = layer.renderer().shader()
    hidden, in_the_open = (
        QColor(*shader.shade(float(value))[1:]).lightnessF()
        for value in np.percentile(gdal.Open(layer.source()).ReadAsArray(), [2, 98])
    )
    assert hidden < 0.4 < 0.7 < in_the_open


def test_the_legend_names_the_ten_landforms(jacksboro):
    classes = loaded("landforms", {"INPUT": jacksboro}).renderer().classes()
    names = ["flat", "peak", "ridge", "shoulder", "spur"]
    names += ["slope", "hollow", "footslope", "valley", "pit"]
    assert [(one.value, one.label) for one in classes] == list(enumerate(names, 1))


def test_enums_are_named_with_their_scope(plugins):
    """QGIS 4 is built on PyQt 6, where the members of an enum are not in the class around it."""
    unscoped = [
        ast.unparse(node)
        for file in (plugins / "clino_qgis").glob("*.py")
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(node, ast.Attribute)
        and isinstance(node.value, ast.Name)
        and isinstance(
            getattr(getattr(core, node.value.id, None), node.attr, None), (int, enum.Enum)
        )
    ]
    assert unscoped == []


def test_a_missing_command_is_explained_and_the_setting_finds_it(provider, monkeypatch, tmp_path):
    from processing.core.ProcessingConfig import ProcessingConfig

    command = tmp_path / "Program Files/клино"
    command.parent.mkdir()
    command.symlink_to(shutil.which("clino"))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    provider.refreshAlgorithms()
    assert provider.algorithms() == []
    assert "Settings > Options" in provider.warningMessage()
    monkeypatch.setattr(ProcessingConfig.settings["CLINO_COMMAND"], "value", str(command))
    provider.refreshAlgorithms()
    assert provider.algorithm("slope").program == str(command)
    assert provider.warningMessage() == ""
    monkeypatch.undo()
    provider.refreshAlgorithms()
