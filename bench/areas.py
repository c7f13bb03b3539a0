"""A small box of a huge file, and a COG on a slow web server, beside gdaldem."""

import sys
from argparse import Namespace
from pathlib import Path

from harness import (
    ROOT,
    Contender,
    Table,
    Word,
    made_dem,
    output_of,
    parser,
    race,
    run_parts,
    time_once,
)

sys.path.append(str(ROOT / "tests/python"))
from servers import WebServer  # noqa: E402

DEFLATE = ["TILED=YES", "COMPRESS=DEFLATE", "PREDICTOR=3", "BIGTIFF=IF_SAFER"]


def slope(options: Namespace, dem: Word, out: Path, *more: Word) -> Contender:
    return Contender([options.programs / "clino", "slope", dem, out, "-q", *more], out)


def box_in(dem: Path, first: int, side: int) -> str:
    """The cells are 1 m."""
    import tifffile

    with tifffile.TiffFile(dem) as file:
        west, north = file.pages[0].tags["ModelTiepointTag"].value[3:5]
    return f"--bbox={west + first},{north - first - side},{west + first + side},{north - first}"


def box(options: Namespace, folder: Path) -> None:
    dem = made_dem(options.programs, folder, 65536, *DEFLATE[:2], "BIGTIFF=YES", kind="Int16")
    table = Table("a box of 65536²", "time", "as a file of its own", "ratio")
    for side in 300, 3000:
        own, out = folder / f"{side}.tif", folder / "out.tif"
        window: list[Word] = [
            "-srcwin",
            40000,
            40000,
            side,
            side,
            "-co",
            DEFLATE[0],
            "-co",
            DEFLATE[1],
        ]
        output_of(options.gdal / "gdal_translate", "-q", *window, dem, own)
        jobs = {
            "box": slope(options, dem, out, box_in(dem, 40000, side)),
            "own": slope(options, own, out),
        }
        ours, alone = (one.seconds for one in race(jobs, 5 * options.runs).values())
        table.row(f"{side}²", f"{ours:.3f} s", f"{alone:.3f} s", f"{ours / alone:.2f}")


def web(options: Namespace, folder: Path) -> None:
    import numpy as np
    import tifffile

    cog, out = folder / "cog.tif", folder / "out.tif"
    dem = made_dem(options.programs, folder, options.side)
    layout = [
        "-of",
        "COG",
        "-co",
        "COMPRESS=DEFLATE",
        "-co",
        "PREDICTOR=YES",
        "-co",
        "OVERVIEWS=NONE",
    ]
    output_of(options.gdal / "gdal_translate", "-q", *layout, dem, cog)
    with tifffile.TiffFile(cog) as file:
        blocks = np.reshape(file.pages[0].databytecounts, (options.side // 512, -1))
    with WebServer(folder) as server:
        url = f"{server.url}/cog.tif"
        table = Table(f"{options.side}² as a COG", "requests", "bytes", "of the blocks needed")
        for name, more, needed in [
            ("all", [], blocks.sum()),
            ("300², in one block", [box_in(cog, 4200, 300)], blocks[8, 8]),
            (
                "300², in four",
                [box_in(cog, 4000, 300)],
                blocks[7:9, 7:9].sum(),
            ),
        ]:
            server.asked.clear()
            time_once(slope(options, url, out, *more))
            table.row(name, len(server.asked), server.sent(), f"{server.sent() / needed:.2f}×")

        server.delay = 0.05
        gdaldem: list[Word] = [options.gdal / "gdaldem", "slope", "-q", f"/vsicurl/{url}", out]
        tuning = {
            "GDAL_DISABLE_READDIR_ON_OPEN": "EMPTY_DIR",
            "GDAL_NUM_THREADS": "ALL_CPUS",
            "CPL_VSIL_CURL_CHUNK_SIZE": "10485760",
            "CPL_VSIL_CURL_CACHE_SIZE": "500000000",
        }
        tuned = [*gdaldem, *(word for pair in tuning.items() for word in ("--config", *pair))]
        jobs = {
            "clino": slope(options, url, out),
            "clino, from the disk": slope(options, cog, out),
            "gdaldem": Contender(gdaldem, out),
            "gdaldem, tuned": Contender(tuned, out),
        }
        times = race(jobs, options.runs)
    table = Table("with 50 ms for each request", "time", "against clino", "memory")
    for name, one in times.items():
        ratio = one.seconds / times["clino"].seconds
        table.row(name, f"{one.seconds:.2f} s", f"{ratio:.1f}×", f"{one.resident_mb:.0f} MB")


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--side", type=int, default=16384, help="of the COG")
    arguments.add_argument("--runs", type=int, default=3)
    run_parts(arguments, box, web)


if __name__ == "__main__":
    main()
