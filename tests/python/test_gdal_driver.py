"""The CLINO driver, through GDAL's own tools, and the C interface beside it."""

import ctypes
import json
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from commands import succeed
from numpy.testing import assert_array_equal
from rasters import UTM, cells_of, rough, write

LIBRARIES = Path(shutil.which("clino") or ".").parents[1] / "lib"
pytestmark = pytest.mark.skipif(
    not (LIBRARIES / "gdalplugins").exists(), reason="a wheel has no driver and no C library"
)


@pytest.fixture(autouse=True)
def dem(tmp_path, monkeypatch):
    monkeypatch.setenv("GDAL_DRIVER_PATH", str(LIBRARIES / "gdalplugins"))
    monkeypatch.chdir(tmp_path)
    heights = rough(700, 900)
    heights[100:110, 250:260] = np.nan
    return write(tmp_path / "dem.tif", heights, tiled=True, compress="deflate")


def tool(line):
    done = subprocess.run(line.split(), capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize(
    "product, open_options, flags",
    [
        ("slope", "", ""),
        ("slope", "-oo UNITS=percent -oo OVER=90m", "--units percent --over 90m"),
        ("slope", "-oo CLASSES=10,30", "--classes 10,30"),
        ("aspect", "-oo WHERE=slope>5;tri<30", "--where slope>5 --where tri<30"),
        ("hillshade", "-oo MULTIDIRECTIONAL=YES", "--multidirectional"),
    ],
)
def test_gdal_reads_what_the_command_writes(product, open_options, flags):
    succeed(product, "dem.tif", "file.tif", *flags.split())
    name = f"{open_options} CLINO:{product}:dem.tif"
    tool(f"gdal_translate -q {name} copy.tif")
    tool(f"gdal_translate -q -of VRT {name} lazy.vrt")
    tool("gdal_translate -q -ot Float64 -of HFA lazy.vrt doubles.img")
    tool(f"gdalwarp -q -multi -wo NUM_THREADS=4 -wm 1 {name} warped.tif")
    for made in ("copy.tif", "doubles.img", "warped.tif"):
        succeed("compare", "file.tif", made)
    lazy, stored = (
        json.loads(tool(f"gdalinfo -json {one}"))["bands"][0] for one in (name, "file.tif")
    )
    for key in ("type", "noDataValue", "unit", "categories", "description"):
        assert lazy.get(key) == stored.get(key)
    assert f"CLINO:{product}:{Path.cwd()}/dem.tif" in Path("lazy.vrt").read_text()
    found = float(tool(f"gdallocationinfo -valonly {name} 300 400"))
    assert np.float32(found) == cells_of("file.tif")[400, 300]


@pytest.mark.parametrize(
    "name, words",
    [
        ("CLINO:dem.tif", "CLINO:PRODUCT:INPUT"),
        ("CLINO:slop:dem.tif", "slop"),
        ("CLINO:slope:none.tif", "none.tif"),
        ("-oo UNITS=feet CLINO:slope:dem.tif", "degrees"),
        ("-oo UNIT=percent CLINO:slope:dem.tif", "no open option UNIT"),
    ],
)
def test_errors_become_gdals(name, words):
    done = subprocess.run(["gdalinfo", *name.split()], capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert words in done.stderr


class Interface:
    """Integers are passed as int64_t."""

    def __init__(self):
        self.library = ctypes.CDLL(str(LIBRARIES / "libclino.so"))
        self.library.clino_options_new.restype = ctypes.c_void_p
        self.library.clino_error_text.restype = ctypes.c_char_p
        self.library.clino_error_option.restype = ctypes.c_char_p

    def __getattr__(self, name):
        kinds = {
            int: ctypes.c_int64,
            float: ctypes.c_double,
            np.ndarray: lambda cells: cells.ctypes,
        }
        function = getattr(self.library, f"clino_{name}")
        return lambda *given: function(*(kinds.get(type(one), lambda x: x)(one) for one in given))


def test_the_c_interface_reads_from_threads_and_returns_codes():
    c = Interface()
    options, terrain, text = ctypes.c_void_p(c.options_new()), ctypes.c_void_p(), ctypes.c_char_p()
    assert c.set_option(options, b"units", b"percent") == 0
    assert c.set_option(options, b"unit", b"percent") == 11
    assert (c.set_option(options, b"edges", b"x"), c.error_option()) == (12, b"edges")
    assert c.open(b"none.tif", options, ctypes.byref(terrain)) == 20
    assert b"none.tif" in c.error_text()
    assert c.open(None, options, ctypes.byref(terrain)) // 10 == 1
    assert c.run(b"slope", b"dem.tif", b"file.tif", options, ctypes.byref(text)) == 0
    assert json.loads(text.value)["units"] == "percent"
    c.free(text)
    assert c.run(b"slope", b"dem.tif", b"file.tif", options, None) == 31
    assert c.open(b"dem.tif", options, ctypes.byref(terrain)) == 0
    c.options_free(options)
    transform = np.empty(6)
    assert (c.width(terrain), c.height(terrain), c.transform(terrain, transform)) == (900, 700, 0)
    assert tuple(transform) == UTM.to_gdal()

    def read(column):
        cells = np.empty((200, 100), np.float32)
        assert c.read(terrain, b"slope", column, 300, 100, 200, cells, cells.size - 1) // 10 == 1
        assert c.read(terrain, b"slope", column, 300, 100, 200, None, cells.size) // 10 == 1
        assert c.read(terrain, b"slope", column, 600, 100, 200, cells, cells.size) == 12
        assert c.read(terrain, b"slope", column, 300, 100, 200, cells, cells.size) == 0
        assert c.error_text() == b""
        return cells

    with ThreadPoolExecutor(4) as pool:
        found = np.hstack(list(pool.map(read, range(0, 900, 100))))
    assert_array_equal(found, cells_of("file.tif")[300:500])
    c.close(terrain)
