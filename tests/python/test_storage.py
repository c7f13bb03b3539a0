"""Inputs and outputs in S3."""

import itertools

import numpy as np
import pytest
import rasterio
from numpy.testing import assert_allclose, assert_array_equal
from rasterio.transform import Affine
from rasters import UTM, cells_of, files_in, rough, write
from servers import Answer, Bucket, WebServer, s3_server

import clino


@pytest.fixture(scope="module")
def s3():
    with s3_server() as server:
        yield server


@pytest.fixture
def bucket(s3):
    return Bucket(s3)


@pytest.fixture
def dem(tmp_path):
    return write(tmp_path / "dem.tif", rough(300, 400))


def test_a_file_has_a_local_runs_bytes_and_is_guarded(bucket, dem, tmp_path):
    bucket.put("dem.tif", dem)
    source, output = f"{bucket.url}/dem.tif", f"{bucket.url}/a b/slope.tif"
    clino.slope_file(dem, tmp_path / "slope.tif", format="COG")
    clino.slope_file(source, output, format="COG", config=bucket.config)
    before = bucket.files()
    assert before["a b/slope.tif"] == (tmp_path / "slope.tif").read_bytes()

    with pytest.raises(clino.OutputError, match="already exists"):
        clino.slope_file(dem, output, config=bucket.config)
    for spelling in source, source.replace("s3://", "/vsis3/"):
        with pytest.raises(clino.OutputError, match="input"):
            clino.slope_file(source, spelling, overwrite=True, config=bucket.config)
    assert bucket.files() == before

    bucket.put("a b/slope.tif.aux.xml", dem)  # stale
    clino.slope_file(dem, output, units="percent", overwrite=True, config=bucket.config)
    assert list(bucket.files("a b/")) == ["slope.tif"]
    assert bucket.files() != before


def test_side_files_reports_and_previews_arrive(bucket, dem):
    clino.slope_file(
        dem,
        f"{bucket.url}/slope.asc",
        classes=[10],
        report=f"{bucket.url}/classes.csv",
        preview=f"{bucket.url}/slope.png",
        config=bucket.config,
    )
    assert {"slope.asc", "slope.prj", "classes.csv", "slope.png"} <= set(bucket.files())


def test_a_denied_upload_leaves_the_old_side_file(bucket, dem):
    output = f"{bucket.url}/slope.tif"
    clino.slope_file(dem, output, classes=[10], config=bucket.config)
    before = bucket.files()
    bucket.server.fault = lambda method, _, __: 403 if method == "PUT" else None
    with pytest.raises(clino.OutputError):
        clino.aspect_file(dem, output, overwrite=True, config=bucket.config)
    assert bucket.files() == before


@pytest.mark.parametrize("step", ["partNumber=2", "uploadId"])
def test_an_upload_that_fails_midway_leaves_the_old_object(bucket, dem, tmp_path, step):
    output, config = f"{bucket.url}/slope.tif", {**bucket.config, "VSIS3_CHUNK_SIZE": 5}
    clino.slope_file(dem, output, config=config)
    before = bucket.files()
    large = write(tmp_path / "large.tif", rough(1200, 1200))
    bucket.server.fault = lambda method, _, query: (
        503 if query.startswith(step) and method != "DELETE" else None
    )
    with pytest.raises(clino.OutputError, match="Cannot write s3://.*network or the server"):
        clino.slope_file(large, output, overwrite=True, config=config)
    assert bucket.files() == before

    faults = [503]
    bucket.server.fault = lambda _m, _k, query: faults and query.startswith(step) and faults.pop()
    clino.slope_file(large, output, overwrite=True, config=config)
    clino.slope_file(large, tmp_path / "slope.tif")
    assert bucket.files()["slope.tif"] == (tmp_path / "slope.tif").read_bytes()


def test_a_server_that_cannot_say_what_exists_is_not_written_to(bucket, dem):
    bucket.put("slope.tif", dem)
    bucket.server.fault = lambda method, *_: 503 if method in ("GET", "HEAD") else None
    with pytest.raises(clino.OutputError, match="503"):
        clino.slope_file(dem, f"{bucket.url}/slope.tif", config=bucket.config)
    bucket.server.fault = lambda *_: None
    assert bucket.files() == {"slope.tif": dem.read_bytes()}
    with pytest.raises(clino.OutputError, match="s3://none/slope.tif"):
        clino.slope_file(dem, "s3://none/slope.tif", config=bucket.config)


def test_each_job_signs_with_the_role_of_its_own_profile(bucket, dem, tmp_path):
    bucket.put("dem.tif", dem)
    (tmp_path / "credentials").write_text(
        "[base]\naws_access_key_id = base-key\naws_secret_access_key = dummy-secret\n"
    )
    role = "[profile {0}]\nrole_arn = arn:aws:iam::123456789012:role/{0}\nsource_profile = base\n"
    (tmp_path / "config").write_text(role.format("one") + role.format("two"))

    def assume_role(_method, _key, query):
        keys = (
            f"<AccessKeyId>{'one' if '%2Fone' in query else 'two'}-key</AccessKeyId>"
            "<SecretAccessKey>dummy</SecretAccessKey><SessionToken>dummy</SessionToken>"
            "<Expiration>2999-01-01T00:00:00Z</Expiration>"
        )
        result = f"<AssumeRoleResult><Credentials>{keys}</Credentials></AssumeRoleResult>"
        body = f"<AssumeRoleResponse>{result}</AssumeRoleResponse>".encode()
        return "Action=AssumeRole" in query and Answer(200, body)

    bucket.server.fault = assume_role
    config = {key: value for key, value in bucket.config.items() if "ACCESS_KEY" not in key} | {
        "AWS_STS_ENDPOINT": bucket.config["AWS_S3_ENDPOINT"],
        "AWS_STS_ROOT_URL": f"http://{bucket.config['AWS_S3_ENDPOINT']}",
        "CPL_AWS_STS_ROOT_URL": f"http://{bucket.config['AWS_S3_ENDPOINT']}",
        "CPL_AWS_EC2_API_ROOT_URL": f"http://{bucket.config['AWS_S3_ENDPOINT']}",
        "CPL_AWS_CREDENTIALS_FILE": tmp_path / "credentials",
        "AWS_CONFIG_FILE": tmp_path / "config",
    }
    for profile in "one", "two", "base", "one":
        bucket.server.signers.clear()
        clino.stats(f"{bucket.url}/dem.tif", config=config | {"AWS_PROFILE": profile})
        assert {signer for key, signer in bucket.server.signers if key} == {f"{profile}-key"}


