"""The whole command from file to file, in turn with gdaldem and cp."""

import json
import os
import subprocess
import sys
import tempfile
from argparse import Namespace
from dataclasses import dataclass, replace
from pathlib import Path

from harness import (
    ROOT,
    Contender,
    Table,
    Timing,
    Word,
    creation_options,
    output_of,
    parser,
    race,
)

TILED = ("TILED=YES",)
DEFLATE = ("COMPRESS=DEFLATE", "PREDICTOR=3")

# gdaldem sums Float32 heights before it subtracts them, which costs it this much here.
AGREEMENT_DEGREES = 0.05


@dataclass(frozen=True)
class Job:
    name: str
    stored: tuple[str, ...] = TILED
    written: tuple[str, ...] = ()
    cell_type: str = "Float32"
    cog: bool = False


JOBS = {
    "plain": Job("uncompressed in and out"),
    "deflate": Job("DEFLATE in and out", TILED + DEFLATE, DEFLATE),
    "lzw": Job("LZW input", (*TILED, "COMPRESS=LZW")),
    "lzw3": Job("LZW input, predictor 3", (*TILED, "COMPRESS=LZW", "PREDICTOR=3")),
    "striped": Job("striped input", ()),
    "striped-lzw": Job("striped LZW input", ("COMPRESS=LZW",)),
    "int16": Job("Int16 input", cell_type="Int16"),
    "zstd": Job("ZSTD output", written=("COMPRESS=ZSTD", "PREDICTOR=3")),
    "cog": Job("COG with overviews", written=DEFLATE, cog=True),
}


