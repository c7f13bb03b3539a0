"""How the QGIS plugin runs the command. That needs only two names of QGIS, so stand-ins serve."""

import os
import resource
import runpy
import sys
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest import mock

import pytest
from rasters import rough, write
from servers import Bucket, s3_server


@pytest.fixture
def run(monkeypatch: pytest.MonkeyPatch) -> Any:
    monkeypatch.setitem(sys.modules, "qgis", mock.Mock())
    monkeypatch.setitem(sys.modules, "qgis.core", mock.Mock(QgsProcessingException=RuntimeError))
    # A bare package, because the plugin's own __init__.py needs the rest of QGIS.
    package = ModuleType("clino_qgis")
    package.__path__ = [str(Path(__file__).parents[2] / "bindings/qgis/clino_qgis")]
    monkeypatch.setitem(sys.modules, "clino_qgis", package)
    return runpy.run_module("clino_qgis.running")["run"]


@pytest.fixture
def feedback() -> mock.Mock:
    return mock.Mock(isCanceled=lambda: False)


def test_a_layers_credentials_are_used_but_not_logged(
    run: Any, feedback: mock.Mock, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    with s3_server() as server:
        bucket = Bucket(server)
        bucket.put("dem.tif", write(tmp_path / "dem.tif", rough(30, 40)))
        for key, value in bucket.config.items():
            monkeypatch.setenv(key, value)
        keys = "|credential:AWS_ACCESS_KEY_ID=layers-key|credential:AWS_SECRET_ACCESS_KEY=SECRET/="
        server.signers.clear()
        report = run(["clino", "stats", f"/vsis3/{bucket.name}/dem.tif{keys}"], feedback)
        with pytest.raises(RuntimeError, match="none.tif") as raised:
            run(["clino", "stats", f"/vsis3/{bucket.name}/none.tif{keys}"], feedback)
    assert report["statistics"]["count"] == 1200
    assert {signer for _, signer in server.signers} == {"layers-key"}
    assert "dem.tif" in str(feedback.mock_calls)
    assert "SECRET" not in f"{feedback.mock_calls} {report} {raised.value}"


def test_it_runs_with_over_1024_files_open(run: Any, feedback: mock.Mock, tmp_path: Path) -> None:
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= limits[1] < 2048:
        pytest.skip("this process may not open so many files")
    dem = write(tmp_path / "dem.tif", rough(30, 40))
    resource.setrlimit(resource.RLIMIT_NOFILE, (2048, limits[1]))
    descriptors = [os.open(dem, os.O_RDONLY) for _ in range(1100)]
    try:
        assert run(["clino", "stats", str(dem)], feedback)["width"] == 40
    finally:
        for descriptor in descriptors:
            os.close(descriptor)
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
