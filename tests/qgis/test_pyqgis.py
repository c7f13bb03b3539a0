"""The plugin in PyQGIS: layers as the project has them, progress, cancel and styles."""

import json
import sys
from pathlib import Path

import pytest
from osgeo import gdal
from qgis import core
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
    values = values | {"INPUT": hillside(), "OUTPUT": core.QgsProcessing.TEMPORARY_OUTPUT}
    path = processing.runAndLoadResults(f"clino:{job}", values)["OUTPUT"]
    (layer,) = (
        one for one in core.QgsProject.instance().mapLayers().values() if one.source() == path
    )
    assert layer.renderer().type() == renderer


def test_a_missing_command_is_explained(provider, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    provider.refreshAlgorithms()
    assert provider.algorithms() == []
    assert "Settings > Options" in provider.warningMessage()
    monkeypatch.undo()
    provider.refreshAlgorithms()
    assert provider.warningMessage() == ""
