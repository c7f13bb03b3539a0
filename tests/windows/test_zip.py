"""The unpacked zip under Wine, as a user would run it. tests/windows/run sets the environment."""

import contextlib
import functools
import http.server
import json
import os
import pty
import select
import shutil
import subprocess
import threading
import time
import zipfile
from pathlib import Path

import boto3
import pytest
from moto.server import ThreadedMotoServer

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
CONE = ROOT / "data/cone.tif"  # its slope is 30 degrees
CONTROL_C_EXIT = 0xC000013A & 0xFF  # Linux keeps only the low byte


@pytest.fixture(scope="session")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("zip") / "Программы и 工具"
    with zipfile.ZipFile(os.environ["CLINO_ZIP"]) as archive:
        archive.extractall(folder)
    (top,) = folder.iterdir()
    return top


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(CONE, "dem.tif")
    return tmp_path


@pytest.fixture
def command(package):
    return ["wine", package / "bin/clino.exe"]


@pytest.fixture
def clino(command):
    def run(*words, status=0, **how):
        if "input" not in how:
            how.setdefault("stdin", subprocess.DEVNULL)
        done = subprocess.run([*command, *words], capture_output=True, timeout=600, **how)
        assert done.returncode == status, done.stderr.decode()
        return done

    return run


def on_linux(*words):
    return subprocess.run([os.environ["CLINO_LINUX"], *words], check=True, capture_output=True)


def assert_is_the_slope(path):
    on_linux("slope", CONE, "expected.tif", "--overwrite")
    on_linux("compare", "expected.tif", path)
    Path("expected.tif").unlink()


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def compiled(package, source, *flags):
    program = package / "bin" / f"{source.stem}.exe"
    if not program.exists():
        compiler = ["x86_64-w64-mingw32-gcc", f"-I{package}/include"]
        subprocess.run([*compiler, source, *flags, "-o", program], check=True)
    return ["wine", program]


@contextlib.contextmanager
def held_open(package, name, sharing):
    words = [*compiled(package, HERE / "hold.c"), name, str(sharing)]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline().strip() == b"held"
        yield


@contextlib.contextmanager
def mapped(name, target):
    """Gives Wine a drive, or a network share, for a folder."""
    link = Path(os.environ["WINEPREFIX"]) / "dosdevices" / name
    link.parent.mkdir(parents=True, exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(target)
    yield
    link.unlink()


def press_ctrl_c(words, once_shown):
    """Runs a command in a terminal, and returns its status."""
    terminal, other_end = pty.openpty()
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], other_end)
    job = subprocess.Popen(["setsid", "--ctty", *words], **streams)
    os.close(other_end)
    try:
        shown = b""
        while once_shown not in shown:
            assert select.select([terminal], [], [], 60)[0], shown
            shown += os.read(terminal, 1000)
        time.sleep(0.2)
        os.write(terminal, b"\x03")
        return job.wait(60)
    finally:
        job.kill()
        os.close(terminal)


@pytest.mark.parametrize("dem", ["data/jacksboro.tif", "tests/defaults/feet.tif"])
@pytest.mark.parametrize(
    "words",
    [
        "slope",
        "slope --units percent --edges extrapolate",
        "slope --over 7x7",
        "aspect",
        "hillshade",
        "curvature",
        "tri",
        "tpi",
        "roughness",
        "sky-view",
        "openness",
        "landforms",
        "shadow --radius 1km",
        "sun-hours --radius 1km --date 2024-03-20",
    ],
)
def test_cells_have_the_bits_of_linux(clino, dem, words):
    product, *flags = words.split()
    clino(product, ROOT / dem, "windows.raw", "--format", "ENVI", *flags)
    on_linux(product, ROOT / dem, "linux.raw", "--format", "ENVI", *flags)
    assert Path("windows.raw").read_bytes() == Path("linux.raw").read_bytes()


@pytest.mark.parametrize("ending", ["tif", "cog", "asc", "nc", "gpkg", "zarr", "img", "bil"])
def test_names_may_be_in_any_script(clino, folder, ending):
    (folder / "высоты 🏔").mkdir()
    output = f"высоты 🏔/坡度 ميل.{ending}"
    shutil.move("dem.tif", "высоты 🏔/Höhe.tif")
    done = clino("slope", "высоты 🏔/Höhe.tif", output, "--json")
    assert json.loads(done.stdout)["input"] == "высоты 🏔/Höhe.tif"
    assert "坡度 ميل" in clino("slope", "высоты 🏔/Höhe.tif", output, status=1).stderr.decode()
    clino("slope", "высоты 🏔/Höhe.tif", output, "--overwrite")
    on_linux("slope", CONE, "expected.tif")
    clino("compare", "expected.tif", output, "--tolerance", "1e-5")
    assert not list(folder.rglob("*.clino-tmp"))


