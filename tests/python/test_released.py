"""Programs, commands and tiles of earlier releases, which tests/released/README.md describes."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import rasterio

RELEASED = Path(__file__).parents[1] / "released"


def releases_with(name):
    folders = sorted(file.parent for file in RELEASED.glob(f"*/{name}"))
    return pytest.mark.parametrize("release", folders, ids=lambda one: one.name, indirect=True)


@pytest.fixture
def release(request, tmp_path, monkeypatch):
    copy = shutil.copytree(request.param, tmp_path / "release")
    for name in {"tiles", "world"} - {one.name for one in copy.iterdir()}:
        shutil.copytree(RELEASED / "0.1" / name, copy / name)
    for file in copy.glob("**/*.*"):
        os.utime(file, (1e9, 1e9))
    monkeypatch.chdir(copy)
    return copy


def run(command):
    return subprocess.run(["clino", *shlex.split(command)], capture_output=True, text=True)


def assert_holds(found, promised, where):
    """Keys may have been added, and null stands for any value."""
    if isinstance(promised, dict):
        for key, value in promised.items():
            assert_holds(found[key], value, f"{where}: {key}")
    elif isinstance(promised, list):
        for one, value in zip(found, promised, strict=True):
            assert_holds(one, value, where)
    elif isinstance(promised, float):
        assert found == pytest.approx(promised, rel=1e-6), where
    elif promised is not None:
        assert found == promised, where


@releases_with("program.py")
def test_the_python_program_runs(release, root):
    subprocess.run([sys.executable, "program.py", root / "data/jacksboro.tif"], check=True)


@releases_with("commands.json")
def test_commands_keep_their_status_keys_and_columns(release):
    for row in json.loads((release / "commands.json").read_text()):
        done = run(row["command"])
        assert done.returncode == row["status"], (row["command"], done.stderr)
        if row["json"]:
            assert_holds(json.loads(done.stdout), row["json"], row["command"])
        if "csv" in row:
            assert (release / "zones.csv").read_text().startswith(row["csv"])


def contents_of(file):
    """A tile that is kept has the bytes of the clino and the GDAL that wrote it."""
    if file.suffix != ".tif":
        return file.read_bytes()
    with rasterio.open(file) as tile:
        tags = {**tile.tags(), **tile.tags(1), "CLINO_VERSION": None}
        colours = tile.colorinterp[0].name == "palette" and tile.colormap(1)
        return tile.read().tobytes(), tile.profile, tags, tile.units, tile.scales, colours


@releases_with("folders.txt")
def test_resume_equals_a_fresh_run(release):
    def files_in(folder):
        return {
            file.relative_to(folder): contents_of(file)
            for file in folder.rglob("*")
            if file.is_file()
        }

    for command in (release / "folders.txt").read_text().splitlines():
        resumed = run(command + " --resume --json")
        fresh = run(command.replace("outputs/", "fresh/") + " --json")
        assert (resumed.returncode, fresh.returncode) == (0, 0), resumed.stderr + fresh.stderr
        resumed, fresh = json.loads(resumed.stdout), json.loads(fresh.stdout)
        for key in ("statistics", "classes"):
            assert resumed.get(key) == fresh.get(key), command
    assert files_in(release / "outputs") == files_in(release / "fresh")
