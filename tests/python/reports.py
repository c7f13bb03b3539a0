"""A site with zones, and the means to write and read its reports."""

import contextlib
import csv
import json
import re
import shutil
import sqlite3
import subprocess
import zipfile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import geopandas
import numpy as np
import pandas
import pyogrio
import pytest
import shapely
from commands import run
from rasters import UTM, write

TABLE = (Path(__file__).parents[2] / "docs/reports.md").read_text().partition("## Formats")[2]
FORMATS = re.findall(
    r"`\.([a-z.]+)`", " ".join(re.findall(r"^\| (`\..*?) \|", TABLE.partition("\n## ")[0], re.M))
)
DISTINCT = [one for one in FORMATS if one not in ("txt", "dat", "db", "geojsons", "shz")]
TEXT = ("csv", "txt", "dat", "tsv")
WITHOUT_SHAPES = (*TEXT, "json", "xlsx", "ods")
NAMES = ["Škofja Loka 東京", 'a]]>b <&> "c",\td', "Škofja Loka 東京"]
NO_CODE = "+proj=laea +lat_0=46 +lon_0=9 +x_0=500000 +y_0=5100000 +ellps=WGS84"
FLAGS = ["--zones=zones.gpkg", "--zone-field=title", "--distance=map", "--classes=30,50"]


def square(column: int, row: int, side: int) -> Any:
    return shapely.box(*(UTM @ (column, row + side)), *(UTM @ (column + side, row)))


SQUARES = [square(2, 2, 10), square(20, 5, 20), square(50, 30, 5)]


def make_site(
    folder: Path, crs: str = "EPSG:32632", shapes: Any = SQUARES, names: Any = NAMES
) -> None:
    """A plane of 45 degrees with cells of 10 m, and zones on it."""
    write(folder / "dem.tif", 1000 + 10 * np.indices((50, 60), np.float32)[1], UTM, crs)
    zones = geopandas.GeoDataFrame({"title": names}, geometry=list(shapes), crs=crs)
    zones.to_file(folder / "zones.gpkg", promote_to_multi=False)


def report(folder: Path, name: str, *flags: str, largest_file: int | None = None) -> Any:
    words = ["stats", "dem.tif", f"--report={name}", *FLAGS, *flags]
    outcome = run(*words, cwd=folder, largest_file=largest_file)
    if "This GDAL cannot write" in outcome.err:
        pytest.skip(f"this GDAL has no driver for {name}")
    return outcome


def rows_of(path: Path) -> Any:
    ending = path.name.partition(".")[2]
    if ending in TEXT:
        with path.open(newline="", encoding="utf-8") as file:
            rows = list(csv.DictReader(file, delimiter="\t" if ending == "tsv" else ","))
        return pandas.DataFrame(rows)
    if ending == "json":
        return pandas.DataFrame(json.loads(path.read_bytes())["zones"])
    if ending in ("kml", "kmz"):
        text = zipfile.ZipFile(path).read("doc.kml") if ending == "kmz" else path.read_bytes()
        marks = ElementTree.fromstring(text).findall(".//{*}Placemark")
        rows = [{one.get("name"): one.text for one in m.findall(".//{*}SimpleData")} for m in marks]
        rings = [mark.findtext(".//{*}coordinates") for mark in marks]
        shapes = [
            ring and shapely.Polygon([tuple(map(float, xy.split(","))) for xy in ring.split()])
            for ring in rings
        ]
        return geopandas.GeoDataFrame(rows, geometry=shapes, crs="EPSG:4326")
    if ending == "parquet":  # which pyogrio's GDAL cannot read
        subprocess.run(["ogr2ogr", f"{path}.gpkg", path], check=True)
        rows = pyogrio.read_dataframe(f"{path}.gpkg")
        Path(f"{path}.gpkg").unlink()
        return rows
    if ending in ("sqlite", "db"):  # which lists no table that lacks geometry
        return pyogrio.read_dataframe(path, layer=path.stem)
    return pyogrio.read_dataframe(path, encoding="utf-8" if ending in ("mif", "tab") else None)


def sum_of(rows: Any, column: str) -> float:
    return float(pandas.to_numeric(rows[column]).sum())


def many_squares(folder: Path, count: int) -> None:
    shapes = [square(k % 55, k // 55 % 45, 2 + k % 3) for k in range(count)]
    make_site(folder, shapes=shapes, names=[f"parcel {k}" for k in range(count)])


def on_a_small_disk(folder: Path, free_bytes: int, line: str) -> int:
    """Runs the shell's line in a copy of the folder with so much free, and copies it back."""
    script = f"""set -e; mkdir ../disk; mount -t tmpfs -o size=8m none ../disk
        cp -a . ../disk/files; cd ../disk/files
        fallocate -l $(($(df -B1 --output=avail . | tail -1) - {free_bytes})) ../fill
        status=0; {line} || status=$?
        rm -r "$OLDPWD"; cp -a . "$OLDPWD"; exit $((100 + status))"""
    done = subprocess.run(["unshare", "-Urm", "sh", "-c", script], cwd=folder, capture_output=True)
    shutil.rmtree(folder.parent / "disk", ignore_errors=True)
    if done.returncode < 100:
        pytest.skip("a small disk needs a user namespace with mounts")
    return done.returncode - 100


def dump_of(path: Path) -> list[str]:
    with contextlib.closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return list(database.iterdump())
