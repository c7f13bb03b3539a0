"""clino.slope from Python, in turn with xarray-spatial on the same array."""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import xarray
from harness import Table, parser, terrain, xarray_spatial


def median_ms(jobs: list[Callable[[], Any]], wait: Callable[[], None], runs: int) -> list[float]:
    """After a first round, which compiles and warms up. Each call makes a new result."""

    def once(job: Callable[[], Any]) -> float:
        start = time.perf_counter()
        result = job()
        wait()
        seconds = time.perf_counter() - start
        del result
        return 1000 * seconds

    rounds = [[once(job) for job in jobs] for _ in range(runs + 1)][1:]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--side", type=int, default=8192)
    arguments.add_argument("--runs", type=int, default=7)
    options = arguments.parse_args()
    sys.path.insert(0, str(options.programs / "../python"))
    import clino

    xrspatial = xarray_spatial()
    dem = xarray.DataArray(
        terrain(options.programs, options.side), dims=("y", "x"), attrs={"res": (1, 1)}
    )
    table = Table(f"{options.side}²", "clino", f"xarray-spatial {xrspatial.__version__}", "faster")

    def row(
        name: str, ours: Callable[[], Any], theirs: Callable[[], Any], wait: Callable[[], None]
    ) -> None:
        if float(abs(ours()[1:-1, 1:-1] - theirs()[1:-1, 1:-1]).max()) > 0.05:
            sys.exit(f"{name}: the results differ")
        mine, peer = median_ms([ours, theirs], wait, options.runs)
        table.row(name, f"{mine:.3g} ms", f"{peer:.4g} ms", f"{peer / mine:.1f}×")

    row("NumPy", lambda: clino.slope(dem.data, 1), lambda: xrspatial.slope(dem).data, lambda: None)
    try:
        import cupy
    except ImportError:
        return
    wait = cupy.cuda.Device().synchronize
    on_gpu = dem.copy(data=cupy.asarray(dem.data))
    row("CuPy", lambda: clino.slope(on_gpu.data, 1), lambda: xrspatial.slope(on_gpu).data, wait)
    row(
        'from and to the host, `device="cuda"`',
        lambda: clino.slope(dem.data, 1, device="cuda"),
        lambda: xrspatial.slope(dem.copy(deep=False, data=cupy.asarray(dem.data))).data.get(),
        wait,
    )

    table = Table("`clino.stats`", "CuPy", "NumPy")
    for name, percentiles in ("plain", None), ("with percentiles", [50, 90]):
        jobs: list[Callable[[], Any]] = [
            partial(clino.stats, one, percentiles=percentiles) for one in (on_gpu, dem)
        ]
        table.row(name, *(f"{ms:.0f} ms" for ms in median_ms(jobs, wait, options.runs)))


if __name__ == "__main__":
    main()