def test_the_report_of_an_array_goes_to_a_bucket(bucket, monkeypatch):
    for key, value in bucket.config.items():
        monkeypatch.setenv(key, value)
    clino.stats(rough(30, 40), cell_size=10, report=f"{bucket.url}/r.csv")
    assert bucket.files()["r.csv"].splitlines()[1].startswith(b'"all",1200,')


def test_a_folder_is_resumed_and_its_vrt_comes_last(bucket, tmp_path):
    heights = rough(100, 600)
    for k in range(6):
        place = UTM @ Affine.translation(100 * k, 0)
        bucket.put(f"in/{k}.tif", write(tmp_path / "t.tif", heights[:, 100 * k :][:, :100], place))
    job = {"inputs": f"{bucket.url}/in/", "out_dir": f"{bucket.url}/out/", "config": bucket.config}
    bucket.server.fault = lambda method, key, _: method == "PUT" and "out/2" in key and 500
    with pytest.raises(clino.OutputError, match="2.tif"):
        clino.slope_tiles(**job, threads=1)
    done = set(bucket.files("out/"))
    assert set() < done <= {f"{k}.tif" for k in (0, 1, 3, 4, 5)}

    bucket.server.fault = lambda *_: None
    with pytest.raises(clino.OutputError, match="already exists"):
        clino.slope_tiles(**job)
    report = clino.slope_tiles(**job, resume=True)
    assert (report["tiles"]["written"], report["tiles"]["kept"]) == (6 - len(done), len(done))
    assert report["statistics"]["count"] == heights.size
    assert [key for method, key, _ in bucket.server.asked if method == "PUT"][-1].endswith(".vrt")
    for name, data in bucket.files("out/").items():
        (tmp_path / name).write_bytes(data)
    assert_array_equal(cells_of(tmp_path / "slope.vrt"), clino.slope(heights, 10))

    with pytest.raises(clino.OutputError, match="input"):
        clino.slope_tiles(**{**job, "out_dir": job["inputs"]}, overwrite=True)


RADIUS = 6_371_000
# GLO-30's bands of latitude, each with how much wider its cells are.
BANDS = [(0, 50, 1), (50, 60, 1.5), (60, 70, 2), (70, 80, 3), (80, 85, 5), (85, 90, 10)]


def planet(longitude, latitude):
    """Heights that rise along a line through the globe, and their slope."""
    x, y = np.radians(longitude), np.radians(latitude)
    along = 0.6 * np.cos(y) * np.sin(x) + 0.8 * np.sin(y)
    return 9e5 * along, np.degrees(np.arctan(9e5 / RADIUS * np.sqrt(1 - along**2)))


def centres(place, shape):
    rows, columns = np.indices(shape) + 0.5
    return place @ (columns, rows)


@pytest.fixture(scope="module")
def glo30(tmp_path_factory):
    """As in the real one, cells are points: the first is on a tile's north-west corner."""
    folder, step = tmp_path_factory.mktemp("glo30"), 0.25
    for (low, high, wider), side, west in itertools.product(BANDS, (1, -1), (-180, -60, 60)):
        north, across = max(side * low, side * high), step * wider
        place = Affine(across, 0, west - across / 2, 0, -step, north + step / 2)
        shape = round((high - low) / step), round(120 / across)
        heights = planet(*centres(place, shape))[0].astype(np.float32)
        crs = f"+proj=longlat +R={RADIUS}"
        write(folder / f"{north}_{west}.tif", heights, place, crs, "COG", compress="deflate")
    return folder


def test_the_planet_goes_from_the_web_to_a_bucket(glo30, bucket, client, command, tmp_path):
    with WebServer(glo30) as web:
        urls = [f"{web.url}/{path.name}" for path in sorted(glo30.iterdir())]
        command("slope", *urls, f"{bucket.url}/command/", *bucket.flags())
        clino.slope_tiles(urls, f"{bucket.url}/cluster", client=client, config=bucket.config)
        area = clino.stats(urls, classes=[90])["classes"][0]["area_m2"]
    assert area == pytest.approx(4 * np.pi * RADIUS**2, rel=1e-4)
    assert bucket.files("cluster/") == bucket.files("command/")
    assert sum(name.endswith(".vrt") for name in bucket.files("command/")) == len(BANDS)

    (tmp_path / "out").mkdir()
    for name, data in bucket.files("command/").items():
        (tmp_path / "out" / name).write_bytes(data)
    for name in files_in(glo30):
        with rasterio.open(tmp_path / "out" / name) as file:
            longitude, latitude = centres(file.transform, file.shape)
            inner = np.abs(latitude) < 89.7  # the last rows have nothing beyond them
            expected = planet(longitude, latitude)[1]
            assert_allclose(file.read(1)[inner], expected[inner], atol=0.02, err_msg=name)
