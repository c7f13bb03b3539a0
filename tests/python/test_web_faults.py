"""Web servers that answer in the less usual ways that RFC 9110 allows, or that it forbids."""

import email.utils
import itertools
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from commands import QUICKLY, all_files, run, succeed
from rasterio.transform import Affine
from rasters import UTM, cells_of, rough, write
from servers import Answer, Asked, WebServer, etag_of

HALVED = '<PAMDataset><PAMRasterBand band="1"><Scale>0.5</Scale></PAMRasterBand></PAMDataset>'


def ramp(rise: float, rows: int = 300, columns: int = 400) -> Any:
    """A plane that rises so many metres in each 10 m cell, so its slope is 10 * rise percent."""
    return (1000 + rise * np.indices((rows, columns))[1]).astype(np.float32)


@pytest.fixture
def web(tmp_path: Path) -> Iterator[WebServer]:
    (tmp_path / "site").mkdir()
    write(tmp_path / "site/dem.tif", ramp(2))
    with WebServer(tmp_path / "site") as server:
        server.validators = etag_of
        yield server


def steepest(name: str, *flags: str) -> Any:
    report = run("stats", name, "--units=percent", "--distance=map", "--json", QUICKLY, *flags)
    return pytest.approx(report.report()["statistics"]["max"], rel=1e-5)


def replace(path: Path, heights: Any, place: Affine = UTM) -> None:
    write(path.with_suffix(".new"), heights, place).replace(path)


@pytest.mark.parametrize("status", [400, 403, 405, 501])
def test_a_server_may_refuse_head(web: WebServer, status: int) -> None:
    web.fault = lambda asked: status if asked.method == "HEAD" else None
    assert steepest(f"{web.url}/dem.tif") == 20


def test_the_rest_of_a_short_range_is_asked_for(web: WebServer) -> None:
    web.longest_range = 5000
    assert steepest(f"{web.url}/dem.tif") == 20


def test_a_server_that_sends_a_byte_at_a_time_is_given_up(web: WebServer) -> None:
    web.longest_range = 1
    assert run("stats", f"{web.url}/dem.tif").failed_with("a few bytes at a time")
    assert len(web.asked) < 200


def test_bytes_from_elsewhere_in_the_file_are_not_used(web: WebServer) -> None:
    data = (web.folder / "dem.tif").read_bytes()
    start = Answer(206, data[:100], {"Content-Range": f"bytes 0-99/{len(data)}"})
    web.fault = lambda asked: start if asked.first > 0 else None
    assert run("stats", f"{web.url}/dem.tif", QUICKLY).failed_with("not asked for")


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_waited_for(web: WebServer, as_date: bool) -> None:
    times: list[float] = []

    def busy_once(asked: Asked) -> Answer | None:
        if asked.name != "dem.tif":
            return None
        times.append(time.monotonic())
        wait = email.utils.formatdate(time.time() + 2, usegmt=True) if as_date else "1"
        return Answer(429, b"Later.", {"Retry-After": wait}) if len(times) == 1 else None

    web.fault = busy_once
    assert steepest(f"{web.url}/dem.tif") == 20
    assert times[1] - times[0] >= 1


def test_a_wait_of_hours_is_not_begun(web: WebServer) -> None:
    web.fault = lambda _: Answer(503, headers={"Retry-After": "7200"})
    assert run("stats", f"{web.url}/dem.tif").failed_with("7200 s")


@pytest.mark.parametrize(
    "name", ["download?id=7", "get.php?id=7", "?id=7", "dem.tif?id=7", "dem.tif#a", "x?id=7#a.b"]
)
def test_a_server_that_gives_one_file_for_every_name(web: WebServer, name: str) -> None:
    web.file_for = lambda _: "dem.tif"
    assert steepest(f"{web.url}/{name}") == 20
    assert len(web.asked) <= 20


