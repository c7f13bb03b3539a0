"""The kernels in memory: CUDA beside a device copy, one CPU core beside xarray-spatial."""

import json
import statistics
import tempfile
import timeit
from pathlib import Path

from harness import Table, output_of, parser


def xarray_spatial_ms(programs: Path) -> tuple[str, float] | None:
    """Its NumPy slope on the CPU benchmark's terrain, after Numba has compiled it."""
    try:
        import tifffile
        import xarray
        import xrspatial
    except ImportError:
        return None
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "dem.tif"
        output_of(programs / "clino_bench_dem", "make", path, 8192, 8192, "Float32", "utm")
        dem = xarray.DataArray(tifffile.imread(path), dims=("y", "x"), attrs={"res": (1, 1)})
    seconds = timeit.repeat(lambda: xrspatial.slope(dem), number=1, repeat=6)[1:]
    return xrspatial.__version__, 1000 * statistics.median(seconds)


def main() -> None:
    programs = parser(__doc__).parse_args().programs
    results = json.loads(output_of(programs / "clino_bench", "--benchmark_format=json"))
    medians = [run for run in results["benchmarks"] if run.get("aggregate_name") == "median"]

    if on_gpu := [run for run in medians if run["name"].startswith("cuda")]:
        table = Table("16384² on the device", "kernel", "copy", "of the copy's speed")
        for run in on_gpu:
            times = (f"{run[key]:.3f} ms" for key in ("real_time", "copy_ms"))
            table.row(run["label"], *times, f"{run['percent_of_copy']:.1f}%")

    peer = xarray_spatial_ms(programs)
    table = Table("8192² on one core", "time", "faster than xarray-spatial")
    for run in medians:
        if run["name"].startswith("cpu"):
            ratio = f"{peer[1] / run['real_time']:.1f}×" if peer else ""
            table.row(run["label"], f"{run['real_time']:.0f} ms", ratio)
    if peer:
        table.row(f"xarray-spatial {peer[0]}", f"{peer[1]:.0f} ms", "")


if __name__ == "__main__":
    main()
