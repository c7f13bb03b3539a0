"""Programs, commands and tiles of earlier releases, which tests/released/README.md describes."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

RELEASES = sorted((Path(__file__).parents[1] / "released").glob("*/"))


@pytest.fixture(params=[one for one in RELEASES if one.is_dir()], ids=lambda one: one.name)
def release(request, tmp_path, monkeypatch):
    copy = shutil.copytree(request.param, tmp_path / "release")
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


def test_the_python_program_runs(release, root):
    subprocess.run([sys.executable, "program.py", root / "data/jacksboro.tif"], check=True)


def test_commands_keep_their_status_keys_and_columns(release):
    for row in json.loads((release / "commands.json").read_text()):
        done = run(row["command"])
        assert done.returncode == row["status"], (row["command"], done.stderr)
        if row["json"]:
            assert_holds(json.loads(done.stdout), row["json"], row["command"])
        if "csv" in row:
            assert (release / "zones.csv").read_text().startswith(row["csv"])


def test_resume_keeps_the_tiles_and_adds_up_their_totals(release):
    for row in json.loads((release / "folders.json").read_text()):
        report = json.loads(run(row["command"] + " --resume --json").stdout)
        assert (report["tiles"]["kept"], report["tiles"]["written"]) == (4, 0), row["command"]
        assert_holds(report, row["json"], row["command"])
    assert {file.stat().st_mtime for file in release.glob("outputs/*/*.tif")} == {1e9}
