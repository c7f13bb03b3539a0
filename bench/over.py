"""--over from file to file: against the 3x3 job, and against GRASS's r.param.scale."""

from argparse import Namespace
from pathlib import Path

from harness import Contender, Table, Word, made_dem, output_of, parser, race, run_parts, time_once


def slope(options: Namespace, dem: Path, cells: int | None, *more: Word) -> Contender:
    out = dem.with_name("out.tif")
    over = ["--over", f"{cells}x{cells}"] if cells else []
    clino = options.programs / "clino"
    return Contender([clino, "slope", dem, out, "-q", "--device", "cpu", *over, *more], out)


def widths(options: Namespace, folder: Path) -> None:
    dem = made_dem(options.programs, folder, 8192, "TILED=YES")
    jobs = {"3x3": slope(options, dem, None)}
    jobs |= {f"{cells}x{cells}": slope(options, dem, cells) for cells in (5, 31, 101, 1001)}
    times = {name: one.seconds for name, one in race(jobs, options.runs).items()}
    table = Table("8192²", "time", "against 3x3", "against 5x5")
    for name, seconds in times.items():
        ratios = (f"{seconds / times[other]:.2f}×" for other in ("3x3", "5x5"))
        table.row(name, f"{seconds:.2f} s", *ratios)


def memory(options: Namespace, folder: Path) -> None:
    table = Table("20480², two threads", "--over", "--memory", "time", "peak resident size")
    for name, layout in ("tiled", ["TILED=YES"]), ("striped", []):
        dem = made_dem(options.programs, folder, 20480, *layout)
        for cells, limit in (101, None), (1001, None), (1001, "200M"):
            more: list[Word] = ["--threads", 2, *(["--memory", limit] if limit else [])]
            one = time_once(slope(options, dem, cells, *more))
            size = f"{one.resident_mb:.0f} MB"
            table.row(name, f"{cells}x{cells}", limit or "", f"{one.seconds:.1f} s", size)


def grass(options: Namespace, folder: Path) -> None:
    """It has one thread. Its time leaves out importing and exporting, but clino's does not."""
    import numpy as np
    import tifffile

    dem = made_dem(options.programs, folder, 2048, "TILED=YES")
    output_of(options.grass, "-c", dem, "-e", folder / "project")
    inside: list[Word] = [options.grass, folder / "project/PERMANENT", "--exec"]
    output_of(*inside, "r.in.gdal", "--q", f"input={dem}", "output=dem")
    fit = ["r.param.scale", "--q", "input=dem", "output=slope", "size=31", "method=slope"]
    times = race(
        {
            "clino": slope(options, dem, 31),
            "GRASS": Contender([*inside, *fit], folder / "none", most_runs=1),
        },
        options.runs,
    )
    theirs = folder / "grass.tif"
    output_of(*inside, "r.out.gdal", "--q", "-c", "input=slope", f"output={theirs}")
    apart = np.nanmax(abs(tifffile.imread(theirs) - tifffile.imread(folder / "out.tif")))
    ours, peer = times["clino"].seconds, times["GRASS"].seconds
    table = Table("2048² at 31x31", "clino", "GRASS", "faster", "largest difference")
    table.row("", f"{ours:.3f} s", f"{peer:.1f} s", f"{peer / ours:.0f}×", f"{apart:.1e}°")


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--grass", default="grass", help="its command")
    arguments.add_argument("--runs", type=int, default=7)
    run_parts(arguments, widths, memory, grass)


if __name__ == "__main__":
    main()