def test_a_server_that_gives_another_raster_for_every_name(web: WebServer) -> None:
    numbers = itertools.count()

    def another(asked: Asked) -> str:
        if asked.name == "dem.img":
            return asked.name
        if not (web.folder / asked.name).exists():
            write(web.folder / asked.name, np.full((300, 400), 1 + next(numbers) % 200, np.uint8))
        return asked.name

    write(web.folder / "dem.img", ramp(2), driver="HFA")
    web.file_for = another
    assert run("stats", f"{web.url}/dem.img").status in (0, 1)
    assert len(web.asked) < 500


def test_a_page_that_says_not_found_is_no_side_file(web: WebServer) -> None:
    page = Answer(200, b"<!DOCTYPE html><html><body>Not found</body></html>")
    web.fault = lambda asked: None if asked.name == "dem.tif" else page
    assert steepest(f"{web.url}/dem.tif") == 20


def test_redirections_are_followed_but_not_for_ever(web: WebServer) -> None:
    moved = {"old.tif": "/dem.tif", "loop.tif": "/loop.tif"}
    web.fault = lambda asked: (
        Answer(302, b"Moved.", {"Location": moved[asked.name]}) if asked.name in moved else None
    )
    assert steepest(f"{web.url}/old.tif") == 20
    assert run("stats", f"{web.url}/loop.tif", QUICKLY).failed_with("redirect")
    assert len(web.asked) < 200


@pytest.mark.parametrize(
    "setting", ["CPL_VSIL_CURL_ALLOWED_EXTENSIONS=.tif", "GDAL_DISABLE_READDIR_ON_OPEN=EMPTY_DIR"]
)
def test_gdals_settings_keep_side_files_from_being_asked_for(web: WebServer, setting: str) -> None:
    (web.folder / "dem.tif.aux.xml").write_text(HALVED)
    assert steepest(f"{web.url}/dem.tif", f"--config={setting}") == 20
    assert {asked.name for asked in web.asked} == {"dem.tif"}
    assert steepest(f"{web.url}/dem.tif", "--config=GDAL_DISABLE_READDIR_ON_OPEN=TRUE") == 10


def test_the_users_headers_go_with_every_request(web: WebServer) -> None:
    assert steepest(f"{web.url}/dem.tif", "--config=GDAL_HTTP_HEADERS=X-One: 1,X-Two: 2") == 20
    assert {(asked.headers["X-One"], asked.headers["X-Two"]) for asked in web.asked} == {("1", "2")}
    web.asked.clear()
    assert steepest(f"/vsicurl?useragent=my tool&header.X-One=1, 2&url={web.url}/dem.tif") == 20
    assert {(one.headers["User-Agent"], one.headers["x-one"]) for one in web.asked} == {
        ("my tool", "1, 2")
    }


@pytest.mark.parametrize("validators", ["ETag", "none"])
def test_resume_follows_the_contents_of_tiles_and_side_files(
    web: WebServer, tmp_path: Path, validators: str
) -> None:
    moments = itertools.count(1_000_000_000)  # a time that changes must not count against an ETag
    web.validators = lambda file: (
        etag_of(file) | {"Last-Modified": email.utils.formatdate(next(moments), usegmt=True)}
        if validators == "ETag"
        else {}
    )

    def resume() -> tuple[int, Any]:
        flags = ["--units=percent", "--distance=map", "--resume", "--json"]
        report = run("slope", f"{web.url}/dem.tif", f"{tmp_path}/out/", *flags).report()
        return report["tiles"]["kept"], pytest.approx(cells_of(tmp_path / "out/dem.tif")[250, 9])

    assert resume() == (0, 20)
    assert resume() == (1, 20)
    heights = ramp(2)
    heights[200:] = ramp(4)[200:]  # the file keeps its size and its first bytes
    replace(web.folder / "dem.tif", heights)
    assert resume() == (0, 40)
    (web.folder / "dem.tif.aux.xml").write_text(HALVED)
    assert resume() == (0, 20)
    (web.folder / "dem.tif.aux.xml").write_text(HALVED.replace("0.5", "2.0"))
    assert resume() == (0, 80)


