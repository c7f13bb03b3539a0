"""A report's layer, among layers and fields that other programs wrote."""

import contextlib
import shutil
import sqlite3
from pathlib import Path

import geopandas
import pandas
import pyogrio
import pytest
import shapely
from commands import all_files, run, succeed
from rasters import UTM, rough, write
from reports import (
    FLAGS,
    SQUARES,
    dump_of,
    make_site,
    many_squares,
    on_a_small_disk,
    report,
)

import clino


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
    wider = ["--measure=tri,tpi", "--percentiles=10,25,50,75,90"]
    assert report(folder, "zones.gpkg", *flags, *wider).status == 0
    before = dump_of(folder / "zones.gpkg")
    # The old, wider layer goes to the journal, so this needs more than the new layer's size.
    line = f"clino stats dem.tif --report=zones.gpkg {' '.join(FLAGS + flags)} 2>>../../errors"
    for kilobytes in range(1000, 4000, 100):
        if on_a_small_disk(folder, kilobytes << 10, line) == 0:
            break
        assert dump_of(folder / "zones.gpkg") == before, kilobytes
        assert set(all_files(folder)) == {"dem.tif", "zones.gpkg"}
    assert "disk is full" in (tmp_path / "errors").read_text()
    assert "p50" not in pyogrio.read_dataframe(folder / "zones.gpkg", layer="r")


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


@pytest.fixture
def site(tmp_path):
    square = shapely.box(*UTM @ (2, 6), *UTM @ (6, 2))
    parcels = geopandas.GeoDataFrame({"владелец": ["Иван"]}, geometry=[square], crs=32632)
    parcels.to_file(tmp_path / "project.gpkg", layer="parcels", dataset_options={"VERSION": "1.4"})
    return write(tmp_path / "dem.tif", 500 + rough(9, 9)), tmp_path / "project.gpkg"


def test_the_same_command_runs_again_after_another_program_saves_its_layer(site):
    dem, project = site
    for _ in range(2):
        clino.stats(dem, zones=project, report=project, report_layer="steep", overwrite=True)
        steep = geopandas.read_file(project, layer="steep")
        assert list(steep["area_m2"]) == [1600]
        steep.to_file(project, layer="steep")


def test_mapinfo_gets_names_that_can_be_read(site, tmp_path):
    dem, project = site
    clino.stats(dem, zones=project, report=tmp_path / "steep.tab")
    assert list(geopandas.read_file(tmp_path / "steep.tab", encoding="utf-8")["field_1"]) == [
        "Иван"
    ]
