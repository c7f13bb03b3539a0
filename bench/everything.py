"""Every product and feature, small and large, beside its best peer; the worst ratio comes first.

The folder that --gdal names needs GDAL 3.11 or later, and a `python` that has its bindings.
"""

import contextlib
import ctypes
import json
import math
import statistics
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from harness import Contender, Table, output_of, parser, peer_settings, race

THREADS = "-co NUM_THREADS=ALL_CPUS -co TILED=YES"
DEFLATE = "-co COMPRESS=DEFLATE -co PREDICTOR=3"
MODES = {
    "slope": "slope",
    "aspect": "aspect",
    "hillshade": "hillshade",
    "tri": "TRI",
    "tpi": "TPI",
    "roughness": "roughness",
}


class Job(NamedTuple):
    """Words for clino, and a shell command for the peer. Both write under out/."""

    name: str
    ours: str
    peer: str


def converting(name: str, dem: str, written: str = "", output: str = "out/o.tif") -> Job:
    more = f"{written} {THREADS}" if written else "-of AAIGrid" if output.endswith("asc") else ""
    return Job(
        name,
        f"slope {dem} {output} {written.replace('-co ', '--co ')}",
        f"gdaldem slope -q {dem} {output} {more}",
    )


SLOPE = "gdaldem slope -q dem.tif out/s.tif"
JOBS = [
    *(
        Job(one, f"{one} dem.tif out/o.tif", f"gdaldem {mode} -q dem.tif out/o.tif")
        for one, mode in MODES.items()
    ),
    converting("DEFLATE in and out", "deflate.tif", DEFLATE),
    converting("LZW in and out", "lzw.tif", "-co COMPRESS=LZW"),
    converting("ZSTD out", "dem.tif", "-co COMPRESS=ZSTD -co PREDICTOR=3 -co ZSTD_LEVEL=1"),
    converting("LERC out", "dem.tif", "-co COMPRESS=LERC -co MAX_Z_ERROR=0.01"),
    converting("Int16 strips in", "int16.tif"),
    converting("`.asc` in", "dem.asc"),
    converting("`.asc` out", "dem.tif", output="out/o.asc"),
    Job(
        "Erdas `.img` out", "slope dem.tif out/o.img", "gdaldem slope -q -of HFA dem.tif out/o.img"
    ),
    Job(
        "a COG",
        "slope deflate.tif out/o.tif --format COG --co PREDICTOR=YES",
        "gdal raster slope -q deflate.tif out/o.tif --of COG --co COMPRESS=DEFLATE"
        " --co PREDICTOR=YES --co NUM_THREADS=ALL_CPUS",
    ),
    Job(
        "three products",
        "slope dem.tif out/s.tif --also aspect=out/a.tif --also hillshade=out/h.tif",
        "for it in slope aspect hillshade; do gdaldem $it -q dem.tif out/$it.tif & done; wait",
    ),
    Job(
        "classes",
        "slope dem.tif out/o.tif --classes 15,30",
        "gdal raster pipeline read dem.tif ! slope ! reclassify --ot Int16"
        " -m '[0,15)=1;[15,30)=2;[30,90]=3;NO_DATA=NO_DATA' ! write out/o.tif >out/o.txt",
    ),
    Job(
        "statistics",
        "stats dem.tif --report out/o.json",
        f"{SLOPE} && gdalinfo -stats -hist out/s.tif >out/o.txt",
    ),
    Job(
        "zones",
        "stats dem.tif --zones lots.geojson --report out/o.csv",
        f"{SLOPE} && gdal raster zonal-stats -q out/s.tif out/o.csv --zones lots.geojson"
        " --pixels fractional --stat mean --stat min --stat max --stat stdev",
    ),
    Job(
        "a clip of 10,000 long edges",
        "slope dem.tif out/o.tif --clip star.geojson",
        "gdal_rasterize -q -burn 1 -ot Byte -tr 1 1 star.geojson out/o.tif",
    ),
    Job(
        "`compare`",
        "compare dem.tif deflate.tif",
        "gdal raster compare -q --skip-all-optional dem.tif deflate.tif >out/o.txt; true",
    ),
    Job(
        "a folder of DEFLATE tiles",
        f"slope tiles/ out/ {DEFLATE.replace('-co ', '--co ')}",
        f"ls tiles | xargs -P $(nproc) -I@ gdaldem slope -q tiles/@ out/@ {DEFLATE} -co TILED=YES",
    ),
]


def as_peer(options: Namespace, command: str) -> str:
    return f"export PATH={options.gdal}:$PATH {' '.join(peer_settings(options.gdal))}; {command}"