@pytest.mark.parametrize("job", ["slope {} o.tif", "slope {} out/", "gdaldem slope {} o.tif"])
@pytest.mark.parametrize("changed", ["dem.tif", "dem.tif.aux.xml"])
def test_a_change_during_any_job_fails_it(
    web: WebServer, tmp_path: Path, job: str, changed: str
) -> None:
    (web.folder / "dem.tif.aux.xml").write_text(HALVED)
    write(web.folder / "dem.tif.new", ramp(3))
    (web.folder / "dem.tif.aux.xml.new").write_text(HALVED.replace("0.5", "2.0"))
    web.file_for = lambda asked: (
        f"{changed}.new"
        if asked.name == changed and any(one.first > 0 for one in web.asked)
        else asked.name
    )
    (tmp_path / "work").mkdir()
    outcome = run(*job.format(f"{web.url}/dem.tif").split(), cwd=tmp_path / "work")
    assert outcome.failed_with(f"{changed} changed while")
    assert all_files(tmp_path / "work") == {}


def test_a_folder_is_listed_by_its_index_page(web: WebServer) -> None:
    write(web.folder / "next.tif", rough(300, 400), UTM @ Affine.translation(400, 0))
    links = "".join(f'<a href="{name}">{name}</a>\n' for name in ("dem.tif", "next.tif"))
    page = f"<html><title>Index of /tiles</title><body>\n{links}</body></html>".encode()
    web.file_for = lambda asked: asked.name.removeprefix("tiles/")
    web.fault = lambda asked: Answer(200, page) if asked.name == "tiles/" else None
    assert run("stats", f"{web.url}/tiles/", "--json").report()["width"] == 800
    web.fault = lambda _: 503
    assert run("stats", f"{web.url}/tiles/", QUICKLY).failed_with("503")


def test_no_spelling_of_an_address_shows_its_secrets(web: WebServer, tmp_path: Path) -> None:
    host = web.url.removeprefix("http://")
    addresses = [
        f"HTTP://user:SECRET@{host}/{{}}?sig=SECRET",
        f"/vsicurl/Http://{host}/{{}}?note=a b&sig=SECRET",
        f"/vsicurl?header.Authorization=Bearer SECRET&url=http://{host}/{{}}",
        f"/vsicurl?useragent=my tool&url=http://{host}/{{}}%3Fsig%3DSECRET",
        f"http://{host}/{{}}#token=SECRET",
    ]
    for number, address in enumerate(addresses):
        good, bad = address.format("dem.tif"), address.format("absent.tif")
        for words in (
            ["slope", good, f"{number}.tif", "--json", f"--report={number}.json"],
            ["slope", bad, "bad.tif", "--json"],
            [good, "o.tif"],
        ):
            outcome = run(*words, cwd=tmp_path)
            assert "SECRET" not in outcome.out + outcome.err, words
    for words in (
        ["--config", "AWS_SECRET_ACCESS_KEY=SECRET", "dem.tif", "o.tif"],
        ["--config=AWS_SECRET_ACCESS_KEY=SECRET", "slope", "dem.tif", "o.tif"],
        ["gdaldem", addresses[0], "o.tif"],
        ["slope", "site/dem.tif", addresses[1].format("o.shp")],
    ):
        outcome = run(*words, cwd=tmp_path)
        assert outcome.status != 0
        assert "SECRET" not in (outcome.out + outcome.err).replace("AWS_SECRET", ""), words
    succeed("slope", addresses[0].format("dem.tif"), "out/", cwd=tmp_path)
    assert not [name for name, data in all_files(tmp_path).items() if b"SECRET" in data]
    assert not [name for name in all_files(tmp_path) if "SECRET" in name]
