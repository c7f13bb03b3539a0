"""Inputs on a web server."""

import collections
import signal
import subprocess
import time
import zipfile

import numpy as np
import pytest
import rasterio
from numpy.testing import assert_array_equal
from rasterio.transform import Affine
from rasters import UTM, cells_of, files_in, rough, write
from servers import WebServer

import clino

QUICKLY = {"GDAL_HTTP_RETRY_DELAY": 0.002}
LAYOUTS = {
    "cog.tif": {"driver": "COG", "compress": "deflate", "overviews": "none", "blocksize": 256},
    "lzw.tif": {"compress": "lzw", "tiled": True},
    "strips.tif": {},
    "erdas.img": {"driver": "HFA"},
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    for name, layout in LAYOUTS.items():
        write(folder / name, rough(1500, 2000), **layout)
    clino.slope_file(folder / "cog.tif", folder / "slope.tif")
    return folder


@pytest.fixture
def server(site):
    with WebServer(site) as ours:
        yield ours


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_whole_job_fetches_each_byte_once(server, site, tmp_path, name):
    clino.slope_file(f"{server.url}/{name}", tmp_path / "o.tif", threads=4)
    assert_array_equal(cells_of(tmp_path / "o.tif"), cells_of(site / "slope.tif"))
    assert server.sent() <= 1.1 * (site / name).stat().st_size


def test_a_box_fetches_its_own_blocks(server, site, tmp_path):
    box = (*(UTM @ (600, 900)), *(UTM @ (900, 600)))
    clino.slope_file(f"{server.url}/cog.tif", tmp_path / "o.tif", bbox=box)
    assert_array_equal(cells_of(tmp_path / "o.tif"), cells_of(site / "slope.tif")[600:900, 600:900])
    with rasterio.open(site / "cog.tif") as file:
        needed = sum(file.block_size(1, row, column) for row in (2, 3) for column in (2, 3))
    assert len(server.asked) <= 20
    assert server.sent() <= 1.2 * needed


def test_a_server_without_ranges_is_read_once(server, site, tmp_path):
    server.has_ranges = False
    clino.slope_file(f"{server.url}/cog.tif", tmp_path / "o.tif", threads=4)
    assert_array_equal(cells_of(tmp_path / "o.tif"), cells_of(site / "slope.tif"))
    assert sum(asked.method == "GET" for asked in server.asked if asked.name == "cog.tif") <= 2


@pytest.mark.parametrize("fault", [429, 500, 503, "hang up"])
def test_faults_are_retried_and_then_named(server, site, tmp_path, fault):
    tries = collections.Counter()

    def twice(asked):
        key = asked.method, asked.name, asked.first
        tries[key] += 1
        return fault if tries[key] <= 2 else None

    server.fault = twice
    clino.slope_file(f"{server.url}/cog.tif", tmp_path / "o.tif", config=QUICKLY)
    assert_array_equal(cells_of(tmp_path / "o.tif"), cells_of(site / "slope.tif"))

    for name in LAYOUTS:
        server.fault = lambda asked: fault if asked.first > 100_000 else None
        with pytest.raises(clino.InputError, match=f"{name}: the network") as raised:
            clino.slope_file(f"{server.url}/{name}", tmp_path / "p.tif", config=QUICKLY)
        assert ("dropped" if fault == "hang up" else f"HTTP {fault}") in str(raised.value)
        assert "damaged" not in str(raised.value)
    assert list(files_in(tmp_path)) == ["o.tif"]


@pytest.mark.parametrize("status", [403, 404])
def test_a_refusal_is_not_retried(server, status):
    server.fault = lambda _: status
    with pytest.raises(clino.InputError, match=f"HTTP {status}"):
        clino.stats(f"{server.url}/cog.tif")
    assert sum(asked.name == "cog.tif" for asked in server.asked) <= 3

    server.fault = lambda asked: status if asked.first > 100_000 else None  # a link that expires
    with pytest.raises(clino.InputError, match=f"(refuses|no such file) .HTTP {status}"):
        clino.stats(f"{server.url}/cog.tif")


@pytest.mark.parametrize("side", ["a.tif.aux.xml", "b.prj", "c.tif.msk"])
def test_a_side_file_that_fails_is_not_taken_for_absent(tmp_path, side):
    heights = rough(40, 50)
    write(tmp_path / "a.tif", heights)
    (tmp_path / "a.tif.aux.xml").write_text(
        '<PAMDataset><PAMRasterBand band="1"><Scale>0.1</Scale></PAMRasterBand></PAMDataset>'
    )
    write(tmp_path / "b.bil", heights, Affine(0.001, 0, 7, 0, -0.001, 46), "EPSG:4326", "EHdr")
    write(tmp_path / "c.tif", heights)
    with (
        rasterio.Env(GDAL_TIFF_INTERNAL_MASK=False),
        rasterio.open(tmp_path / "c.tif", "r+") as file,
    ):
        file.write_mask(heights > 0)
    name = {"a": "a.tif", "b": "b.bil", "c": "c.tif"}[side[0]]
    with WebServer(tmp_path) as server:
        url = f"{server.url}/{name}"
        assert clino.stats(url)["statistics"] == clino.stats(tmp_path / name)["statistics"]
        server.fault = lambda asked: 503 if asked.name == side else None
        with pytest.raises(clino.InputError, match=f"{side}.*503"):
            clino.stats(url, config=QUICKLY)


def test_a_stalled_server_times_out(server):
    server.fault = lambda asked: "stall" if asked.first > 0 else None
    patience = {"GDAL_HTTP_TIMEOUT": 1, "GDAL_HTTP_MAX_RETRY": 0}
    with pytest.raises(clino.InputError, match="network"):
        clino.stats(f"{server.url}/cog.tif", config=patience)


@pytest.mark.parametrize(("number", "first"), [(signal.SIGINT, 0), (signal.SIGTERM, 100_000)])
def test_a_signal_ends_a_job_that_waits(server, tmp_path, number, first):
    def stalls(asked):
        return asked.method == "GET" and asked.first >= first

    server.fault = lambda asked: "stall" if stalls(asked) else None
    with subprocess.Popen(["clino", "slope", f"{server.url}/cog.tif", tmp_path / "o.tif"]) as job:
        while not any(map(stalls, server.asked)) and job.poll() is None:
            time.sleep(0.01)
        job.send_signal(number)
        assert job.wait(10) in (-number, 128 + number)  # well before the stall would time out
    assert list(files_in(tmp_path)) == []


def test_secrets_stay_out_of_all_that_is_written(server, tmp_path):
    url = server.url.replace("//", "//user:SECRET@") + "/cog.tif?signature=SECRET"
    server.fault = lambda asked: None if asked.query == "signature=SECRET" else 403
    flags = ["--config=GDAL_HTTP_RETRY_DELAY=0.002", "--config=GDAL_HTTP_HEADERS=X-Key: SECRET"]

    def run(*words):
        done = subprocess.run(["clino", *words, *flags], capture_output=True, cwd=tmp_path)
        assert b"SECRET" not in done.stdout + done.stderr
        return done.returncode

    assert run("slope", url, "o.tif", "--json", "--preview=o.png") == 0
    assert run("slope", url, "out/", "--json") == 0
    assert run("slope", url, "out/", "--resume") == 0
    assert run("slope", url, url, "--overwrite") == 1
    assert run("slope", url, "--band=SECRE") == 2
    server.fault = lambda asked: 500 if asked.first > 0 else None
    assert run("slope", url, "p.tif", "--json") == 1
    assert run("slope", url, "other/", "--json") == 1
    assert not any(b"SECRET" in path.read_bytes() for path in tmp_path.rglob("*.*"))


def test_a_vrt_an_archive_and_zones_may_be_remote(server, site, tmp_path):
    source = '<SimpleSource><SourceFilename relativeToVRT="{}">{}</SourceFilename></SimpleSource>'
    vrt = (
        '<VRTDataset rasterXSize="2000" rasterYSize="1500"><SRS>EPSG:32632</SRS>'
        "<GeoTransform>500000,10,0,5100000,0,-10</GeoTransform>"
        '<VRTRasterBand dataType="Float32" band="1">{}</VRTRasterBand></VRTDataset>'
    )
    (site / "there.vrt").write_text(vrt.format(source.format(1, "cog.tif")))
    (tmp_path / "here.vrt").write_text(
        vrt.format(source.format(0, f"/vsicurl/{server.url}/cog.tif"))
    )
    with zipfile.ZipFile(site / "dem.zip", "w") as archive:
        archive.write(site / "lzw.tif", "lzw.tif")
    write(site / "zones.tif", np.indices((1500, 2000), np.int16)[0] // 500, compress="deflate")
    expected = clino.stats(site / "cog.tif", zones=site / "zones.tif")["zones"]
    for name in (
        f"{server.url}/there.vrt",
        tmp_path / "here.vrt",
        f"/vsizip//vsicurl/{server.url}/dem.zip/lzw.tif",
    ):
        server.fault = lambda _: None
        assert clino.stats(name, zones=f"{server.url}/zones.tif")["zones"] == expected
        server.fault = lambda asked: 503 if 1e6 < asked.first < 7e6 else None
        with pytest.raises(clino.InputError, match="503"):
            clino.stats(name, config=QUICKLY)


@pytest.mark.parametrize("fault", [500, "hang up", 404])
def test_a_tile_that_fails_is_made_good_by_resume(tmp_path, fault):
    heights, names = rough(300, 450), [f"{k}.tif" for k in range(6)]
    for k, name in enumerate(names):
        y, x = 150 * (k // 3), 150 * (k % 3)
        write(tmp_path / name, heights[y : y + 150, x : x + 150], UTM @ Affine.translation(x, y))
    with WebServer(tmp_path) as server:
        urls = [f"{server.url}/{name}" for name in names]
        server.fault = lambda asked: (
            fault if asked.name == "0.tif" and (asked.first > 0 or fault == 404) else None
        )
        with pytest.raises(clino.TilesError, match=urls[0]):
            clino.slope_tiles(urls, tmp_path / "out", config=QUICKLY)
        assert sorted(files_in(tmp_path / "out")) == names[1:]
        with pytest.raises(clino.InputError, match=urls[0]):
            clino.slope_file(urls, tmp_path / "mosaic.tif", config=QUICKLY)

        server.fault = lambda _: None
        counts = clino.slope_tiles(urls, tmp_path / "out", resume=True)["tiles"]
        assert (counts["written"], counts["kept"]) == (4, 2)
        clino.slope_file(urls, tmp_path / "mosaic.tif")
    for output in "out/slope.vrt", "mosaic.tif":
        assert_array_equal(cells_of(tmp_path / output), clino.slope(heights, 10))


def test_one_output_can_be_piped(site, tmp_path, command):
    for words in ["slope", "--format=GTiff"], ["gdaldem", "slope", "-of", "GTiff"]:
        (tmp_path / "o.tif").write_bytes(command(*words, site / "cog.tif", "/vsistdout/").stdout)
        inner = np.s_[1:-1, 1:-1]
        assert_array_equal(cells_of(tmp_path / "o.tif")[inner], cells_of(site / "slope.tif")[inner])
