"""Every format of report that clino vouches for, read back by pyogrio's own GDAL or by Python."""

import contextlib
import csv
import json
import re
import shutil
import signal
import sqlite3
import subprocess
import time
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
from commands import all_files, finish, run, start, succeed
from rasterio.transform import Affine
from rasters import UTM, rough, write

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


@pytest.mark.parametrize(
    ("ending", "crs"),
    [pytest.param(ending, "EPSG:32632", id=ending) for ending in FORMATS]
    + [
        pytest.param(ending, NO_CODE, id=f"{ending}, no EPSG code")
        for ending in DISTINCT
        if ending not in WITHOUT_SHAPES
    ],
)
def test_each_format_keeps_text_numbers_and_places(tmp_path: Path, ending: str, crs: str) -> None:
    make_site(tmp_path, crs)
    outcome = report(tmp_path, f"r.{ending}")
    assert outcome.status == 0, outcome.err
    rows = rows_of(tmp_path / f"r.{ending}")
    assert set(rows["zone"]) == set(NAMES)
    assert sum_of(rows, "count") == 100 + 400 + 25
    assert sum_of(rows, "area_m2") == pytest.approx(52_500)
    assert pandas.to_numeric(rows["mean"]).tolist() == pytest.approx([45] * len(rows))
    if ending not in WITHOUT_SHAPES:
        assert sorted(rows["title"]) == sorted(NAMES)
        found = sorted(rows.to_crs(crs).geometry, key=lambda shape: shape.bounds)
        assert max(map(shapely.hausdorff_distance, found, SQUARES)) < 0.05

    before = all_files(tmp_path)
    assert report(tmp_path, f"r.{ending}").failed_with("already")
    assert all_files(tmp_path) == before
    for flag in "--resume", "--overwrite":
        succeed("slope", "dem.tif", "out/", f"--report=r.{ending}", *FLAGS, flag, cwd=tmp_path)
    assert sum_of(rows_of(tmp_path / f"r.{ending}"), "count") == 525


@pytest.mark.parametrize("ending", DISTINCT)
def test_each_format_keeps_rows_without_shapes_or_refuses(tmp_path: Path, ending: str) -> None:
    make_site(tmp_path, shapes=[None, *SQUARES[:2]], names=["a", "b", "c"])
    for zones, name, expected in (FLAGS[:2], "r", ["a", "b", "c"]), ([], "all", ["all"]):
        outcome = run("stats", "dem.tif", f"--report={name}.{ending}", *zones, cwd=tmp_path)
        if "This GDAL cannot write" in outcome.err:
            pytest.skip(f"this GDAL has no driver for {ending}")
        if ending == "fgb" and outcome.status != 0:
            assert outcome.failed_with("would leave out the rows")
        elif ending != "json" or zones:
            assert outcome.status == 0, outcome.err
            assert sorted(rows_of(tmp_path / f"{name}.{ending}")["zone"]) == expected


