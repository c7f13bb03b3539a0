"""Run by the QGIS desktop, for test_desktop.py: opens dialogs, and clicks Run in each."""

import json
import os
import time
import traceback
from pathlib import Path

from qgis import core, utils
from qgis.PyQt.QtCore import QTimer

# Each job, with the values that its dialog has no default for.
JOBS = {
    "stats": {},
    "hillshade": {},
    "sky-view": {},
    "openness": {},
    "landforms": {},
    "shadow": {"RADIUS": "2km", "TIME": "2027-12-21T09:00-05:00"},
    "sun-hours": {"RADIUS": "2km", "DATE": "2027-12-21"},
    "slope": {},
}


def wait_until(done, seconds=60):
    end = time.monotonic() + seconds
    while not done() and time.monotonic() < end:
        core.QgsApplication.processEvents()
        time.sleep(0.02)


def picture_of(widget, name):
    wait_until(lambda: False, 1)
    widget.grab().save(f"{os.environ['PICTURES']}/{name}.png")


def use_the_plugin():
    import processing

    assert utils.loadPlugin("clino_qgis")
    assert utils.startPlugin("clino_qgis")
    utils.iface.mainWindow().resize(1200, 800)
    dem = utils.iface.addRasterLayer(os.environ["DEM"], "dem")
    cells = {}
    for job, values in JOBS.items():
        dialog = processing.createAlgorithmDialog(f"clino:{job}", values | {"INPUT": dem.id()})
        dialog.resize(1000, 900)
        dialog.show()
        picture_of(dialog, f"{job}-dialog")
        dialog.runButton().click()
        wait_until(dialog.results)
        picture_of(dialog, f"{job}-log")
        cells[job] = dialog.results().get("COUNT")
        dialog.close()
        utils.iface.zoomFull()
        picture_of(utils.iface.mainWindow(), f"{job}-map")
    layers = core.QgsProject.instance().mapLayers().values()
    styles = {one.name(): one.renderer().type() for one in layers if one.renderer()}
    Path("found.json").write_text(json.dumps({"cells": cells, "layers": styles}))


def main():
    try:
        use_the_plugin()
    except Exception:
        traceback.print_exc(file=os.fdopen(2, "w", buffering=1))
        os._exit(1)
    os._exit(0)  # with no question about saving the project


QTimer.singleShot(0, main)
