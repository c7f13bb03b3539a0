"""clino's error beside gdaldem's on the rasters of tests/cases, whose true slope is known."""

import csv
import subprocess
import tempfile
import warnings
from pathlib import Path

import numpy as np
import rasterio
from harness import ROOT, Table, Word, output_of, parser

CASES = ROOT / "tests/cases"


def verdict(command: list[Word], output: Path, truth: str) -> str:
    """The largest error inside the outer ring, and whether anything was said."""
    output.unlink(missing_ok=True)
    run = subprocess.run(
        [str(word) for word in command], cwd=CASES, capture_output=True, check=False
    )
    if run.returncode != 0:
        return "refused"
    said = ", with a message" if run.stderr.strip() else ""
    if truth == "refused":
        return f"**writes a result**{said}"
    with rasterio.open(output) as result:
        cells = result.read(1, masked=True)[1:-1, 1:-1].compressed()
    if cells.size == 0:
        return f"**no cells**{said}"
    error = float(np.nanmax(np.abs(cells - float(truth))))
    return (f"**{error:.1f}°**" if error >= 0.1 else f"{error:.5f}°") + said


def main() -> None:
    options = parser(__doc__).parse_args()
    warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
    version = output_of(options.gdal / "gdalinfo", "--version").split(",")[0]
    table = Table("file", "clino's flags", "clino", f"gdaldem ({version})")
    with tempfile.TemporaryDirectory() as folder, (CASES / "cases.tsv").open() as cases:
        output = Path(folder) / "slope.tif"
        for case in csv.DictReader(cases, delimiter="\t"):
            _, file, _, *flags, _ = case["command"].split()
            truth = "refused" if case["right"] == "refused" else case["right"].split()[1]
            words: list[Word] = ["slope", file, output, "-q"]
            ours = [options.programs.resolve() / "clino", *words, *flags]
            theirs = [options.gdal.resolve() / "gdaldem", *words]
            table.row(
                file,
                f"`{' '.join(flags)}`" if flags else "",
                verdict(ours, output, truth),
                "" if flags else verdict(theirs, output, truth),
            )


if __name__ == "__main__":
    main()
