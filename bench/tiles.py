"""Folders of tiles: beside a shell loop over gdaldem, as their number grows, and on Dask."""

import resource
import sys
import tempfile
import time
from argparse import Namespace
from pathlib import Path

from harness import Contender, Table, output_of, parser, race

LOOP = 'mkdir "$3" && for tile in "$2"/*.tif; do "$1" slope -q "$tile" "$3/${tile##*/}"; done'
LAYOUTS = {
    "striped": (),
    "tiled": ("TILED=YES",),
    "tiled, DEFLATE": ("TILED=YES", "COMPRESS=DEFLATE", "PREDICTOR=3"),
}


def make(options: Namespace, folder: Path, across: int, side: int, *layout: str) -> Path:
    tiles = Path(tempfile.mkdtemp(dir=folder))
    output_of(options.programs / "clino_bench_dem", "tiles", tiles, across, side, *layout)
    return tiles


def slope(options: Namespace, tiles: Path, output: Path, *flags: str) -> Contender:
    name = str(output) if output.suffix else f"{output}/"
    return Contender([options.programs / "clino", "slope", tiles, name, "-q", *flags], output)


def loop(options: Namespace, folder: Path) -> None:
    table = Table(
        "400 tiles of 1000²", "a file for each", "gdaldem in a loop", "faster", "a mosaic"
    )
    for name, layout in LAYOUTS.items():
        tiles, peer = make(options, folder, 20, 1000, *layout), folder / "peer"
        field = {
            "each": slope(options, tiles, folder / "out"),
            "peer": Contender(
                ["bash", "-c", LOOP, "-", options.gdal / "gdaldem", tiles, peer],
                peer,
                most_runs=1,  # which is 400 runs of gdaldem
            ),
            "mosaic": slope(options, tiles, folder / "mosaic.tif"),
        }
        each, theirs, mosaic = (one.seconds for one in race(field, options.runs).values())
        pair = (folder / "out/3_3.tif", peer / "3_3.tif")
        if float(output_of(options.programs / "clino_bench_dem", "compare", *pair)) > 0.05:
            sys.exit(f"{pair} differ")
        table.row(
            name, f"{each:.1f} s", f"{theirs:.1f} s", f"{theirs / each:.1f}×", f"{mosaic:.1f} s"
        )


def count(options: Namespace, folder: Path) -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    table = Table(
        "tiles of 200², `ulimit -n 256`", "a file for each", "`--resume`, all kept", "a mosaic"
    )
    for across in (25, 50, 100):
        tiles = make(options, folder, across, 200)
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
    """Tiles with the size and the codec of Copernicus GLO-30's."""
    sys.path.insert(0, str(options.programs / "../python"))
    from distributed import Client

    import clino

    tiles = make(
        options, folder, 4, 3600, *LAYOUTS["tiled, DEFLATE"], "BLOCKXSIZE=1024", "BLOCKYSIZE=1024"
    )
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
    parts = {"loop": loop, "count": count, "dask": dask}
    arguments = parser(__doc__)
    arguments.add_argument("--parts", nargs="+", default=list(parts), choices=parts)
    arguments.add_argument("--runs", type=int, default=3)
    options = arguments.parse_args()
    for part in options.parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[part](options, Path(folder))


if __name__ == "__main__":
    main()
