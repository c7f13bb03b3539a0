"""Small calls from Python: windows of an open COG, small arrays, batches and one polygon.

The folder that --gdal names needs a `python` that has GDAL's bindings, of 3.11 or later.
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from harness import Table, creation_options, made_dem, output_of, parser, peer_settings

SIDE = 8192


def seconds_of(call: Callable[[int], object], count: int = 200) -> list[float]:
    """Each call gets its number. The first is not timed."""
    times = []
    for k in range(count + 1):
        start = time.perf_counter()
        call(k)
        times.append(time.perf_counter() - start)
    return times[1:]


def median_seconds(call: Callable[[int], object], count: int = 200) -> float:
    return statistics.median(seconds_of(call, count))


def median_for_windows(
    opened: Callable[[], Callable[[tuple[int, int, int, int]], object]],
) -> float:
    """`opened` opens the file anew. Each window needs four blocks, in rows that no other has."""

    def times(read: Callable[[tuple[int, int, int, int]], object]) -> list[float]:
        return seconds_of(lambda k: read((512 + k * 1024, 256 + k * 1024, 256, 256)), 6)

    return statistics.median(one for _ in range(5) for one in times(opened()))


def horn(z: Any) -> Any:
    z = np.pad(z, [(0, 0)] * (z.ndim - 2) + [(1, 1)] * 2, "edge")
    by_x, by_y = z[..., 2:] - z[..., :-2], z[..., 2:, :] - z[..., :-2, :]
    p = by_x[..., :-2, :] + 2 * by_x[..., 1:-1, :] + by_x[..., 2:, :]
    q = by_y[..., :-2] + 2 * by_y[..., 1:-1] + by_y[..., 2:]
    return np.degrees(np.arctan(np.sqrt(p * p + q * q) * np.float32(1 / 8)))


def time_gdal(cog: str) -> None:
    """Runs in GDAL's Python, and prints the seconds for a cached window and for a new one."""
    from osgeo import gdal

    gdal.UseExceptions()
    part = gdal.Translate("", cog, format="MEM", srcWin=[511, 255, 258, 258])
    print(
        median_seconds(lambda _: gdal.DEMProcessing("", part, "slope", format="MEM").ReadAsArray())
    )
    gdal.SetConfigOption("GDAL_NUM_THREADS", "ALL_CPUS")

    def opened() -> Callable[[tuple[int, int, int, int]], object]:
        stream = gdal.Run("raster", "slope", input=cog, output="", output_format="stream")
        return lambda window: stream.Output().ReadAsArray(*window)

    print(median_for_windows(opened))


def mean_by_rasterio(file: Any, shape: Any) -> float:
    from rasterio.features import geometry_mask, geometry_window

    window = geometry_window(file, [shape], 1, 1)
    slope = horn(file.read(1, window=window))
    inside = geometry_mask([shape], slope.shape, file.window_transform(window), invert=True)
    return float(slope[inside].mean())


def main() -> None:
    import rasterio
    import shapely

    options = parser(__doc__).parse_args()
    sys.path.insert(0, str(options.programs / "../python"))
    import clino

    peer = ["env", *peer_settings(options.gdal)]
    table = Table("call", "clino", "peer", "its time", "faster")

    def row(name: str, ours: float, rival: str, theirs: float) -> None:
        table.row(
            name, f"{ours * 1000:.3g} ms", rival, f"{theirs * 1000:.3g} ms", f"{theirs / ours:.1f}×"
        )

    with tempfile.TemporaryDirectory() as folder:
        plain, cog = made_dem(options.programs, Path(folder), SIDE), Path(folder) / "cog.tif"
        stored = creation_options("-co", ["COMPRESS=DEFLATE", "PREDICTOR=YES", "OVERVIEWS=NONE"])
        output_of(*peer, options.gdal / "gdal_translate", "-q", plain, cog, "-of", "COG", *stored)
        cached, fresh = map(
            float, output_of(*peer, options.gdal / "python", __file__, "gdal", cog).split()
        )
        terrain = clino.open(cog)
        ours = median_for_windows(lambda: partial(clino.open(cog).read, "slope"))
        row("a 256² window of a COG", ours, "`gdal raster slope` as a stream", fresh)
        ours = median_seconds(lambda _: terrain.read("slope", (512, 256, 256, 256)))
        row("the same, cached", ours, "`DEMProcessing` in memory", cached)

        heights = terrain.read("elevation", (0, 0, 2560, 1600))
        chips = heights.reshape(25, 64, 40, 64).swapaxes(1, 2).reshape(1000, 64, 64)
        for name, cells, count in [
            ("`clino.slope` of 64²", chips[0], 2000),
            ("of 256²", heights[:256, :256].copy(), 500),
            ("of 1,000 chips of 64²", chips, 15),
        ]:
            if abs(clino.slope(cells, 1) - horn(cells))[..., 1:-1, 1:-1].max() > 0.05:
                sys.exit(f"{name}: the results differ")
            ours = median_seconds(lambda _, cells=cells: clino.slope(cells, 1), count)  # type: ignore[misc]
            theirs = median_seconds(lambda _, cells=cells: horn(cells), count)  # type: ignore[misc]
            row(name, ours, "Horn in NumPy", theirs)

        with rasterio.open(cog) as file:
            lot = shapely.Point(file.xy(700, 700)).buffer(30)
            mean = terrain.stats(zones=lot)["zones"][0]["mean"] or 0
            if abs(mean - mean_by_rasterio(file, lot)) > 0.2:
                sys.exit("stats: the results differ")
            ours = median_seconds(lambda _: terrain.stats(zones=lot))
            theirs = median_seconds(lambda _: mean_by_rasterio(file, lot))
        row("`terrain.stats` of a polygon 60 cells wide", ours, "rasterio and NumPy", theirs)


if __name__ == "__main__":
    if sys.argv[1:2] == ["gdal"]:
        time_gdal(sys.argv[2])
    else:
        main()