@pytest.mark.parametrize(
    "start", ["M:\\", "m:/", "\\\\server\\share\\", "//server/share/", "\\\\?\\M:\\", ".\\"]
)
def test_drives_shares_and_backslashes(clino, folder, start):
    (folder / "tiles").mkdir()
    shutil.copy(CONE, "tiles/a.tif")
    with mapped("m:", folder), mapped("unc/server/share", folder):
        clino("slope", f"{start}dem.tif", f"{start}o.asc", "--report", f"{start}tiles\\r.json")
        clino("slope", f"{start}tiles\\", f"{start}new\\out\\")
        again = clino("slope", f"{start}tiles", f"{start}new\\out\\", "--resume", "--json")
        refused = clino("slope", "M:\\DEM.TIF", f"{start}dem.tif", "--overwrite", status=1)
    assert_is_the_slope("new/out/slope.vrt")
    assert {"o.asc", "o.prj"} <= {path.name for path in folder.iterdir()}
    assert json.loads(Path("tiles/r.json").read_text())
    assert json.loads(again.stdout)["tiles"]["written"] == 0
    assert b"a file of the input" in refused.stderr


def test_a_list_of_tiles_from_notepad(clino, folder):
    (folder / "list/tiles").mkdir(parents=True)
    shutil.copy(CONE, "list/tiles/höhe.tif")
    Path("list/all.txt").write_bytes("tiles\\höhe.tif\r\n".encode("utf-8-sig"))
    clino("slope", "@list\\all.txt", "out.tif")
    assert_is_the_slope("out.tif")


def test_a_tile_whose_name_changes_in_case_stays_in_its_folder(clino, folder):
    for west, name in ("0", "a.tif"), ("50", "b.tif"):
        Path(name).write_text(
            f"ncols 2\nnrows 1\nxllcorner {west}\nyllcorner 0\ncellsize 25\n1 2\n"
        )
    clino("slope", "a.tif", "b.tif", "out\\")
    done = clino("slope", "A.tif", "b.tif", "out\\", "--resume")
    assert b"earlier run" not in done.stderr
    assert sorted(path.name.lower() for path in folder.glob("out/*")) == [
        "a.tif",
        "b.tif",
        "slope.vrt",
    ]


@pytest.mark.parametrize("name", ["o.tif", "o.nc", "o.zarr"])
def test_a_long_path_is_written_or_refused_at_once(clino, command, folder, name):
    statuses = []
    for length in 150, *range(180, 280, 7):
        deep = folder / ("d" * (length - len(f"Z:{folder}//{name}")))
        deep.mkdir()
        done = subprocess.run(
            [*command, "slope", "dem.tif", f"{deep.name}\\{name}"],
            capture_output=True,
            stdin=subprocess.DEVNULL,
            timeout=120,
        )
        statuses.append(done.returncode)
        assert done.returncode == 0 or b"too long" in done.stderr, done.stderr
        left = [path.name for path in deep.iterdir()]
        assert (
            (name in left and not any("clino-tmp" in one for one in left))
            if done.returncode == 0
            else not left
        )
    assert statuses == sorted(statuses) and set(statuses) == {0, 1}


def test_two_outputs_may_not_differ_only_in_case(clino):
    done = clino("slope", "dem.tif", "o.tif", "--also", "aspect=O.TIF", "--overwrite", status=2)
    assert b"two outputs" in done.stderr


@pytest.mark.parametrize("name", ["NUL", "a<b.tif", "Q:\\o.tif"])
def test_a_name_that_no_file_can_have_is_refused(clino, folder, name):
    clino("slope", "dem.tif", name, "--format", "GTiff", "--overwrite", status=1)
    assert [path.name for path in folder.iterdir()] == ["dem.tif"]


def test_pipes_carry_bytes_unchanged(clino):
    Path("out.tif").write_bytes(clino("slope", "-", "-", input=CONE.read_bytes()).stdout)
    assert_is_the_slope("out.tif")


def test_a_redirected_input_is_not_written_over(clino, package):
    with Path("dem.tif").open("rb") as dem:
        clino("slope", "-", "out.tif", stdin=dem)
    assert_is_the_slope("out.tif")
    with mapped("p:", package):
        line = "P:\\bin\\clino slope - dem.tif --overwrite <dem.tif"
        done = subprocess.run(["wine", "cmd", "/c", *line.split()], capture_output=True)
    assert b"a file of the input" in done.stderr
    assert Path("dem.tif").read_bytes() == CONE.read_bytes()


def test_ctrl_c_leaves_the_old_file_and_nothing_else(command, folder):
    Path("long.vrt").write_text(
        "<VRTDataset rasterXSize='30000' rasterYSize='300000'>"
        "<VRTRasterBand dataType='Byte' band='1'/></VRTDataset>"
    )
    Path("out.tif").write_text("old")
    before = contents(folder)
    words = "slope long.vrt out.tif --cell-size 1 --co COMPRESS=ZSTD --overwrite"
    assert press_ctrl_c([*command, *words.split()], once_shown=b"%") == CONTROL_C_EXIT
    assert contents(folder) == before


