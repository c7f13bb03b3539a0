"""Pipes, indexes of tiles and Zarr: what joins clino to other programs."""

import json
import os
import subprocess

import geopandas
import numpy as np
import pytest
import rasterio
import rioxarray  # noqa: F401 (it adds .rio)
import shapely
import xarray
from commands import run, succeed
from numpy.testing import assert_array_equal
from rasterio.transform import Affine
from rasters import UTM, cells_of, needs_driver, rough, write

import clino


@pytest.fixture
def dem(tmp_path):
    return write(tmp_path / "dem.tif", rough(200, 300), compress="lzw")


@pytest.fixture
def slope(dem):
    clino.slope_file(dem, dem.with_name("slope.tif"))
    return cells_of(dem.with_name("slope.tif"))


def piped(given, *words, tmp_path):
    (scratch := tmp_path / "scratch").mkdir(exist_ok=True)
    environment = os.environ | {"TMPDIR": str(scratch)}
    done = subprocess.run(
        ["clino", *words],
        input=given,
        capture_output=True,
        cwd=scratch,
        env=environment,
        check=False,
    )
    assert not list(scratch.iterdir())
    return done


def test_a_geotiff_with_its_directory_last_goes_through_pipes(dem, slope, tmp_path):
    with rasterio.open(dem, "r+") as file:
        file.update_tags(note="x" * 5000)
    done = piped(dem.read_bytes(), "slope", "-", "-", tmp_path=tmp_path)
    assert_array_equal(cells_of(rasterio.MemoryFile(done.stdout)), slope)
    done = piped(dem.read_bytes(), "stats", "-", "--json", tmp_path=tmp_path)
    assert json.loads(done.stdout)["statistics"]["max"] == pytest.approx(slope.max())
    assert json.loads(done.stdout)["input"] == "-"


def test_a_bad_pipe_gives_an_error_and_no_output(dem, tmp_path):
    for given in (b"", b"not a raster", dem.read_bytes()[:20000]):
        done = piped(given, "slope", "-", "-", tmp_path=tmp_path)
        assert (done.returncode, done.stdout) == (1, b"")
        assert b"scratch" not in done.stderr
    assert piped(dem.read_bytes(), "slope", "-", "-", "--json", tmp_path=tmp_path).returncode == 2


def test_a_redirected_input_is_not_overwritten(dem):
    before = dem.read_bytes()
    with dem.open("rb") as file:
        done = subprocess.run(["clino", "slope", "-", dem, "--overwrite"], stdin=file, check=False)
    assert (done.returncode, dem.read_bytes()) == (1, before)


@pytest.fixture
def tiles(dem, tmp_path):
    (tmp_path / "set").mkdir()
    for left in (0, 150):
        place = UTM * Affine.translation(left, 0)
        write(tmp_path / f"set/{left}.tif", cells_of(dem)[:, left : left + 150], place)
    return ["0.tif", "150.tif"]


def item(name, **more):
    assets = {"data": {"href": f"./{name}", "roles": ["data"]}} | more
    return {"type": "Feature", "stac_version": "1.0.0", "id": name, "assets": assets}


@pytest.mark.parametrize("name", ["index.gti.gpkg", "index.shp", "index.fgb", "index.geojson"])
def test_a_tile_index_is_a_set_of_tiles(tiles, slope, tmp_path, name):
    index = geopandas.GeoDataFrame(
        {"location": tiles}, geometry=[shapely.box(0, 0, 1, 1)] * 2, crs=32632
    )
    index.to_file(tmp_path / "set" / name)
    succeed("slope", f"set/{name}", "out.tif", cwd=tmp_path)
    assert_array_equal(cells_of(tmp_path / "out.tif"), slope)
    succeed("slope", f"set/{name}", "out/", cwd=tmp_path)
    assert_array_equal(cells_of(tmp_path / "out/150.tif"), slope[:, 150:])
    assert run(
        "stats", f"set/{name}", "--report", f"set/{name}", "--overwrite", cwd=tmp_path
    ).status
    (tmp_path / "set/0.tif").unlink()
    assert run("stats", f"set/{name}", cwd=tmp_path).failed_with("0.tif")


def test_stac_items_are_a_set_of_tiles(tiles, slope, tmp_path):
    mask = {"href": "mask.tif", "roles": ["data-mask"]}
    items = [
        item(name, mask=mask, look={"href": "a.png", "roles": ["thumbnail"]}) for name in tiles
    ]
    for name, one in zip(tiles, items, strict=True):
        (tmp_path / f"set/{name}.json").write_text(json.dumps(one))
    links = [{"rel": "item", "href": f"{name}.json"} for name in tiles]
    forms = {
        "items.json": json.dumps({"type": "FeatureCollection", "features": items}),
        "list.json": "\ufeff" + json.dumps(items, indent=2).replace("\n", "\r\n"),
        "items.ndjson": "\n".join(map(json.dumps, items)),
        "catalog.json": json.dumps({"stac_version": "1.0.0", "type": "Catalog", "links": links}),
    }
    for name, text in forms.items():
        (tmp_path / "set" / name).write_text(text)
        assert_array_equal(clino.open(tmp_path / "set" / name).read(), slope)

    page = {"type": "FeatureCollection", "features": items[:1], "links": [{"rel": "next"}]}
    (tmp_path / "set/page.json").write_text(json.dumps(page))
    assert run("stats", tmp_path / "set/page.json").failed_with("one page")
    unclear = item("0.tif") | {"assets": {"dsm": {"href": "0.tif"}, "dtm": {"href": "150.tif"}}}
    (tmp_path / "set/two.json").write_text(json.dumps(unclear))
    assert run("stats", tmp_path / "set/two.json").failed_with("dsm")


def test_a_zarr_store_opens_in_xarray_with_its_crs_and_unit(dem, slope, tmp_path):
    needs_driver("Zarr")
    succeed("slope", dem, tmp_path / "out.zarr")
    with xarray.open_zarr(tmp_path / "out.zarr", decode_coords="all") as store:
        (found,) = store.data_vars.values()
        assert (found.rio.crs, found.rio.transform()) == (rasterio.CRS.from_epsg(32632), UTM)
        assert found.attrs["units"].startswith("degree")
        assert_array_equal(found, slope.astype(np.float32))


def test_the_version_names_gdal():
    assert "GDAL 3." in succeed("--version").out