def many_squares(folder: Path, count: int) -> None:
    shapes = [square(k % 55, k // 55 % 45, 2 + k % 3) for k in range(count)]
    make_site(folder, shapes=shapes, names=[f"parcel {k}" for k in range(count)])


@pytest.mark.parametrize("ending", DISTINCT)
def test_each_format_fails_whole_under_a_limit_on_file_sizes(tmp_path: Path, ending: str) -> None:
    many_squares(tmp_path, 300)
    assert report(tmp_path, f"r.{ending}").status == 0
    before = all_files(tmp_path)
    largest = max(len(data) for name, data in before.items() if name.startswith("r."))
    for limit in 100, largest // 2, largest - 100:
        outcome = report(tmp_path, f"r.{ending}", "--overwrite", largest_file=limit)
        assert outcome.failed_with(f"r.{ending}"), limit
        assert all_files(tmp_path) == before, limit


def on_a_small_disk(folder: Path, free_bytes: int, line: str) -> int:
    """Runs the shell's line in a copy of the folder on a disk with so much free, and copies it back."""
    script = f"""set -e; mkdir ../disk; mount -t tmpfs -o size=8m none ../disk; cp -a . ../disk/files
        cd ../disk/files; fallocate -l $(($(df -B1 --output=avail . | tail -1) - {free_bytes})) ../fill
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


@pytest.mark.skipif(not shutil.which("unshare"), reason="a small disk needs unshare")
@pytest.mark.parametrize("ending", DISTINCT)
def test_each_format_is_old_or_whole_on_a_full_disk(tmp_path: Path, ending: str) -> None:
    folder, name = tmp_path / "files", f"r.{ending}"
    folder.mkdir()
    many_squares(folder, 300)
    assert report(folder, name, "--where=slope>80").status == 0
    before = all_files(folder)
    size = sum(len(data) for key, data in before.items() if key.startswith("r."))
    line = f"clino stats dem.tif --report={name} --overwrite {' '.join(FLAGS)}"
    for share in 0.1, 0.5, 0.9, 1.1, 1.3, 1.6, 2, 8:
        if (status := on_a_small_disk(folder, max(int(share * size), 4096), line)) == 0:
            break
        assert status == 1 and all_files(folder) == before, share
    assert share > 0.1
    assert sum_of(rows_of(folder / name), "count") == 100 * (4 + 9 + 16)


@pytest.mark.parametrize(
    ("name", "site", "flags", "words"),
    [
        ("r.shp", {"names": ["é" * 128, "b", "c"]}, [], "cut the field title"),
        ("r.tab", {"names": ["x" * 255, "b", "c"]}, [], "cut the field title"),
        ("r.shp", {"shapes": [*SQUARES[:2], SQUARES[2].centroid]}, [], "cannot mix"),
        ("r.shp", {}, ["--percentiles=" + ",".join(str(k / 4) for k in range(300))], "columns"),
        ("r.gml", {"names": ["a\x01", "b", "c"]}, [], "control character"),
        ("r.kml", {"crs": "+proj=eqc +R=3396190"}, [], "no place in WGS 84"),
        ("r.geojson", {"crs": "+proj=eqc +R=3396190"}, [], "no place in WGS 84"),
        ("r.dxf", {}, [], "cannot write --report"),
        ("r.tif", {}, [], "cannot write --report"),
        ("r.csv", {}, ["--report-layer=a"], "no layers"),
    ],
)
def test_what_a_format_cannot_hold_is_refused_before_the_pass(
    tmp_path: Path, name: str, site: dict[str, Any], flags: list[str], words: str
) -> None:
    make_site(tmp_path, **site)
    crs = site.get("crs", "EPSG:32632")
    # The pass would find that this file's blocks are damaged.
    heights = np.random.default_rng(1).normal(1000, 1, (600, 600)).astype(np.float32)
    data = bytearray(
        write(tmp_path / "dem.tif", heights, UTM, crs, compress="deflate").read_bytes()
    )
    data[len(data) // 5 : len(data) // 5 + 500] = bytes(500)
    (tmp_path / "dem.tif").write_bytes(data)
    assert run("slope", "dem.tif", "o.tif", cwd=tmp_path).failed_with("damaged")
    outcome = run("slope", "dem.tif", "o.tif", f"--report={name}", *FLAGS, *flags, cwd=tmp_path)
    assert outcome.status != 0 and words in outcome.err, outcome.err
    assert set(all_files(tmp_path)) == {"dem.tif", "zones.gpkg"}


def test_a_shapefiles_short_names_still_say_what_they_hold(tmp_path: Path) -> None:
    make_site(tmp_path)
    assert report(tmp_path, "r.shp", "--area-unit=acre", "--measure=aspect").status == 0
    rows = rows_of(tmp_path / "r.shp")
    assert sum_of(rows, "a_30_50") == pytest.approx(52_500 / 4046.8564224)
    assert (sum_of(rows, "n_30_50"), sum_of(rows, "n_50_up")) == (525, 0)
    assert rows["asp_mean"].tolist() == pytest.approx([270] * 3)
    assert rows["p_30_50"].tolist() == pytest.approx([100] * 3)


def test_a_raster_zones_share_of_a_clip_is_the_same_in_a_folder_job(tmp_path: Path) -> None:
    (tmp_path / "tiles").mkdir()
    for k in range(3):
        write(tmp_path / f"tiles/{k}.tif", rough(20, 20), UTM @ Affine.translation(20 * k, 0))
    write(tmp_path / "ids.tif", np.ones((20, 60), np.uint8))
    ends = [square(0, 0, 20).buffer(-50, join_style="mitre"), square(45, 5, 10)]
    geopandas.GeoSeries(ends, crs="EPSG:32632").to_file(tmp_path / "clip.gpkg")
    flags = ["--zones=ids.tif", "--clip=clip.gpkg", "--distance=map", "--json"]
    for job in ["stats", "tiles"], ["slope", "tiles", "out/"]:
        (zone,) = run(*job, *flags, cwd=tmp_path).report()["zones"]
        assert zone["share"] == pytest.approx(2 * 100 / (50 * 10)), job  # of the clip's bounds


def test_zones_reach_every_grid_of_a_mixed_set(tmp_path: Path) -> None:
    """Two tiles in each of three UTM zones, one of them across 180 degrees."""
    (tmp_path / "tiles").mkdir()
    boxes = []
    for code, x in (32632, 500_000), (32633, 500_000), (32660, 732_000):
        for k, cell in enumerate([20, 30]):
            place = Affine(cell, 0, x + 5000 * k, 0, -cell, 5_100_000)
            write(tmp_path / f"tiles/{code}_{k}.tif", rough(40, 40), place, f"EPSG:{code}")
            box = shapely.box(*(place @ (5, 15)), *(place @ (15, 5)))
            boxes += geopandas.GeoSeries([box], crs=code).to_crs(3832).tolist()
    zones = geopandas.GeoDataFrame({"name": list("abcdea")}, geometry=boxes, crs=3832)
    zones.to_file(tmp_path / "zones.gpkg")
    flags = ["--zones=zones.gpkg", "--zone-field=name", "--coverage=center", "--json"]
    found = run("stats", "tiles", *flags, cwd=tmp_path).report()["zones"]
    assert [zone["count"] for zone in found] == [200, 100, 100, 100, 100]


def layers_of(path: Path) -> list[str]:
    return sorted(pyogrio.list_layers(path)[:, 0])


def test_a_report_joins_the_file_of_its_zones(tmp_path: Path) -> None:
    make_site(tmp_path)
    project = tmp_path / "zones.gpkg"
    parcels = pyogrio.read_dataframe(project)
    flags = ["--zone-layer=zones", "--report-layer=Steep ground"]
    assert report(tmp_path, "zones.gpkg", *flags, "--where=slope>80").status == 0
    assert report(tmp_path, "zones.gpkg", *flags).failed_with("already has a layer Steep ground")
    assert report(tmp_path, "zones.gpkg", *flags, "--overwrite").status == 0
    assert layers_of(project) == ["Steep ground", "zones"]
    assert pyogrio.read_dataframe(project, layer="zones").equals(parcels)
    near = pyogrio.read_dataframe(project, layer="Steep ground", bbox=SQUARES[1].bounds)
    assert near["count"].tolist() == [400]

    before = dump_of(project)
    for name in [], ["--report-layer=ZONES"]:
        outcome = report(tmp_path, "zones.gpkg", flags[0], *name, "--overwrite")
        assert outcome.failed_with("a file of the input")
    own_source = ["--zone-layer=Steep ground", flags[1], "--overwrite"]
    assert report(tmp_path, "zones.gpkg", *own_source).failed_with("a file of the input")
    assert dump_of(project) == before


@pytest.mark.parametrize("ending", ["gpkg", "sqlite"])
def test_other_layers_outlast_any_flag(tmp_path: Path, ending: str) -> None:
    make_site(tmp_path)
    project = tmp_path / f"project.{ending}"
    parcels = pyogrio.read_dataframe(tmp_path / "zones.gpkg")
    pyogrio.write_dataframe(parcels, project, layer="parcels")
    to_folder = ["slope", "dem.tif", "out/", f"--report={project.name}", *FLAGS]
    for flags in [], ["--resume"], ["--overwrite"]:
        succeed(*to_folder, *flags, cwd=tmp_path)
        assert layers_of(project) == ["parcels", "project"]
    before = dump_of(project)
    outcome = run(*to_folder, "--resume", "--report-layer=parcels", cwd=tmp_path)
    assert outcome.failed_with("already has a layer")
    for words in (
        ["hillshade", "dem.tif", project, "--format=GPKG", "--overwrite"],
        ["slope", "dem.tif", project, "--format=GTiff", "--overwrite"],
        ["gdaldem", "slope", "dem.tif", project, "-of", "GTiff"],
    ):
        assert run(*words, cwd=tmp_path).failed_with("other layers (parcels, project")
    assert dump_of(project) == before


def test_the_plain_tables_of_a_database_are_layers_too(tmp_path: Path) -> None:
    make_site(tmp_path)
    words = ["stats", "dem.tif", "--report=d.sqlite"]
    succeed(*words, cwd=tmp_path)
    with contextlib.closing(
        sqlite3.connect(tmp_path / "d.sqlite", isolation_level=None)
    ) as database:
        database.execute("CREATE TABLE notes AS SELECT 'mine' AS note")
        assert run(*words, "--report-layer=notes", cwd=tmp_path).failed_with("already has a layer")
        succeed(*words, "--overwrite", "--units=percent", "--distance=map", cwd=tmp_path)
        assert database.execute("SELECT note FROM notes").fetchall() == [("mine",)]
        assert database.execute("SELECT round(max) FROM d").fetchall() == [(100,)]


def test_a_report_and_a_raster_share_a_geopackage(tmp_path: Path) -> None:
    make_site(tmp_path)
    succeed("hillshade", "dem.tif", "map.gpkg", cwd=tmp_path)
    succeed("hillshade", "dem.tif", "map.gpkg", "--overwrite", cwd=tmp_path)
    assert report(tmp_path, "map.gpkg", "--overwrite").failed_with("has a raster named map")
    assert report(tmp_path, "map.gpkg", "--report-layer=table").status == 0
    with contextlib.closing(sqlite3.connect(tmp_path / "map.gpkg")) as database:
        kinds = database.execute("SELECT table_name, data_type FROM gpkg_contents").fetchall()
    assert sorted(kinds) == [("map", "tiles"), ("table", "features")]


@pytest.mark.parametrize("ending", ["xlsx", "ods"])
def test_a_workbook_with_other_sheets_is_not_replaced(tmp_path: Path, ending: str) -> None:
    make_site(tmp_path)
    pyogrio.write_dataframe(pandas.DataFrame({"cost": [1]}), tmp_path / f"b.{ending}", "Budget")
    before = all_files(tmp_path)
    assert report(tmp_path, f"b.{ending}", "--overwrite").failed_with("other layers (Budget)")
    assert all_files(tmp_path) == before


def test_a_geopackage_that_is_open_elsewhere_shows_the_new_rows(tmp_path: Path) -> None:
    make_site(tmp_path)
    assert report(tmp_path, "r.gpkg", "--where=slope>80").status == 0
    with contextlib.closing(sqlite3.connect(tmp_path / "r.gpkg", isolation_level=None)) as reader:
        reader.execute("PRAGMA journal_mode = WAL")
        reader.execute("UPDATE gpkg_contents SET description = 'edited'")
        old_log = (tmp_path / "r.gpkg-wal").read_bytes()
        assert report(tmp_path, "r.gpkg", "--overwrite").status == 0
        assert reader.execute("SELECT sum(count) FROM r").fetchall() == [(525,)]

    # A log that has lost its database must not be played into a new one.
    (tmp_path / "r.gpkg").unlink()
    (tmp_path / "r.gpkg-wal").write_bytes(old_log)
    assert report(tmp_path, "r.gpkg").status == 0
    assert not (tmp_path / "r.gpkg-wal").exists()


@pytest.mark.skipif(not shutil.which("unshare"), reason="a small disk needs unshare")
def test_a_disk_that_fills_within_the_transaction_leaves_every_layer(tmp_path: Path) -> None:
    folder = tmp_path / "files"
    folder.mkdir()
    many_squares(folder, 2000)
    flags = ["--zone-layer=zones", "--report-layer=r", "--overwrite"]
    assert report(folder, "zones.gpkg", *flags, "--where=slope>80").status == 0
    before = dump_of(folder / "zones.gpkg")
    # The old layer is in the journal too, so this needs more than the new layer's size.
    line = f"clino stats dem.tif --report=zones.gpkg {' '.join(FLAGS + flags)} 2>>../../errors"
    for kilobytes in range(600, 4000, 100):
        if on_a_small_disk(folder, kilobytes << 10, line) == 0:
            break
        assert dump_of(folder / "zones.gpkg") == before, kilobytes
        assert set(all_files(folder)) == {"dem.tif", "zones.gpkg"}
    assert "disk is full" in (tmp_path / "errors").read_text()
    assert pyogrio.read_dataframe(folder / "zones.gpkg", layer="r")["count"].min() == 4


def test_a_zones_name_labels_its_placemark(tmp_path: Path) -> None:
    make_site(tmp_path)
    zones = pyogrio.read_dataframe(tmp_path / "zones.gpkg").rename(columns={"title": "name"})
    zones.assign(parcel=2**60 + 1).to_file(tmp_path / "named.gpkg")
    succeed("stats", "dem.tif", "--zones=named.gpkg", "--report=r.kml", cwd=tmp_path)
    marks = ElementTree.parse(tmp_path / "r.kml").findall(".//{*}Placemark")
    assert [mark.findtext("{*}name") for mark in marks] == NAMES
    assert set(rows_of(tmp_path / "r.kml")["parcel"]) == {str(2**60 + 1)}


def test_a_locked_geopackage_fails_the_job_and_its_other_outputs(tmp_path: Path) -> None:
    make_site(tmp_path)
    assert report(tmp_path, "r.gpkg").status == 0
    before = all_files(tmp_path)
    with contextlib.closing(sqlite3.connect(tmp_path / "r.gpkg", isolation_level=None)) as other:
        other.execute("BEGIN")
        other.execute("SELECT * FROM r").fetchall()  # this lock stops only the last step
        words = ["slope", "dem.tif", "o.tif", "--report=r.gpkg", "--overwrite"]
        outcome = run(*words, "--config=SQLITE_BUSY_TIMEOUT=50", cwd=tmp_path)
    assert outcome.failed_with("locked")
    assert all_files(tmp_path) == before


def test_a_shapefiles_old_indexes_go_with_it(tmp_path: Path) -> None:
    make_site(tmp_path)
    assert report(tmp_path, "r.shp").status == 0
    for name in "r.qix", "r.sbn", "r.SBX", "r.cpg", "r.qml":
        (tmp_path / name).write_text("1252")
    assert report(tmp_path, "r.shp", "--overwrite").status == 0
    endings = {path.suffix for path in tmp_path.glob("r.*")}
    assert endings == {".shp", ".shx", ".dbf", ".prj", ".cpg", ".qml"}
    assert set(rows_of(tmp_path / "r.shp")["zone"]) == set(NAMES)


def test_a_large_kml_report_is_quick_and_can_be_stopped(tmp_path: Path) -> None:
    many_squares(tmp_path, 30_000)
    words = ["stats", "dem.tif", "--report=r.kml", *FLAGS]
    job = start(*words, cwd=tmp_path)
    while not (tmp_path / ".r.kml.clino-tmp/ready/r.kml").exists() and job.poll() is None:
        time.sleep(0.005)
    job.terminate()
    assert finish(job, seconds=2).status == -signal.SIGTERM
    assert set(all_files(tmp_path)) == {"dem.tif", "zones.gpkg"}
    assert (
        finish(start(*words, cwd=tmp_path), seconds=30).status == 0
    )  # quadratic time is 25 minutes
    assert (tmp_path / "r.kml").read_text().count("<Placemark") == 30_000
