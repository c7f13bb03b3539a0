"""Object storage that answers with the errors of S3's API reference."""

import signal
import sqlite3
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
from commands import Outcome, finish, run, start
from rasterio.transform import Affine
from rasters import UTM, rough, write
from servers import Answer, Bucket, WebServer, etag_of, s3_error, s3_server

DENIED = s3_error(403, "AccessDenied", "Access Denied")
SMALL_PARTS = "--config=VSIS3_CHUNK_SIZE=5"


@pytest.fixture(scope="module")
def s3() -> Iterator[Any]:
    with s3_server() as server:
        yield server


@pytest.fixture
def bucket(s3: Any) -> Bucket:
    return Bucket(s3)


@pytest.fixture
def dem(tmp_path: Path) -> Any:
    return write(tmp_path / "dem.tif", rough(100, 120))


@pytest.fixture(scope="module")
def large(tmp_path_factory: pytest.TempPathFactory) -> Any:
    """Its slope takes two parts of 5 MiB."""
    return write(tmp_path_factory.mktemp("large") / "large.tif", rough(1200, 1200))


def run_at(bucket: Bucket, *words: object) -> Outcome:
    return run(*words, *bucket.flags())


def files_of(bucket: Bucket) -> Any:
    fault, bucket.server.fault = bucket.server.fault, lambda *_: None
    files = bucket.files()
    bucket.server.fault = fault
    return files


def put_tiles(bucket: Bucket, folder: Path) -> str:
    for k in range(5):
        place = UTM @ Affine.translation(20 * k, 0)
        bucket.put(f"in/{k}.tif", write(folder / "t.tif", rough(20, 20), place))
    return f"{bucket.url}/in/"


@pytest.mark.parametrize(
    "answer",
    [s3_error(500, "InternalError"), s3_error(503, "SlowDown"), 502, Answer(200, b"<?xml?><List")],
    ids=["500", "503", "502", "cut"],
)
def test_a_page_of_a_listing_that_fails_drops_no_tile(
    bucket: Bucket, tmp_path: Path, answer: Any
) -> None:
    words = ["stats", put_tiles(bucket, tmp_path), "--json", "--config=AWS_MAX_KEYS=2"]

    def is_later_page(query: str) -> bool:
        return "marker=" in query or "continuation-token=" in query

    faults = [answer]
    bucket.server.fault = lambda _m, _k, query: is_later_page(query) and faults and faults.pop()
    assert run_at(bucket, *words).report()["width"] == 100
    assert not faults
    bucket.server.fault = lambda _m, _k, query: is_later_page(query) and answer
    assert run_at(bucket, *words).failed_with("Cannot list")


def test_a_listing_that_never_ends_is_given_up(bucket: Bucket) -> None:
    page = (
        "<ListBucketResult><Prefix>in/</Prefix><IsTruncated>true</IsTruncated>"
        "<NextMarker>in/0.tif</NextMarker><NextContinuationToken>a</NextContinuationToken>"
        "<Contents><Key>in/0.tif</Key></Contents></ListBucketResult>"
    )
    bucket.server.fault = lambda *_: Answer(200, page.encode())
    assert run_at(bucket, "stats", f"{bucket.url}/in/").failed_with("does not end")
    assert len(bucket.server.asked) < 20


@pytest.mark.parametrize("job", ["stats {0}/dem.tif", "stats {0}/in/", "slope {1} {0}/o.tif"])
def test_a_bucket_that_redirects_for_ever_is_given_up(bucket: Bucket, dem: Path, job: str) -> None:
    again = s3_error(400, "AuthorizationHeaderMalformed", more="<Region>eu-west-1</Region>")
    # A timeout of 1 ms is what ends some of GDAL's loops, and no real bucket answers so soon.
    bucket.server.fault = lambda *_: time.sleep(0.02) or again
    assert run_at(bucket, *job.format(bucket.url, dem).split()).status == 1
    assert len(bucket.server.asked) < 100


def test_an_archived_tile_is_named(bucket: Bucket, tmp_path: Path) -> None:
    tiles = put_tiles(bucket, tmp_path)
    body = bucket.files()["in/4.tif"]
    bucket.server.client.put_object(
        Bucket=bucket.name, Key="in/4.tif", Body=body, StorageClass="GLACIER"
    )
    assert run_at(bucket, "stats", tiles).failed_with("in/4.tif: the server refuses (HTTP 403")


