"""The plugin in the QGIS desktop. Pictures of its dialogs and of the map are left in build/."""

import json
import os
import socket
import subprocess
from pathlib import Path

from qgis.core import Qgis


def test_each_dialog_runs_as_it_opens(plugins, jacksboro, tmp_path):
    root = Path(__file__).resolve().parents[2]
    pictures = root / "build/qgis-pictures"
    pictures.mkdir(parents=True, exist_ok=True)
    own = {"QGIS_PLUGINPATH": plugins, "DEM": jacksboro, "PICTURES": pictures}
    # Left to itself, the desktop fetches its news and a list of plugins.
    settings = tmp_path / f"profiles/default/QGIS/QGIS{Qgis.QGIS_VERSION_INT // 10_000}.ini"
    settings.parent.mkdir(parents=True)
    with socket.socket() as nobody:
        nobody.bind(("127.0.0.1", 0))
        port = nobody.getsockname()[1]
    settings.write_text(
        f"[proxy]\nproxyEnabled=true\nproxyType=HttpProxy\nproxyHost=127.0.0.1\nproxyPort={port}\n"
    )
    subprocess.run(
        ["qgis", "--nologo", "--noversioncheck", "--profiles-path", tmp_path]
        + ["--code", Path(__file__).with_name("click_run.py")],
        env=os.environ | own,
        cwd=tmp_path,
        timeout=300,
        check=True,
    )
    found = json.loads((tmp_path / "found.json").read_text())
    jobs = [
        "stats",
        "hillshade",
        "sky-view",
        "openness",
        "landforms",
        "shadow",
        "sun-hours",
        "slope",
    ]
    assert found["cells"] == dict.fromkeys(jobs, 403 * 344)
    assert found["layers"]["Landforms"] == "paletted"
    assert found["layers"]["Slope"] == "singlebandpseudocolor"
