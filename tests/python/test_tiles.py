import os
import signal
import threading
import time

import numpy as np
import pytest
import rasters
from numpy.testing import assert_array_equal
from rasterio.transform import Affine
from rasters import cells_of, files_in

import clino

SIDE, ACROSS = 150, 8


def write(path, heights, column=0, row=0):
    place = Affine(2**-12, 0, 7 + column * 2**-12, 0, -(2**-12), 46 - row * 2**-12)
    rasters.write(path, heights, place, "EPSG:4326")


@pytest.fixture(scope="module")
def country(tmp_path_factory):
    """whole.tif, its slope.tif, and tiles/ that share their edge rows."""
    folder = tmp_path_factory.mktemp("country")
    steps = np.random.default_rng(2).normal(size=(SIDE * ACROSS + 1,) * 2)
    heights = steps.cumsum(0).cumsum(1).astype(np.float32)
    write(folder / "whole.tif", heights)
    write(folder / "zones.tif", np.indices(heights.shape, np.int32).sum(0, np.int32) // 500)
    (folder / "tiles").mkdir()
    for row, column in np.ndindex(ACROSS, ACROSS):
        y, x = SIDE * row, SIDE * column
        write(
            folder / f"tiles/{row}_{column}.tif", heights[y : y + SIDE + 1, x : x + SIDE + 1], x, y
        )
    clino.slope_file(folder / "whole.tif", folder / "slope.tif")
    return folder


def answers(report):
    return [report.get(key) for key in ("statistics", "classes", "zones", "distance")]


def test_a_cluster_gives_a_local_runs_bytes_and_the_wholes_answers(
    country, client, tmp_path, monkeypatch
):
    monkeypatch.chdir(country)  # the workers' folder is another
    asked = {"classes": [20, 40], "zones": "zones.tif", "check": True}
    local = clino.slope_tiles("tiles", tmp_path / "local", **asked)
    spread = clino.slope_tiles(
        "tiles", tmp_path / "spread", client=client, report=tmp_path / "zones.csv", **asked
    )
    assert answers(spread) == answers(local) == answers(clino.stats("whole.tif", **asked))
    assert spread["check"] == local["check"]
    assert files_in(tmp_path / "spread") == files_in(tmp_path / "local")
    assert len((tmp_path / "zones.csv").read_text().splitlines()) == 1 + 5

    (tmp_path / "spread/3_3.tif").unlink()
    again = clino.slope_tiles(
        "tiles", tmp_path / "spread", client=client, resume=True, classes=[20, 40]
    )
    assert (again["tiles"]["written"], again["classes"]) == (1, local["classes"])
    with pytest.raises(clino.OutputError, match="already exists"):
        clino.slope_tiles("tiles", tmp_path / "spread", client=client)


def test_a_cluster_measures_over_a_distance_without_seams(country, client, tmp_path):
    spread = clino.slope_tiles(country / "tiles", tmp_path / "out", client=client, over="3km")
    whole = clino.slope_file(country / "whole.tif", tmp_path / "whole.tif", over="3km")
    assert spread["over"] == whole["over"]
    assert_array_equal(cells_of(tmp_path / "out/slope.vrt"), cells_of(tmp_path / "whole.tif"))


def test_one_raster_is_shared_out_in_windows(country, client, tmp_path):
    report = clino.slope_tiles(
        country / "whole.tif", tmp_path, client=client, window=500, also={"tri": tmp_path / "tri"}
    )
    assert report["tiles"]["written"] == 9
    assert answers(report) == answers(clino.stats(country / "whole.tif"))
    assert_array_equal(cells_of(tmp_path / "slope.vrt"), cells_of(country / "slope.tif"))
    assert_array_equal(
        cells_of(tmp_path / "tri/tri.vrt"), clino.tri(cells_of(country / "whole.tif"))
    )


def test_a_worker_that_is_killed_midway_changes_nothing(country, client, tmp_path):
    workers = client.run(os.getpid)
    written_at_the_kill = []

    def kill_one():
        deadline = time.monotonic() + 60
        while len(list(tmp_path.glob("[0-9]*.tif"))) < 3 and time.monotonic() < deadline:
            time.sleep(0.001)
        os.kill(min(workers.values()), signal.SIGKILL)
        written_at_the_kill.append(len(list(tmp_path.glob("[0-9]*.tif"))))

    killer = threading.Thread(target=kill_one)
    killer.start()
    slowly = {"check": True, "co": {"COMPRESS": "ZSTD", "ZSTD_LEVEL": 22}}
    report = clino.slope_tiles(country / "tiles", tmp_path, client=client, **slowly)
    killer.join()
    assert 3 <= written_at_the_kill[0] < ACROSS**2
    assert answers(report) == answers(clino.stats(country / "whole.tif"))
    assert_array_equal(cells_of(tmp_path / "slope.vrt"), cells_of(country / "slope.tif"))
    assert len(list(tmp_path.iterdir())) == ACROSS**2 + 1


def test_a_bad_tile_is_raised_once_the_rest_are_done(country, client, tmp_path):
    tiles = sorted((country / "tiles").glob("[01]_*"))
    (tmp_path / "0_0.tif").write_bytes(tiles[0].read_bytes()[:-2000])
    with pytest.raises(clino.TilesError, match="0_0.tif") as raised:
        clino.slope_tiles([tmp_path / "0_0.tif", *tiles[1:]], tmp_path / "out", client=client)
    counts = raised.value.report["tiles"]
    assert (counts["written"], len(counts["failures"]), len(counts["incomplete"])) == (12, 1, 3)


def test_a_list_in_a_windows_code_page_is_named(tmp_path):
    (tmp_path / "list.txt").write_bytes("высоты.tif\r\n".encode("cp1251"))
    with pytest.raises(clino.InputError, match="line 1.*save the list as UTF-8"):
        clino.stats(f"@{tmp_path}/list.txt")