@pytest.mark.parametrize("old", ["none", "of the same size"])
def test_an_error_within_a_200_is_not_taken_for_success(
    bucket: Bucket, large: Path, old: str
) -> None:
    words = ["slope", large, f"{bucket.url}/o.tif", "--overwrite", SMALL_PARTS]
    if old != "none":
        assert run_at(bucket, *words, "--method=zevenbergen-thorne").status == 0
    before = bucket.files()
    error = s3_error(200, "InternalError", "We encountered an internal error. Please try again.")

    def joins_parts(method: str, query: str) -> bool:
        return method == "POST" and "uploadId" in query

    bucket.server.fault = lambda method, _, query: joins_parts(method, query) and error
    outcome = run_at(bucket, *words, "--config=GDAL_HTTP_MAX_RETRY=1")
    assert outcome.failed_with("did not make the object")
    assert (bucket.files(), bucket.unfinished_uploads()) == (before, [])

    errors = [error]
    bucket.server.fault = lambda m, _, query: joins_parts(m, query) and errors and errors.pop()
    assert run_at(bucket, *words).status == 0
    new = bucket.files()
    assert new != before
    assert run_at(bucket, *words).status == 0, "the same bytes again keep their ETag"
    assert bucket.files() == new


@pytest.mark.parametrize("denial", [403, DENIED], ids=["bare", "with a body"])
def test_only_a_404_means_that_an_output_is_absent(bucket: Bucket, dem: Path, denial: Any) -> None:
    bucket.put("o.tif", dem)
    bucket.put("out/dem.tif", dem)
    before = bucket.files()
    bucket.server.fault = lambda method, *_: method in ("GET", "HEAD") and denial
    for output in ["o.tif"], ["out/"], ["out/", "--resume"]:
        outcome = run_at(bucket, "slope", dem, f"{bucket.url}/{output[0]}", *output[1:])
        assert outcome.failed_with("Cannot tell whether")
    assert files_of(bucket) == before


def test_a_bucket_that_may_not_be_listed_works(bucket: Bucket, dem: Path) -> None:
    bucket.put("dem.tif", dem)
    there = {f"{bucket.name}/dem.tif"}

    def without_list_bucket(method: str, key: str, _: str) -> Answer | None:
        if method == "PUT":
            there.add(key)
        return None if key in there else DENIED

    bucket.server.fault = without_list_bucket
    bucket.server.asked.clear()
    report = run_at(bucket, "stats", f"{bucket.url}/dem.tif", "--json").report()
    assert report["statistics"] == run("stats", dem, "--json").report()["statistics"]
    assert len(bucket.server.asked) <= 12, "a denial is not tried again"
    assert run_at(bucket, "stats", f"{bucket.url}/none.tif").failed_with("refuses (HTTP 403")
    for output in "o.tif", "out/":
        words = ["slope", f"{bucket.url}/dem.tif", f"{bucket.url}/{output}", "--overwrite"]
        assert run_at(bucket, *words).status == 0
    assert set(files_of(bucket)) == {"dem.tif", "o.tif", "out/dem.tif", "out/slope.vrt"}


def test_a_side_file_that_is_listed_but_denied_fails_the_job(
    bucket: Bucket, tmp_path: Path
) -> None:
    tiles = put_tiles(bucket, tmp_path)
    bucket.put("in/2.tif.aux.xml", tmp_path / "t.tif")
    bucket.server.fault = lambda _m, key, _q: key.endswith(".aux.xml") and DENIED
    assert run_at(bucket, "stats", tiles).failed_with("2.tif.aux.xml: the server refuses")


def test_an_input_is_known_under_any_spelling(bucket: Bucket, dem: Path) -> None:
    key = "a b/dem.tif"
    bucket.server.client.put_object(
        Bucket=bucket.name, Key=key, Body=dem.read_bytes(), ACL="public-read"
    )
    port, before = bucket.server.port, bucket.files()
    with WebServer(dem.parent) as mirror:
        mirror.file_for, mirror.validators = lambda _: dem.name, etag_of
        for spelling in (
            f"http://localhost:{port}/{bucket.name}/a%20b/dem.tif",
            f"HTTP://127.0.0.1:{port}/{bucket.name}/a b/%64em.tif?x=1",
            f"/vsicurl?url=http%3A%2F%2F127.0.0.1%3A{port}%2F{bucket.name}%2Fa%2520b%2Fdem.tif",
            f"/vsis3_streaming/{bucket.name}/{key}",
            f"S3://{bucket.name}/x/../{key}",
            f"{mirror.url}/download?id=7",
        ):
            outcome = run_at(bucket, "slope", spelling, f"{bucket.url}/{key}", "--overwrite")
            assert outcome.failed_with("a file of the input"), spelling
    assert bucket.files() == before


