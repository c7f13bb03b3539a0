"""Whether tifffile, rasterio's GDAL and another GDAL read the same cells from clino's files."""

import itertools
import sys
import tempfile
from pathlib import Path

import numpy as np
import rasterio
import tifffile
from harness import Table, creation_options, output_of, parser


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument(
        "--validator", nargs="+", help="a command that fails on a file that is no COG"
    )
    options = arguments.parse_args()
    other = output_of(options.gdal / "gdalinfo", "--version").split(",")[0]
    table = Table("output", "tifffile", f"GDAL {rasterio.__gdal_version__}", other)
    codings = [["COMPRESS=NONE"]] + [
        [f"COMPRESS={codec}", *predictor]
        for codec in ("DEFLATE", "ZSTD", "LZW")
        for predictor in ([], ["PREDICTOR=2"], ["PREDICTOR=3"])
    ]
    all_same = True
    with tempfile.TemporaryDirectory() as folder:
        dem, output, raw = (Path(folder) / name for name in ("dem.tif", "out.tif", "out.raw"))
        output_of(options.programs / "clino_bench_dem", "make", dem, 2501, 1703, "Float32", "utm")
        command = [options.programs / "clino", "slope", dem, output, "-q", "--overwrite"]
        output_of(*command)
        expected = tifffile.imread(output)
        for driver, coding, big in itertools.product(("GTiff", "COG"), codings, ("NO", "YES")):
            output_of(
                *command, "--format", driver, *creation_options("--co", [*coding, f"BIGTIFF={big}"])
            )
            if driver == "COG" and options.validator:
                output_of(*options.validator, output)
            output_of(options.gdal / "gdal_translate", "-q", "-of", "ENVI", output, raw)
            with rasterio.open(output) as dataset:
                reads = [tifffile.imread(output), dataset.read(1), np.fromfile(raw, np.float32)]
            same = [cells.tobytes() == expected.tobytes() for cells in reads]
            all_same &= all(same)
            table.row(
                f"{driver} {' '.join(coding)} BIGTIFF={big}",
                *("same" if one else "DIFFERS" for one in same),
            )
    sys.exit(0 if all_same else 1)


if __name__ == "__main__":
    main()
