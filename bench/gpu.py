"""From file to file with a GPU, beside the CPU on all cores and on four."""

import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from files import DEFLATE, JOBS, TILED, Bench, Job
from harness import (
    ROOT,
    Contender,
    Table,
    Word,
    creation_options,
    on_cores,
    parser,
    race,
    xarray_spatial,
)
from zones import write_parcels

PACKED = creation_options("--co", DEFLATE)
WRITE_AS_MANY = 'dd if=/dev/zero of="$1" bs=2M iflag=count_bytes count=$(wc -c <"$2") status=none'
DEVICES = ("cpu", "cuda", "auto")


class GpuBench(Bench):
    def on_each_device(self, dem: Path, cores: int, flags: list[Word]) -> dict[str, Contender]:
        return {
            name: on_cores(self.clino(dem, name, "--device", name, *flags), cores)
            for name in DEVICES
        }

    def stats_row(self, table: Table, name: str, dem: Path, *flags: Word) -> None:
        quietly = ["sh", "-c", '"$@" >/dev/null', "-", self.options.programs / "clino", "stats"]
        reports = {device: self.folder / f"{device}.csv" for device in DEVICES}
        for cores in self.options.cores:
            field = {
                device: Contender(
                    [*quietly, dem, "-q", "--device", device, "--report", report, *flags], report
                )
                for device, report in reports.items()
            }
            self.row(table, name, cores, {key: on_cores(one, cores) for key, one in field.items()})
        if reports["cpu"].read_bytes() != reports["cuda"].read_bytes():
            sys.exit(f"{name}: the reports differ")

    def table(self, title: str, *more: str) -> Table:
        return Table(title, "cores", *DEVICES, "faster", "auto over the better", "memory", *more)

    def row(self, table: Table, name: str, cores: int, field: dict[str, Contender]) -> None:
        timings = race(field, self.options.runs)
        cpu, cuda, auto, *more = (one.seconds for one in timings.values())
        table.row(
            name,
            cores,
            *(f"{seconds:.2f} s" for seconds in (cpu, cuda, auto)),
            f"{cpu / cuda:.2f}×",
            f"{auto / min(cpu, cuda) - 1:+.0%}",
            f"{timings['cuda'].resident_mb:.0f} MB",
            *(f"{seconds:.2f} s" for seconds in more),
        )

    def large(self) -> None:
        """The floor is a tiny job on the GPU, and writing as many bytes as the output has."""
        side = self.options.side
        dem = self.make(side, side, JOBS["deflate"])
        table = self.table(f"{side}², DEFLATE", "starting CUDA", "writing")
        zeros = self.folder / "zeros"
        for name, flags in {"slope": PACKED, "as a COG": [*PACKED, "--format", "COG"]}.items():
            for cores in self.options.cores:
                field = self.on_each_device(dem, cores, flags)
                field["start"] = self.clino(ROOT / "data/cone.tif", "tiny", "--device", "cuda")
                field["write"] = Contender(
                    ["sh", "-c", WRITE_AS_MANY, "-", zeros, field["cuda"].output], zeros
                )
                self.row(table, name, cores, field)
            self.require_agreement(field["cpu"].output, field["cuda"].output, within=0)
        self.stats_row(table, "`stats`", dem)

    def questions(self) -> None:
        dem, parcels = self.make(16384, 16384, JOBS["deflate"]), self.folder / "parcels.gpkg"
        write_parcels(self.options.gdal, dem, 100_000, [parcels])
        table = self.table("`stats` of 16384², DEFLATE")
        self.stats_row(table, "percentiles", dem, "--percentiles=50,90")
        exactly: list[Word] = ["--zones", parcels, "--coverage=exact", "--percentiles=50"]
        self.stats_row(table, "the median of 100,000 parcels", dem, *exactly)

    def auto(self) -> None:
        """Either side of where the GPU starts to win."""
        zstd = ("COMPRESS=ZSTD", "PREDICTOR=3")
        jobs = [
            JOBS["deflate"],
            Job("DEFLATE in", TILED + DEFLATE),
            Job("DEFLATE out", written=DEFLATE),
            Job("ZSTD in, DEFLATE out", TILED + zstd, DEFLATE),
            Job("DEFLATE in, ZSTD out", TILED + DEFLATE, zstd),
            Job(
                "Int16 strips, DEFLATE in and out",
                ("COMPRESS=DEFLATE", "PREDICTOR=2"),
                DEFLATE,
                "Int16",
            ),
        ]
        table = self.table("job")
        for side in self.options.sides:
            for job in jobs:
                dem = self.make(side, side, job)
                for cores in self.options.cores:
                    field = self.on_each_device(dem, cores, creation_options("--co", job.written))
                    self.row(table, f"{side}², {job.name}", cores, field)
                self.require_agreement(field["cpu"].output, field["cuda"].output, within=0)

    def python(self) -> None:
        """With CUDA started already, as in a notebook. The peer wants libnvcomp.so to be found."""
        sys.path.insert(0, str(self.options.programs / "../python"))
        xrspatial = xarray_spatial()
        from xrspatial.geotiff import open_geotiff, to_geotiff

        import clino

        dem = self.make(16384, 16384, JOBS["deflate"])

        def ours(device: str) -> Callable[[Path], object]:
            packed = {"COMPRESS": "DEFLATE", "PREDICTOR": 3}
            return lambda output: clino.slope_file(dem, output, device=device, co=packed)

        def theirs(output: Path) -> None:
            slope = xrspatial.slope(open_geotiff(str(dem), gpu=True, on_gpu_failure="strict"))
            to_geotiff(slope, str(output), compression="deflate", predictor=3, gpu=True)

        jobs = {"cpu": ours("cpu"), "cuda": ours("cuda"), "xarray-spatial": theirs}
        outputs = {name: self.folder / f"{name}.tif" for name in jobs}
        times: dict[str, list[float]] = {name: [] for name in jobs}
        for _ in range(1 + self.options.runs):
            for name, job in jobs.items():
                outputs[name].unlink(missing_ok=True)
                os.sync()
                start = time.perf_counter()
                job(outputs[name])
                times[name].append(time.perf_counter() - start)
        cpu, cuda, peer = (statistics.median(taken[1:]) for taken in times.values())
        Table("from Python", *jobs, "faster").row(
            "16384², DEFLATE", *(f"{one:.2f} s" for one in (cpu, cuda, peer)), f"{peer / cuda:.1f}×"
        )
        self.require_agreement(outputs["cuda"], outputs["xarray-spatial"])


def main() -> None:
    parts = ["large", "questions", "auto", "python"]
    arguments = parser(__doc__)
    arguments.add_argument("--parts", nargs="+", default=parts, choices=parts)
    arguments.add_argument("--side", type=int, default=32768)
    arguments.add_argument("--sides", nargs="+", type=int, default=[10240, 18432], help="for auto")
    arguments.add_argument(
        "--cores", nargs="+", type=int, default=sorted({4, len(os.sched_getaffinity(0))})
    )
    arguments.add_argument("--runs", type=int, default=3)
    options = arguments.parse_args()
    for part in options.parts:
        with tempfile.TemporaryDirectory() as folder:
            getattr(GpuBench(options, Path(folder)), part)()


if __name__ == "__main__":
    main()