@pytest.mark.parametrize("job", ["slope {} o.tif", "slope {} out/", "gdaldem slope {} o.tif"])
def test_an_object_that_changes_during_any_job_fails_it(
    bucket: Bucket, dem: Path, tmp_path: Path, job: str
) -> None:
    bucket.put("dem.tif", dem)
    write(dem, rough(100, 120) + 1)
    reads = []

    def change_at_the_second_read(method: str, key: str, _: str) -> None:
        if method == "GET" and key.endswith("dem.tif"):
            reads.append(key)
            if len(reads) == 2:
                bucket.put("dem.tif", dem)

    bucket.server.fault = change_at_the_second_read
    words = job.format(f"{bucket.url}/dem.tif").split()
    assert run(*words, *bucket.flags(), cwd=tmp_path).failed_with("changed while")
    assert not [*tmp_path.glob("o.tif"), *tmp_path.glob("out/*")]


@pytest.mark.parametrize("refused", ["o.asc", "o.prj", "r.csv", "p.png"])
def test_if_one_upload_is_refused_the_others_are_taken_back(
    bucket: Bucket, dem: Path, tmp_path: Path, refused: str
) -> None:
    (tmp_path / "tri.tif").write_text("old")
    for name in "o.asc", "o.prj", "o.asc.ovr", "r.csv":
        bucket.put(name, tmp_path / "tri.tif")
    before = bucket.files()
    bucket.server.fault = lambda method, key, _: (
        method == "PUT" and key.endswith(refused) and DENIED
    )
    outcome = run_at(
        bucket,
        *("slope", dem, f"{bucket.url}/o.asc", "--overwrite", f"--also=tri={tmp_path}/tri.tif"),
        *(f"--report={bucket.url}/r.csv", f"--preview={bucket.url}/p.png"),
    )
    assert outcome.failed_with(f"{refused}: the server refuses (Access")
    assert (bucket.files(), (tmp_path / "tri.tif").read_text()) == (before, "old")


@pytest.mark.parametrize(("number", "seconds"), [(signal.SIGTERM, 0.1), (signal.SIGINT, 20)])
def test_a_signal_during_an_upload_leaves_no_parts(
    bucket: Bucket, large: Path, number: int, seconds: float
) -> None:
    sending, released = threading.Event(), threading.Event()

    def slow_part(_method: str, _key: str, query: str) -> int | None:
        if "partNumber=1" not in query:
            return None
        sending.set()
        return 500 if released.wait(seconds) else None

    bucket.server.fault = slow_part
    output = [f"{bucket.url}/o.tif", f"--report={bucket.url}/r.csv"]
    job = start("slope", large, *output, SMALL_PARTS, *bucket.flags())
    assert sending.wait(60)
    job.send_signal(number)
    began = time.monotonic()
    assert finish(job).status == -number
    assert time.monotonic() - began < 2
    released.set()
    assert (bucket.files(), bucket.unfinished_uploads()) == ({}, [])


def test_a_report_joins_the_layers_of_an_object(bucket: Bucket, dem: Path, tmp_path: Path) -> None:
    words = ["stats", dem, f"--report={bucket.url}/p.gpkg"]
    assert run_at(bucket, *words, "--report-layer=first").status == 0
    assert run_at(bucket, *words, "--report-layer=second").status == 0
    assert run_at(bucket, *words, "--report-layer=first").failed_with("already has a layer")
    outcome = run_at(bucket, "hillshade", dem, f"{bucket.url}/p.gpkg", "--overwrite")
    assert outcome.failed_with("other layers")
    (tmp_path / "p.gpkg").write_bytes(bucket.files()["p.gpkg"])
    database = sqlite3.connect(tmp_path / "p.gpkg")
    for layer in "first", "second":
        assert database.execute(f"SELECT count FROM {layer}").fetchall() == [(12_000,)]
    database.close()


def test_resume_clears_away_old_tiles_and_keeps_to_gdals_list_of_extensions(
    bucket: Bucket, tmp_path: Path
) -> None:
    words = ["slope", put_tiles(bucket, tmp_path), f"{bucket.url}/out/", "--resume", "--json"]
    words += [f"--report={bucket.url}/r.csv", "--config=CPL_VSIL_CURL_ALLOWED_EXTENSIONS=.tif"]
    assert run_at(bucket, *words).report()["tiles"]["written"] == 5
    bucket.server.client.delete_object(Bucket=bucket.name, Key="in/4.tif")
    assert run_at(bucket, *words).report()["tiles"]["kept"] == 3
    assert set(bucket.files("out/")) == {"0.tif", "1.tif", "2.tif", "3.tif", "slope.vrt"}