class Bench:
    def __init__(self, options: Namespace, folder: Path) -> None:
        self.options = options
        self.folder = folder
        self.tool = options.programs / "clino_bench_dem"
        gpus = json.loads(output_of(options.programs / "clino", "devices", "--json"))["gpus"]
        self.devices = ["cpu", "cuda"] if gpus else ["cpu"]

    def make(self, width: int, height: int, job: Job = JOBS["plain"], place: str = "utm") -> Path:
        dem = self.folder / "dem.tif"
        stored = (*job.stored, "NUM_THREADS=ALL_CPUS", "BIGTIFF=IF_SAFER")
        output_of(self.tool, "make", dem, width, height, job.cell_type, place, *stored)
        return dem

    def clino(self, dem: Path, name: str, *flags: Word) -> Contender:
        output = self.folder / f"{name}.tif"
        return Contender(
            [self.options.programs / "clino", "slope", dem, output, "-q", *flags], output
        )

    def gdal(self, output: Path, program: str, *words: Word) -> Contender:
        command = [self.options.gdal / program, *words]
        return Contender(command, output, most_runs=self.options.peer_runs)

    def peer(self, dem: Path, job: Job) -> Contender | None:
        gdal, output = self.options.gdal, self.folder / "peer.tif"
        if gdal is None or (job.cog and not (gdal / "gdal").exists()):
            return None
        written = (*job.written, "NUM_THREADS=ALL_CPUS") if job.written else ()
        if job.cog:
            written = tuple(option.replace("PREDICTOR=3", "PREDICTOR=YES") for option in written)
            flags = ["-q", "--of", "COG", *creation_options("--co", written)]
            return self.gdal(output, "gdal", "raster", "slope", dem, output, *flags)
        flags = ["-q", *creation_options("-co", written + (TILED if written else ()))]
        return self.gdal(output, "gdaldem", "slope", dem, output, *flags)

    def require_agreement(self, *files: Word, within: float = AGREEMENT_DEGREES) -> None:
        difference = float(output_of(self.tool, "compare", *files))
        if difference > within:
            sys.exit(f"{files} differ by {difference} degrees")

    def race_job(self, side: int, job: Job) -> tuple[dict[str, Timing], dict[str, Contender]]:
        dem = self.make(side, side, job)
        flags = creation_options("--co", job.written) + (["--format", "COG"] if job.cog else [])
        field = {name: self.clino(dem, name, "--device", name, *flags) for name in self.devices}
        if "cuda" in field:
            field["auto"] = self.clino(dem, "auto", *flags)
        field["cp"] = Contender(
            ["cp", "--reflink=never", dem, self.folder / "cp"], self.folder / "cp"
        )
        if peer := self.peer(dem, job):
            field["gdal"] = peer
        timings = race(field, self.options.runs)
        if peer:
            self.require_agreement(field["cpu"].output, peer.output)
        if "cuda" in field:
            self.require_agreement(field["cpu"].output, field["cuda"].output, within=0)
        return timings, field

    def jobs(self) -> None:
        side = self.options.side
        on_gpu = ["auto", "cuda"] if "cuda" in self.devices else []
        table = Table(
            f"{side}²", "cpu", *on_gpu, "GDAL", "faster", "`cp` of input", "file size", "memory"
        )
        for key in self.options.jobs:
            timings, field = self.race_job(side, JOBS[key])
            ours = timings.get("auto", timings["cpu"])
            against = ["", ""]
            size = ""
            if theirs := timings.get("gdal"):
                against = [f"{theirs.seconds:.2f} s", f"{theirs.seconds / ours.seconds:.1f}×"]
                sizes = [field[name].output.stat().st_size for name in ("cpu", "gdal")]
                size = f"{sizes[0] / sizes[1] - 1:+.1%}"
            times = [f"{timings[name].seconds:.2f} s" for name in ["cpu", *on_gpu]]
            copy = f"{timings['cp'].seconds:.2f} s"
            table.row(JOBS[key].name, *times, *against, copy, size, f"{ours.resident_mb:.0f} MB")

    def also(self) -> None:
        """The peer is three runs of gdaldem, one after another."""
        dem = self.make(self.options.side, self.options.side, JOBS["deflate"])
        flags = creation_options("--co", DEFLATE)
        flags += creation_options(
            "--also", (f"{name}={self.folder / name}" for name in ("aspect", "hillshade"))
        )
        field = {name: self.clino(dem, name, "--device", name, *flags) for name in self.devices}
        for mode, predictor in (("slope", 3), ("aspect", 3), ("hillshade", 2)):
            written = ("COMPRESS=DEFLATE", f"PREDICTOR={predictor}", "NUM_THREADS=ALL_CPUS", *TILED)
            output = self.folder / f"peer_{mode}.tif"
            flags = ["-q", *creation_options("-co", written)]
            field[mode] = self.gdal(output, "gdaldem", mode, dem, output, *flags)
        for name in self.devices:
            field[name] = replace(
                field[name], beside=(self.folder / "aspect", self.folder / "hillshade")
            )
        timings = race(field, self.options.runs)
        self.require_agreement(self.folder / "hillshade", field["hillshade"].output, within=1)
        theirs = sum(timings[mode].seconds for mode in ("slope", "aspect", "hillshade"))
        table = Table("slope, aspect and hillshade", "clino", "three gdaldem runs", "faster")
        for name in self.devices:
            ours = timings[name].seconds
            table.row(name, f"{ours:.2f} s", f"{theirs:.1f} s", f"{theirs / ours:.1f}×")

    def small(self) -> None:
        """Start-up is most of this job, so the peer is the gdaldem of clino's own GDAL."""
        gdal = self.options.same_gdal or self.options.gdal
        tile, output = self.folder / "N46E007.hgt", self.folder / "peer.tif"
        output_of(gdal / "gdal_translate", "-q", self.make(1201, 1201, JOBS["int16"], "srtm"), tile)
        peer = Contender([gdal / "gdaldem", "slope", tile, output, "-q", "-s", 111120], output)
        timings = race({"clino": self.clino(tile, "auto"), "gdaldem": peer}, 21)
        Table("1201² SRTM tile", *timings).row(
            "", *(f"{one.seconds * 1000:.0f} ms" for one in timings.values())
        )

    def ground(self) -> None:
        dem = self.make(self.options.side, self.options.side, place="mercator")
        table = Table("Web Mercator", "`--distance map`", "`--distance ground`", "more")
        for device in self.devices:
            field = {
                how: self.clino(dem, how, "--distance", how, "--device", device)
                for how in ("map", "ground")
            }
            on_map, on_ground = (one.seconds for one in race(field, 3 * self.options.runs).values())
            table.row(
                device, f"{on_map:.3f} s", f"{on_ground:.3f} s", f"{on_ground / on_map - 1:+.1%}"
            )

    def memory(self) -> None:
        table = Table("two threads", "time", "memory", "with `--memory 120M`: time", "memory")
        for width, height in ((20480, 20480), (204800, 2048)):
            for key in ("plain", "striped", "deflate"):
                dem = self.make(width, height, JOBS[key])
                flags: list[Word] = [
                    "--threads",
                    2,
                    "--device",
                    "cpu",
                    *creation_options("--co", JOBS[key].written),
                ]
                field = {
                    "usual": self.clino(dem, "cpu", *flags),
                    "tight": self.clino(dem, "cpu", *flags, "--memory", "120M"),
                }
                cells = [
                    (f"{one.seconds:.1f} s", f"{one.resident_mb:.0f} MB")
                    for one in race(field, 1).values()
                ]
                table.row(f"{width} × {height}, {JOBS[key].name}", *cells[0], *cells[1])

    def huge(self) -> None:
        """Past 2³² cells: every cell against the reference, and the last rows against gdaldem."""
        width, height, rows = 65600, 66000, 1000
        dem = self.make(width, height, JOBS["int16"])
        tail, peer = self.folder / "tail.vrt", self.folder / "peer.tif"
        output_of(
            self.options.gdal / "gdal_translate",
            "-q",
            "-srcwin",
            0,
            height - rows,
            width,
            rows,
            dem,
            tail,
        )
        output_of(self.options.gdal / "gdaldem", "slope", "-q", tail, peer)
        table = Table(
            f"{width} × {height}, Int16", "time", "memory", "`--check`'s largest difference"
        )
        for device in self.devices:
            contender = self.clino(dem, "huge", "--device", device)
            timing = race({device: contender}, 1)[device]
            self.require_agreement(contender.output, peer, height - rows, within=1e-4)
            contender.output.unlink()
            check = json.loads(output_of(*contender.command, "--check", "--json"))["check"]
            contender.output.unlink()
            table.row(
                device,
                f"{timing.seconds:.1f} s",
                f"{timing.resident_mb:.0f} MB",
                f"{check['max_difference']:.1e}°",
            )

    def plot(self) -> None:
        sides = [
            side for side in (1024, 2048, 4096, 8192, 16384, 32768) if side <= self.options.side
        ]
        curves = {
            JOBS[key].name: {
                side: {name: one.seconds for name, one in self.race_job(side, JOBS[key])[0].items()}
                for side in sides
            }
            for key in ("plain", "deflate")
        }
        data = self.options.plot.with_suffix(".json")
        data.write_text(json.dumps({"cores": len(os.sched_getaffinity(0)), "curves": curves}))
        # Apart: a child starts out as large as its parent, which would spoil the memory figures.
        subprocess.run(
            [sys.executable, ROOT / "bench/plot.py", data, self.options.plot], check=True
        )


def main() -> None:
    usual = ["jobs", "also", "small", "ground", "plot"]
    arguments = parser(__doc__)
    arguments.add_argument("--parts", nargs="+", default=usual, choices=[*usual, "memory", "huge"])
    arguments.add_argument("--jobs", nargs="+", default=list(JOBS), choices=JOBS)
    arguments.add_argument("--side", type=int, default=8192)
    arguments.add_argument("--runs", type=int, default=5)
    arguments.add_argument("--peer-runs", type=int, help="fewer for GDAL, which takes the longest")
    arguments.add_argument(
        "--same-gdal", type=Path, help="as --gdal, for the GDAL that clino links"
    )
    arguments.add_argument("--plot", type=Path, default=ROOT / "build/times.png")
    arguments.add_argument("--scratch", type=Path, help="where the DEMs go; `huge` needs 27 GB")
    options = arguments.parse_args()
    for part in options.parts:
        with tempfile.TemporaryDirectory(dir=options.scratch) as folder:
            getattr(Bench(options, Path(folder)), part)()


if __name__ == "__main__":
    main()
