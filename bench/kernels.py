"""The kernels in memory: CUDA beside a device copy, one CPU core beside xarray-spatial."""

import json
import statistics
import timeit
from pathlib import Path
from typing import Any

from harness import ROOT, Table, output_of, parser, terrain


def xarray_spatial_ms(programs: Path) -> tuple[str, float] | None:
    """Its NumPy slope on the CPU benchmark's terrain, after Numba has compiled it."""
    try:
        import xarray
        import xrspatial
    except ImportError:
        return None
    dem = xarray.DataArray(terrain(programs, 8192), dims=("y", "x"), attrs={"res": (1, 1)})
    seconds = timeit.repeat(lambda: xrspatial.slope(dem), number=1, repeat=6)[1:]
    return xrspatial.__version__, 1000 * statistics.median(seconds)


def plot_zones(runs: list[dict[str, Any]], picture: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5.5, 3.4), layout="constrained")
    axes = figure.subplots()
    zoned = [run for run in runs if run["zones"]]
    axes.semilogx(
        [run["zones"] for run in zoned],
        [run["real_time"] for run in zoned],
        "o-",
        label="with zones",
    )
    axes.axhline(
        next(run["real_time"] for run in runs if run["label"].startswith("rough, 0")),
        ls="--",
        color="#777777",
        label="without",
    )
    axes.set(
        title="Slope, statistics and classes: 16384² on the GPU",
        xlabel="zones",
        ylabel="ms",
        ylim=(0, None),
    )
    axes.grid(alpha=0.3)
    axes.legend(frameon=False)
    figure.savefig(picture, dpi=110)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--only", default=".", help="a pattern such as cpu, cuda or totals")
    arguments.add_argument("--plot", type=Path, default=ROOT / "build/zones.png")
    options = arguments.parse_args()
    programs = options.programs
    flags = ["--benchmark_format=json", f"--benchmark_filter={options.only}"]
    results = json.loads(output_of(programs / "clino_bench", *flags))
    medians = [run for run in results["benchmarks"] if run.get("aggregate_name") == "median"]

    if on_gpu := [run for run in medians if run["name"].startswith("cuda")]:
        table = Table("16384² on the device", "kernel", "copy", "of the copy's speed")
        for run in on_gpu:
            times = (f"{run[key]:.3f} ms" for key in ("real_time", "copy_ms"))
            table.row(run["label"], *times, f"{run['percent_of_copy']:.1f}%")

    if totals := [run for run in medians if run["name"].startswith("totals")]:
        table = Table("with statistics and five classes", "time", "against slope alone")
        for run in totals:
            table.row(run["label"], f"{run['real_time']:.3f} ms", f"{run['times_plain']:.2f}×")
        plot_zones(totals, options.plot)

    if on_cpu := [run for run in medians if run["name"].startswith("cpu")]:
        peer = xarray_spatial_ms(programs)
        table = Table("8192² on one core", "time", "faster than xarray-spatial's slope")
        for run in on_cpu:
            ratio = f"{peer[1] / run['real_time']:.1f}×" if peer else ""
            table.row(run["label"], f"{run['real_time']:.0f} ms", ratio)
        if peer:
            table.row(f"xarray-spatial {peer[0]}", f"{peer[1]:.0f} ms", "")


if __name__ == "__main__":
    main()