def test_ctrl_c_ends_a_wait_for_input(package, folder):
    words = [*compiled(package, HERE / "stall.c"), "clino slope - out.tif --progress json"]
    assert press_ctrl_c(words, once_shown=b'"progress"') == CONTROL_C_EXIT
    assert [path.name for path in folder.iterdir()] == ["dem.tif"]


@pytest.mark.parametrize("sharing", [0, 3, 7])
@pytest.mark.parametrize("name", ["slope.asc", "slope.prj", "aspect.tif"])
def test_no_output_changes_if_another_program_has_one_open(clino, package, folder, name, sharing):
    words = ["slope", "dem.tif", "slope.asc", "--also", "aspect=aspect.tif", "--overwrite"]
    for old in ("slope.asc", "slope.prj", "aspect.tif"):
        Path(old).write_text("old")
    before = contents(folder)
    with held_open(package, name, sharing):
        done = clino(*words, status=1)
    assert f"{name}: another program has it open" in done.stderr.decode()
    assert contents(folder) == before
    clino(*words)
    assert Path(name).read_bytes() != b"old"


def test_an_input_that_another_program_has_open(clino, package):
    with held_open(package, "dem.tif", 1):
        clino("slope", "dem.tif", "out.tif")
    assert_is_the_slope("out.tif")
    with held_open(package, "dem.tif", 0):
        done = clino("slope", "dem.tif", "other.tif", status=1)
    assert b"other process" in done.stderr


def test_a_preview_is_drawn(clino):
    clino("slope", "dem.tif", "out.tif", "--preview", "map.png")
    assert Path("map.png").read_bytes().startswith(b"\x89PNG")


def test_another_installations_data_is_ignored(clino, folder):
    Path("proj.db").write_text("of another version")
    other = os.environ | dict.fromkeys(["PROJ_DATA", "PROJ_LIB", "GDAL_DATA"], str(folder))
    done = clino("stats", ROOT / "tests/cases/web_mercator.tif", "--json", env=other)
    assert json.loads(done.stdout)["percentiles"]["p50"] == pytest.approx(30, abs=0.02)
    clino("stats", "dem.tif", "--crs", "DICT:esri_StatePlane_extra.wkt,1010", env=other)


def test_a_dem_may_come_from_a_web_server(clino, folder):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            url = f"http://127.0.0.1:{server.server_port}/dem.tif"
            clino("slope", url, "out.tif", env=os.environ | {"no_proxy": "127.0.0.1"})
        finally:
            server.shutdown()
    assert_is_the_slope("out.tif")


def test_tiles_may_come_from_a_bucket_and_go_to_one(clino):
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    try:
        host = f"127.0.0.1:{server.get_host_and_port()[1]}"
        keys = {"aws_access_key_id": "dummy", "aws_secret_access_key": "dummy"}
        s3 = boto3.client("s3", "us-east-1", endpoint_url=f"http://{host}", **keys)
        s3.create_bucket(Bucket="dems")
        s3.upload_file("dem.tif", "dems", "in/höhe.tif")
        settings = {name.upper(): value for name, value in keys.items()}
        settings |= {"AWS_S3_ENDPOINT": host, "AWS_HTTPS": "NO", "AWS_VIRTUAL_HOSTING": "FALSE"}
        clino("slope", "s3://dems/in/", "/vsis3/dems/out/", env=os.environ | settings)
        written = s3.list_objects_v2(Bucket="dems", Prefix="out")["Contents"]
        assert {one["Key"] for one in written} == {"out/höhe.tif", "out/slope.vrt"}
        s3.download_file("dems", "out/höhe.tif", "out.tif")
    finally:
        server.stop()
    assert_is_the_slope("out.tif")


def test_the_example_in_c(package):
    program = compiled(package, ROOT / "example/window.c", package / "lib/clino.lib")
    words = [*program, ROOT / "tests/cases/utm_ground.tif"]
    done = subprocess.run(words, check=True, capture_output=True, timeout=120)
    assert float(done.stdout.split(b"%")[0]) == pytest.approx(57.7, abs=0.2)  # 30 degrees


def test_the_dll_takes_utf8_in_a_program_with_another_code_page(package):
    shutil.move("dem.tif", "высоты.tif")
    program = compiled(package, HERE / "user.c", package / "lib/clino.lib")
    done = subprocess.run(program, check=True, capture_output=True, timeout=120)
    *good, refusal = done.stdout.decode().splitlines()
    assert good == ["done"] * 3
    assert refusal.startswith("坡度.tif already exists")
    assert_is_the_slope("坡度.tif")
    assert all(Path(name).stat().st_size for name in ("坡度.asc", "坡度.gpkg", "χάρτης.png"))


def test_the_licences_come_along(package):
    for name in ("gdal", "proj", "netcdf", "hdf5", "libcurl", "openssl", "opencv", "vc14_runtime"):
        texts = package.glob(f"licences/{name}*/**/*")
        assert any(path.is_file() and path.name != "SPDX" for path in texts), name