def write_shapes(path: str, rings: list[list[tuple[float, float]]]) -> None:
    features = [
        {
            "type": "Feature",
            "properties": {},
            "geometry": {"type": "Polygon", "coordinates": [[*ring, ring[0]]]},
        }
        for ring in rings
    ]
    crs = {"type": "name", "properties": {"name": "EPSG:32632"}}
    Path(path).write_text(
        json.dumps({"type": "FeatureCollection", "crs": crs, "features": features})
    )


def make_inputs(options: Namespace, side: int) -> None:
    output_of(
        options.programs / "clino_bench_dem",
        "make",
        "dem.tif",
        side,
        side,
        "Float32",
        "utm",
        "TILED=YES",
    )

    def shell(command: str) -> str:
        return output_of("sh", "-ec", as_peer(options, command))

    copy, half = "gdal_translate -q dem.tif", side // 2
    shell(f"{copy} deflate.tif {DEFLATE} {THREADS}; {copy} lzw.tif -co COMPRESS=LZW {THREADS}")
    shell(f"{copy} int16.tif -ot Int16; {copy} dem.asc -co DECIMAL_PRECISION=2; mkdir tiles")
    for x, y in (0, 0), (0, half), (half, 0), (half, half):
        shell(f"{copy} tiles/{x}_{y}.tif -srcwin {x} {y} {half} {half} {DEFLATE} {THREADS}")
    west, _, _, north, _, _ = json.loads(shell("gdalinfo -json dem.tif"))["geoTransform"]
    corners = [(0.3, 0.2), (59.1, 3.4), (57.7, 58.8), (2.5, 55.1)]
    starts = [(x, y) for x in range(0, side - 60, 60) for y in range(0, side - 60, 60)]
    write_shapes(
        "lots.geojson", [[(west + x + a, north - y - b) for a, b in corners] for x, y in starts]
    )
    spokes = [(half * (0.99 if k % 2 else 0.05), k * math.tau / 10_000) for k in range(10_000)]
    write_shapes(
        "star.geojson",
        [[(west + half + r * math.cos(a), north - half + r * math.sin(a)) for r, a in spokes]],
    )


def median_seconds(call: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs):
        Path("call.tif").unlink(missing_ok=True)
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def time_gdal(runs: int) -> None:
    """Runs in GDAL's Python, and prints the seconds for each product."""
    from osgeo import gdal

    gdal.UseExceptions()

    def run(mode: str) -> None:
        gdal.DEMProcessing("call.tif", "dem.tif", mode).Close()

    for mode in MODES.values():
        print(median_seconds(partial(run, mode), runs))


def commands(options: Namespace, jobs: list[Job], runs: int) -> Iterator[tuple[str, float, float]]:
    for job in jobs:
        lines = {
            "ours": f"exec {options.programs}/clino {job.ours} -q",
            "peer": as_peer(options, job.peer),
        }
        field = {
            name: Contender(["sh", "-c", line], Path("out"), is_folder=True)
            for name, line in lines.items()
        }
        field["peer"] = replace(
            field["peer"], most_runs=1 if "asc" in job.name and runs < 7 else None
        )
        timings = race(field, runs)
        yield job.name, timings["ours"].seconds, timings["peer"].seconds


def calls(options: Namespace, runs: int) -> Iterator[tuple[str, float, float]]:
    """The C interface stands for C++ too, since it only passes each call on."""
    import clino

    library = ctypes.CDLL(str(options.programs / "../lib/libclino.so"))

    def from_c(product: str) -> None:
        if library.clino_run(product.encode(), b"dem.tif", b"call.tif", None, None):
            sys.exit(f"{product} failed")

    peers = map(
        float, output_of("sh", "-c", as_peer(options, f"python {__file__} gdal {runs}")).split()
    )
    for product, peer in zip(MODES, peers, strict=True):
        yield (
            f"{product}, from Python",
            median_seconds(partial(clino.derive_file, product, "dem.tif", "call.tif"), runs),
            peer,
        )
        yield f"{product}, from C", median_seconds(partial(from_c, product), runs), peer


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--sides", type=int, nargs="+", default=[1100, 6100])
    arguments.add_argument("--only", default="", help="a part of the names of the jobs to run")
    options = arguments.parse_args()
    sys.path.insert(0, str(options.programs / "../python"))
    rows = []
    for side in options.sides:
        runs = 7 if side < 2000 else 3
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            make_inputs(options, side)
            found = [*commands(options, [job for job in JOBS if options.only in job.name], runs)]
            found += [] if options.only else calls(options, runs)
            rows += [(peer / ours, name, side, ours, peer) for name, ours, peer in found]
    table = Table("job", "size", "clino", "GDAL", "faster")
    for ratio, name, side, ours, peer in sorted(rows):
        table.row(name, f"{side}²", f"{ours:.3f} s", f"{peer:.3f} s", f"{ratio:.1f}×")


if __name__ == "__main__":
    if sys.argv[1:2] == ["gdal"]:
        time_gdal(int(sys.argv[2]))
    else:
        main()
