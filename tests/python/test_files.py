import json
import os
import re
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest
import rasterio

import clino


def test_a_file_is_the_commands_byte_for_byte(root, tmp_path, command):
    dem = root / "data/jacksboro.tif"
    flags = ["--units", "percent", "--classes", "avalanche", "--co", "COMPRESS=LZW", "--json"]
    printed = json.loads(command("slope", dem, tmp_path / "a.tif", *flags).stdout)
    report = clino.slope_file(
        dem,
        tmp_path / "b.tif",
        classes="avalanche",
        units="percent",
        co={"COMPRESS": "LZW"},
        also={"tri": tmp_path / "tri.tif"},
    )
    assert (tmp_path / "a.tif").read_bytes() == (tmp_path / "b.tif").read_bytes()
    assert (report["statistics"], report["classes"]) == (printed["statistics"], printed["classes"])
    clino.tri_file(dem, tmp_path / "alone.tif", co=["COMPRESS=LZW"])
    assert (tmp_path / "tri.tif").read_bytes() == (tmp_path / "alone.tif").read_bytes()


def test_a_preview_is_the_commands(root, tmp_path, command):
    command("stats", root / "data/cone.tif", "--preview", tmp_path / "a.png")
    clino.stats(root / "data/cone.tif", preview=tmp_path / "b.png")
    assert (tmp_path / "a.png").read_bytes() == (tmp_path / "b.png").read_bytes()


def test_stats_are_numpys(root, tmp_path):
    clino.slope_file(root / "data/jacksboro.tif", tmp_path / "slope.tif")
    with rasterio.open(tmp_path / "slope.tif") as file:
        slope = file.read(1).astype(float)
        _, latitudes = file.transform @ (0, np.indices(slope.shape)[0] + 0.5)
    areas = np.cos(np.radians(latitudes))
    report = clino.stats(root / "data/jacksboro.tif", classes=[10, 20])
    mean = np.average(slope, weights=areas)
    assert report["statistics"]["mean"] == pytest.approx(mean, abs=1e-4)
    variance = np.average((slope - mean) ** 2, weights=areas)
    assert report["statistics"]["stddev"] == pytest.approx(variance**0.5, abs=1e-4)
    assert report["classes"][2]["cells"] == (slope >= 20).sum()
    assert report.keys() <= clino.Report.__annotations__.keys()


def test_errors_and_warnings_speak_of_keywords(root, tmp_path):
    with pytest.raises(clino.InputError, match="give cell_size"):
        clino.stats(root / "tests/cases/no_geotransform.tif")
    with pytest.warns(clino.ClinoWarning, match="; z_unit gives") as caught:
        clino.slope_file(root / "tests/cases/feet_untagged.tif", tmp_path / "out.tif")
    assert caught[0].filename == __file__
    with pytest.raises(OSError, match="; overwrite replaces"):
        clino.slope_file(root / "data/cone.tif", tmp_path / "out.tif")


@pytest.mark.parametrize(
    ("progress", "raised"),
    [
        (lambda _: False, clino.Cancelled),
        (lambda _: 1 / 0, ZeroDivisionError),
        (lambda _: os.kill(os.getpid(), signal.SIGINT), KeyboardInterrupt),
    ],
)
def test_a_stopped_job_leaves_nothing(progress, raised, root, tmp_path):
    with pytest.raises(raised):
        clino.slope_file(
            root / "data/jacksboro.tif", tmp_path / "out.tif", progress=progress, check=True
        )
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("order", ["rasterio, clino", "clino, rasterio"])
def test_beside_rasterios_own_gdal(order, root, tmp_path):
    script = f"""
import {order}
with rasterio.open("{root}/tests/cases/web_mercator.tif") as dem:
    report = clino.slope_file(dem.name, "{tmp_path}/slope.tif", edges="extrapolate")
    with rasterio.open("{tmp_path}/slope.tif") as slope:
        print(slope.crs.to_epsg(), round(float(slope.read(1).mean()), 1), report["warnings"])
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert (done.stdout, done.stderr) == ("3857 30.0 []\n", "")


def test_the_manuals_examples_run(root, tmp_path, monkeypatch):
    manual = (root / "docs/library.md").read_text()
    (tmp_path / "data").symlink_to(root / "data")
    monkeypatch.chdir(tmp_path)
    names = {}
    examples = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    assert len(examples) > 2
    for example in examples:
        if "cupy" not in example:  # test_gpu.py runs that one
            exec(example, names)
    # CTest builds and runs this one.
    assert (root / "example/steep.cpp").read_text().partition("\n\n")[2] in manual
    in_c = (root / "example/window.c").read_text().partition("\n\n")[2]
    assert in_c in (root / "docs/c.md").read_text()


def test_an_output_may_not_pose_as_a_part_of_the_input(root, tmp_path):
    dem = shutil.copy(root / "data/cone.tif", tmp_path)
    for suffix in (".ovr", ".msk"):
        with pytest.raises(clino.OutputError, match="part of the input"):
            clino.slope_file(dem, f"{dem}{suffix}")
