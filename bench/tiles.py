"""Folders of tiles: beside gdaldem on all cores, as their number grows, and on Dask."""

import json
import os
import resource
import sys
import tempfile
import time
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from harness import Contender, Table, creation_options, on_cores, output_of, parser, race

# gdaldem with its flags, the folders of tiles and of outputs, and how many at once.
PEER = 'mkdir "$3" && ls "$2" | xargs -P "$4" -I{} $1 "$2/{}" "$3/{}"'
DEFLATE = ("COMPRESS=DEFLATE", "PREDICTOR=3")
GLO30 = ("glo30", "TILED=YES", *DEFLATE, "BLOCKXSIZE=1024", "BLOCKYSIZE=1024")
LAYOUTS = {
    "striped": ("utm",),
    "tiled": ("utm", "TILED=YES"),
    "tiled, DEFLATE": ("utm", "TILED=YES", *DEFLATE),
}


def make(options: Namespace, folder: Path, across: int, side: int, *layout: str) -> Path:
    tiles = Path(tempfile.mkdtemp(dir=folder))
    output_of(options.programs / "clino_bench_dem", "tiles", tiles, across, side, *layout)
    return tiles


def slope(options: Namespace, tiles: Path, output: Path, *flags: str) -> Contender:
    name = str(output) if output.suffix else f"{output}/"
    return Contender([options.programs / "clino", "slope", tiles, name, "-q", *flags], output)


def gdaldem(options: Namespace, tiles: Path, output: Path, cores: int, *flags: object) -> Contender:
    command = " ".join(str(word) for word in (options.gdal / "gdaldem", "slope", "-q", *flags))
    return Contender(
        ["bash", "-c", PEER, "-", command, tiles, output, cores],
        output,
        most_runs=options.peer_runs,
    )


def require_agreement(options: Namespace, one: Path, other: Path, within: float) -> None:
    pair = (one / "1_1.tif", other / "1_1.tif")
    if float(output_of(options.programs / "clino_bench_dem", "compare", *pair)) > within:
        sys.exit(f"{pair} differ")


def small(options: Namespace, folder: Path) -> None:
    table = Table("400 tiles of 1000²", "a file for each", "gdaldem", "faster", "a mosaic")
    for name, layout in LAYOUTS.items():
        tiles = make(options, folder, 20, 1000, *layout)
        field = {
            "each": slope(options, tiles, folder / "out", "--device", "cpu"),
            "peer": gdaldem(options, tiles, folder / "peer", len(os.sched_getaffinity(0))),
            "mosaic": slope(options, tiles, folder / "mosaic.tif", "--device", "cpu"),
        }
        each, theirs, mosaic = (one.seconds for one in race(field, options.runs).values())
        require_agreement(options, folder / "out", folder / "peer", 0.05)
        table.row(
            name, f"{each:.1f} s", f"{theirs:.1f} s", f"{theirs / each:.1f}×", f"{mosaic:.1f} s"
        )


def glo30(options: Namespace, folder: Path) -> None:
    """Tiles with the size, the grid and the codec of Copernicus GLO-30's. DEFLATE out too."""
    tiles = make(options, folder, options.across, 3600, *GLO30)
    gpus = json.loads(output_of(options.programs / "clino", "devices", "--json"))["gpus"]
    devices = ["cpu", "cuda"] if gpus else ["cpu"]
    ours = [str(word) for word in creation_options("--co", DEFLATE)]
    theirs = creation_options("-co", (*DEFLATE, "TILED=YES"))
    table = Table(f"{options.across**2} tiles of 3600²", "gdaldem", *devices)
    for cores in options.cores:
        field = {
            name: slope(options, tiles, folder / name, "--device", name, *ours) for name in devices
        }
        if gpus:
            field["cpu"] = replace(field["cpu"], most_runs=options.peer_runs)
        field["peer"] = gdaldem(options, tiles, folder / "peer", cores, *theirs)
        timings = race({name: on_cores(one, cores) for name, one in field.items()}, options.runs)
        peer = timings.pop("peer").seconds
        require_agreement(
            options, folder / "cpu", folder / "peer", 0.2
        )  # it scales x as at the middle row
        require_agreement(options, folder / "cpu", folder / devices[-1], 0)
        table.row(
            f"{cores} cores",
            f"{peer:.1f} s",
            *(
                f"{one.seconds:.2f} s, {peer / one.seconds:.1f}×, {one.resident_mb:.0f} MB"
                for one in timings.values()
            ),
        )


def count(options: Namespace, folder: Path) -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    table = Table(
        "tiles of 200², `ulimit -n 256`", "a file for each", "`--resume`, all kept", "a mosaic"
    )
    for across in (25, 50, 100):
        tiles = make(options, folder, across, 200, "utm")
        field = {
            "each": slope(options, tiles, folder / "out"),
            "kept": Contender(
                slope(options, tiles, folder / "out", "--resume").command, folder / "none"
            ),
            "mosaic": slope(options, tiles, folder / "mosaic.tif"),
        }
        timings = race(field, 1).values()
        table.row(across**2, *(f"{one.seconds:.1f} s, {one.resident_mb:.0f} MB" for one in timings))


def dask(options: Namespace, folder: Path) -> None:
    sys.path.insert(0, str(options.programs / "../python"))
    from distributed import Client

    import clino

    tiles = make(options, folder, 4, 3600, *GLO30)
    packed = {"COMPRESS": "DEFLATE", "PREDICTOR": 3}
    table = Table("16 tiles of 3600², DEFLATE in and out", "time", "for each tile and core")
    with Client(threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as client:
        cores = len(client.nthreads())
        for name, where in (("one process", None), (f"{cores} Dask workers", client)):
            times = []
            for _ in range(options.runs):
                with tempfile.TemporaryDirectory(dir=folder) as out:
                    start = time.perf_counter()
                    clino.slope_tiles(tiles, out, client=where, co=packed)
                    times.append(time.perf_counter() - start)
            seconds = sorted(times)[len(times) // 2]
            table.row(name, f"{seconds:.1f} s", f"{seconds * cores / 16:.2f} s")


def main() -> None:
    parts = {"small": small, "glo30": glo30, "count": count, "dask": dask}
    arguments = parser(__doc__)
    arguments.add_argument("--parts", nargs="+", default=list(parts), choices=parts)
    arguments.add_argument("--runs", type=int, default=3)
    arguments.add_argument("--peer-runs", type=int, default=1)
    arguments.add_argument("--across", type=int, default=4, help="tiles each way, for glo30")
    arguments.add_argument("--cores", nargs="+", type=int, default=[len(os.sched_getaffinity(0))])
    options = arguments.parse_args()
    for part in options.parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[part](options, Path(folder))


if __name__ == "__main__":
    main()
