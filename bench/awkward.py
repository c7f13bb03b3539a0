"""Ordinary inputs whose layout suits clino badly, beside gdaldem. None should be slower."""

import tempfile
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

from harness import Contender, Table, Word, output_of, parser, race


class Inputs:
    def __init__(self, options: Namespace, folder: Path) -> None:
        self.options = options
        self.folder = folder

    def gdal(self, program: str, *words: Word) -> None:
        output_of(self.options.gdal / program, "-q", *words)

    def dem(self, width: int, height: int, *layout: str) -> Path:
        dem = self.folder / "dem.tif"
        tool = self.options.programs / "clino_bench_dem"
        output_of(tool, "make", dem, width, height, "Float32", "utm", *layout)
        return dem

    def tiles(self, across: int, side: int, *layout: str) -> list[Path]:
        tool = self.options.programs / "clino_bench_dem"
        output_of(tool, "tiles", self.folder, across, side, "utm", *layout)
        return sorted(self.folder.glob("*.tif"))

    def vrt(self, sources: list[Path]) -> Path:
        self.gdal("gdalbuildvrt", self.folder / "all.vrt", *sources)
        return self.folder / "all.vrt"

    def warped(self, width: int) -> Path:
        warp: list[Word] = [
            "-of",
            "VRT",
            "-r",
            "bilinear",
            "-t_srs",
            "EPSG:25832",
            "-tr",
            "1.1",
            "1.1",
        ]
        self.gdal(
            "gdalwarp", *warp, self.dem(width, 512, "COMPRESS=LZW"), self.folder / "warped.vrt"
        )
        return self.folder / "warped.vrt"

    def one_strip(self) -> Path:
        return self.dem(6000, 6000, "COMPRESS=DEFLATE", "BLOCKYSIZE=6000")

    def vrt_of_tiffs(self, *layout: str) -> Path:
        return self.vrt(self.tiles(32, 200, *layout))

    def vrt_of_text(self) -> Path:
        tiles = self.tiles(7, 500)[:40]
        for tile in tiles:
            self.gdal(
                "gdal_translate", "-co", "DECIMAL_PRECISION=2", tile, tile.with_suffix(".asc")
            )
        return self.vrt([tile.with_suffix(".asc") for tile in tiles])


INPUTS: dict[str, Callable[[Inputs], Path]] = {
    "a warped VRT over LZW strips, 19000 × 512": partial(Inputs.warped, width=19000),
    "the same, 60000 × 512": partial(Inputs.warped, width=60000),
    "one DEFLATE strip of 6000²": Inputs.one_strip,
    "a VRT of 1024 TIFFs of 200²": Inputs.vrt_of_tiffs,
    "the same with DEFLATE": lambda inputs: inputs.vrt_of_tiffs("COMPRESS=DEFLATE"),
    "a VRT of 40 .asc files of 500²": Inputs.vrt_of_text,
}


def far_apart(options: Namespace, folder: Path) -> None:
    """gdaldem would fill all the ground between them, so the peer is the same job, nearer."""
    inputs = Inputs(options, folder)
    near, far, output = inputs.dem(100, 100), folder / "far.tif", folder / "out.tif"
    table = Table("two tiles of 100², diagonally apart by", "clino")
    for cells in (3000, 30_000, 300_000):
        x, y = 400_000 + cells, 5_200_000 - cells
        inputs.gdal("gdal_translate", "-a_ullr", x, y, x + 100, y - 100, near, far)
        job = Contender([options.programs / "clino", "slope", near, far, output, "-q"], output)
        table.row(f"{cells} cells", f"{race({'clino': job}, options.runs)['clino'].seconds:.2f} s")


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--runs", type=int, default=3)
    options = arguments.parse_args()
    table = Table("input", "clino", "gdaldem", "faster", "memory")
    for name, make in INPUTS.items():
        with tempfile.TemporaryDirectory() as folder:
            dem, output = make(Inputs(options, Path(folder))), Path(folder) / "slope.out"
            field = {
                "clino": Contender(
                    [options.programs / "clino", "slope", dem, output, "-q", "--format", "GTiff"],
                    output,
                ),
                "peer": Contender(
                    [options.gdal / "gdaldem", "slope", "-q", "-of", "GTiff", dem, output], output
                ),
            }
            ours, theirs = race(field, options.runs).values()
            table.row(
                name,
                f"{ours.seconds:.2f} s",
                f"{theirs.seconds:.2f} s",
                f"{theirs.seconds / ours.seconds:.1f}×",
                f"{ours.resident_mb:.0f} MB",
            )
    with tempfile.TemporaryDirectory() as folder:
        far_apart(options, Path(folder))


if __name__ == "__main__":
    main()
