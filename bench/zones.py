"""The median slope of many small parcels, by exact coverage: beside gdaldem and a zonal tool."""

import json
import os
import shlex
import sys
import tempfile
from pathlib import Path

from harness import Contender, Table, Word, output_of, parser, race

EXACTEXTRACT = """
import sys
from exactextract import exact_extract
import geopandas
found = exact_extract(sys.argv[1], geopandas.read_file(sys.argv[2]), ["count", "mean", "median"],
                      output="pandas", strategy=sys.argv[4])
found.to_csv(sys.argv[3], index=False)
"""


def write_parcels(gdal: Path, dem: Path, count: int, paths: list[Path]) -> None:
    """Quadrilaterals that fill the DEM. The first file has them all, and any more a share each."""
    import numpy as np

    across = int(np.ceil(np.sqrt(count)))
    about = json.loads(output_of(gdal / "gdalinfo", "-json", dem))
    west, south = about["cornerCoordinates"]["lowerLeft"]
    east, _ = about["cornerCoordinates"]["lowerRight"]
    corners = np.moveaxis(np.indices((across + 1, across + 1)), 0, -1).astype(float)[..., ::-1]
    corners[1:-1, 1:-1] += np.random.default_rng(1).uniform(-0.3, 0.3, (across - 1, across - 1, 2))
    corners = corners * (east - west) / across + (west, south)
    first = corners[:-1, :-1]
    rings = np.stack([first, corners[:-1, 1:], corners[1:, 1:], corners[1:, :-1], first], 2)
    rings = rings.reshape(-1, 5, 2)[:count]
    shares = np.array_split(rings, len(paths) - 1) if len(paths) > 1 else []
    for part, path in zip([rings, *shares], paths, strict=True):
        table = path.with_suffix(".wkt.csv")
        shapes = (",".join(f"{x} {y}" for x, y in ring) for ring in part.tolist())
        table.write_text("WKT,\n" + "".join(f'"POLYGON(({one}))",\n' for one in shapes))
        flags = ["-a_srs", about["coordinateSystem"]["wkt"], "-oo", "KEEP_GEOM_COLUMNS=NO"]
        output_of(gdal / "ogr2ogr", path, table, "-nlt", "POLYGON", *flags)


def main() -> None:
    import numpy as np

    arguments = parser(__doc__)
    arguments.add_argument("--parcels", type=int, default=100_000)
    arguments.add_argument("--runs", type=int, default=3)
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        dem, slope, ours = folder / "dem.tif", folder / "slope.tif", folder / "ours.csv"
        output_of(
            options.programs / "clino_bench_dem",
            "make",
            dem,
            8192,
            8192,
            "Float32",
            "utm",
            "TILED=YES",
        )
        whole, *shares = (folder / f"{k}.gpkg" for k in range(1 + len(os.sched_getaffinity(0))))
        write_parcels(options.gdal, dem, options.parcels, [whole, *shares])

        def on_all_cores(commands: list[list[Word]]) -> Contender:
            """Neither tool has threads, so each core gets a share of the parcels."""
            lines = [f"{shlex.join(map(str, one))} & p{k}=$!;" for k, one in enumerate(commands)]
            lines += [f"wait $p{k};" for k in range(len(commands))]
            return Contender(["sh", "-ec", " ".join(lines)], folder / "none", most_runs=1)

        asked = ["--zones", whole, "--coverage=exact", "--percentiles=50", "--report", ours]
        zonal = [options.gdal / "gdal", "raster", "zonal-stats", "-q", "--pixels=fractional"]
        zonal += ["--stat=count", "--stat=mean", slope]  # it has no median
        jobs = {
            "clino": Contender([options.programs / "clino", "stats", dem, "-q", *asked], ours),
            "gdaldem": Contender(
                [options.gdal / "gdaldem", "slope", "-q", "-compute_edges", dem, slope],
                slope,
                most_runs=1,
            ),
            "gdal raster zonal-stats": on_all_cores(
                [[*zonal, "--zones", one, one.with_suffix(".gdal.csv")] for one in shares]
            ),
        }
        for strategy in "feature-sequential", "raster-sequential":
            jobs[f"exactextract, {strategy}"] = on_all_cores(
                [
                    [
                        sys.executable,
                        "-c",
                        EXACTEXTRACT,
                        slope,
                        one,
                        one.with_suffix(".csv"),
                        strategy,
                    ]
                    for one in shares
                ]
            )
        times = race(jobs, options.runs)
        found = np.genfromtxt(ours, delimiter=",", names=True)
        theirs = np.concatenate(
            [np.genfromtxt(one.with_suffix(".csv"), delimiter=",", names=True) for one in shares]
        )

    table = Table("8192²", "time", "with gdaldem, against clino", "memory")
    for job, one in times.items():
        ratio = (one.seconds + times["gdaldem"].seconds) / times["clino"].seconds
        against = "" if job in ("clino", "gdaldem") else f"{ratio:.1f}×"
        table.row(job, f"{one.seconds:.2f} s", against, f"{one.resident_mb:.0f} MB")
    apart = abs(found["area_m2"] / theirs["count"] - 1).max()
    print(f"\nAreas differ from exactextract's by {apart:.1e}.")


if __name__ == "__main__":
    main()
