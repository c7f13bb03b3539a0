"""Every format of report that clino vouches for, read back by pyogrio's own GDAL or by Python."""

import shutil
import signal
import time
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
from reports import (
    DISTINCT,
    FLAGS,
    FORMATS,
    NAMES,
    NO_CODE,
    SQUARES,
    WITHOUT_SHAPES,
    make_site,
    many_squares,
    on_a_small_disk,
    report,
    rows_of,
    square,
    sum_of,
)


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


def test_a_zones_name_labels_its_placemark(tmp_path: Path) -> None:
    make_site(tmp_path)
    zones = pyogrio.read_dataframe(tmp_path / "zones.gpkg").rename(columns={"title": "name"})
    zones.assign(parcel=2**60 + 1).to_file(tmp_path / "named.gpkg")
    succeed("stats", "dem.tif", "--zones=named.gpkg", "--report=r.kml", cwd=tmp_path)
    marks = ElementTree.parse(tmp_path / "r.kml").findall(".//{*}Placemark")
    assert [mark.findtext("{*}name") for mark in marks] == NAMES
    assert set(rows_of(tmp_path / "r.kml")["parcel"]) == {str(2**60 + 1)}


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
