import os
import pickle
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import clino


def horn(heights, dx, dy):
    """From the definition, in float64."""
    z = np.pad(heights.astype(np.float64), 1, mode="reflect", reflect_type="odd")
    across, down = z[:, 2:] - z[:, :-2], z[2:] - z[:-2]
    east = (across[:-2] + 2 * across[1:-1] + across[2:]) / (8 * dx)
    south = (down[:, :-2] + 2 * down[:, 1:-1] + down[:, 2:]) / (8 * dy)
    return np.degrees(np.arctan(np.hypot(east, south)))


def test_esris_example_from_a_list():
    result = clino.slope([[50, 45, 50], [30, 30, 30], [8, 10, 10]], 5)
    assert result.dtype == np.float32
    assert result[1, 1] == pytest.approx(75.25762, abs=1e-4)


@pytest.mark.parametrize("dtype", [*"?bBhHiIqQefdg", ">f4", ">i2"])
def test_any_real_dtype_and_any_strides(dtype):
    heights = np.random.default_rng(0).integers(0, 100, (40, 90)).astype(dtype)
    packed = np.zeros(heights.shape, [("flag", "u1"), ("height", dtype)])
    packed["height"] = heights
    row = np.broadcast_to(heights[0], heights.shape)
    for view in heights, heights.T, heights[::-1], heights[3::2, ::-3], packed["height"], row:
        assert_allclose(clino.slope(view, (2, 7)), horn(view, 2, 7), atol=1e-4)


def test_empty_and_single_cells():
    assert clino.slope(np.empty((0, 5))).shape == (0, 5)
    assert clino.slope([[7]]).tolist() == [[0]]


def test_wide_integers_keep_their_differences():
    steps = np.arange(30).reshape(5, 6) ** 2
    for heights in 2**62 + steps, np.ma.masked_array(2**62 + steps, steps < 0):
        assert_array_equal(clino.slope(heights), clino.slope(steps))


def test_nan_nodata_and_masks_are_one_kind_of_void(terrain):
    whole = np.round(terrain)
    expected = clino.slope(whole, 3)
    assert_array_equal(np.isnan(expected), np.isnan(terrain))
    filled = np.nan_to_num(whole, nan=-32768).astype(np.int16)
    assert_array_equal(clino.slope(filled, 3, src_nodata=-32768), expected)
    masked = clino.slope(np.ma.masked_equal(filled, -32768), 3)
    assert_array_equal(masked.mask, np.isnan(terrain))
    assert_array_equal(masked.data, expected)


def test_options_and_products_on_a_plane():
    plane = np.tile(np.arange(8.0), (6, 1))  # rises to the east
    on_plane = {"edges": "extrapolate", "check": True}
    assert_allclose(clino.slope(plane, 4, units="percent", z_factor=2, **on_plane), 50)
    assert_allclose(clino.slope(plane, 0.3048, z_unit="ft", threads=1, **on_plane), 45, atol=1e-4)
    assert_allclose(clino.aspect(plane, **on_plane), 270)
    assert_allclose(clino.hillshade(plane, azimuth=270, **on_plane), 255, atol=1e-3)
    assert_allclose(clino.curvature(plane**2, kind="profile")[:, 1:-1], -200, atol=1e-3)
    assert_allclose(clino.tri(plane, **on_plane), 6**0.5, atol=1e-6)
    assert_allclose(clino.tpi(plane, **on_plane), 0)
    assert_allclose(clino.derive("roughness", plane, **on_plane), 2)
    assert pickle.loads(pickle.dumps(clino.aspect)) is clino.aspect


@pytest.mark.parametrize("size", [None, 0, float("nan"), -1, (1, 0), (1, 2, 3), "wide"])
def test_a_cell_size_that_cannot_be_is_named(size):
    with pytest.raises(ValueError, match="cell_size"):
        clino.slope(np.zeros((3, 3)), size)


@pytest.mark.parametrize(
    ("heights", "options", "error", "words"),
    [
        (np.zeros(9), {}, clino.UsageError, "two dimensions"),
        (np.zeros((3, 3), complex), {}, clino.UsageError, "real numbers"),
        (np.zeros((3, 3)), {"units": "grads"}, clino.UsageError, "units must be one of"),
        (np.zeros((3, 3)), {"azimuth": 90}, clino.UsageError, "no effect on slope"),
        (np.zeros((3, 3)), {"device": "cuda:99"}, clino.DeviceError, "GPU"),
        (np.zeros((3, 3)), {"unit": "percent"}, TypeError, "'unit'"),
    ],
)
def test_other_mistakes_are_named(heights, options, error, words):
    with pytest.raises(error, match=words):
        clino.slope(heights, **options)


def test_a_failed_check_is_raised():
    cliffs = np.array([[-3e7, 0.3, 0.9], [0.2, 0, 0.5], [0.1, 0.7, -3e7]], np.float32)
    with pytest.raises(clino.CheckError):
        clino.slope(cliffs, check=True)


def test_other_threads_run_meanwhile_and_ctrl_c_stops_it():
    # Minutes of work, in no memory but the results that are written.
    endless = np.broadcast_to(np.float32(1), (30_000, 30_000))
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt) as stopped:
        clino.slope(endless, check=True, threads=1)
    assert np.count_nonzero(stopped.traceback[-1].locals["results"][-1]) == 0


def test_a_dlpack_array_on_the_host_comes_back_as_its_own_kind(terrain):
    class Foreign:
        def __init__(self, cells):
            self.cells, self.shape = np.from_dlpack(cells), cells.shape
            self.__dlpack__, self.__dlpack_device__ = cells.__dlpack__, cells.__dlpack_device__

        def __array_namespace__(self):
            return type("library", (), {"from_dlpack": Foreign})

    assert_array_equal(clino.slope(Foreign(terrain)).cells, clino.slope(terrain))


@pytest.mark.parametrize("call", ["clino.slope(cells, 1)", "clino.stats(dem, progress=str)"])
def test_python_exits_normally_with_a_daemon_thread_inside(call, root):
    program = f"""
import threading, time, numpy, clino
cells, dem = numpy.ones((2000, 2000), "f4"), "{root}/data/jacksboro.tif"
def forever():
    while True:
        {call}
for _ in range(3):
    threading.Thread(target=forever, daemon=True).start()
time.sleep(0.3)
"""
    for _ in range(3):
        ended = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
        assert (ended.returncode, ended.stderr) == (0, b"")


def test_a_mistyped_keyword_gets_a_suggestion_and_a_bare_array_a_warning():
    with pytest.raises((TypeError, clino.UsageError), match="z_factor"):
        clino.slope(np.ones((3, 3)), zfactor=2)
    with pytest.warns(clino.ClinoWarning, match="cell_size"):
        clino.slope(np.ones((3, 3)))
