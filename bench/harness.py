"""What the benchmark scripts share: programs, timing and tables."""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent

Word = str | int | Path


def parser(description: str | None) -> argparse.ArgumentParser:
    """The options that every benchmark has."""
    result = argparse.ArgumentParser(description=description)
    result.add_argument("--programs", type=Path, default=ROOT / "build/bin", help="clino's")
    gdaldem = shutil.which("gdaldem")
    result.add_argument(
        "--gdal",
        type=Path,
        default=Path(gdaldem).parent if gdaldem else None,
        help="the folder of the gdaldem to compare with",
    )
    return result


def output_of(*command: Word) -> str:
    return subprocess.run(
        [str(word) for word in command], check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def peer_settings(gdal: Path) -> list[str]:
    """What activating its conda environment would set, as KEY=VALUE, if that GDAL is in one."""
    prefix = gdal.parent
    settings = [f"PROJ_DATA={prefix}/share/proj", f"GDAL_DRIVER_PATH={prefix}/lib/gdalplugins"]
    return settings if (prefix / "conda-meta").exists() else []


def run_parts(
    arguments: argparse.ArgumentParser, *parts: Callable[[argparse.Namespace, Path], None]
) -> None:
    """Runs those that --parts names, each with an empty folder."""
    named = {part.__name__: part for part in parts}
    arguments.add_argument("--parts", nargs="+", choices=named, default=list(named))
    options = arguments.parse_args()
    for name in options.parts:
        with tempfile.TemporaryDirectory() as folder:
            named[name](options, Path(folder))


def made_dem(programs: Path, folder: Path, side: int, *layout: str, kind: str = "Float32") -> Path:
    """The benchmarks' landscape, as a GeoTIFF with these creation options."""
    dem = folder / "dem.tif"
    output_of(programs / "clino_bench_dem", "make", dem, side, side, kind, "utm", *layout)
    return dem


def terrain(programs: Path, side: int) -> Any:
    """The benchmarks' landscape, as a NumPy array."""
    import tifffile

    with tempfile.TemporaryDirectory() as folder:
        return tifffile.imread(made_dem(programs, Path(folder), side))


def xarray_spatial() -> Any:
    """That module, whose GPU path needs a name that NumPy 2.5 dropped."""
    import numpy as np

    vars(np).setdefault("row_stack", np.vstack)
    import xrspatial

    return xrspatial


def creation_options(flag: str, options: Iterable[str]) -> list[Word]:
    return [word for option in options for word in (flag, option)]


@dataclass(frozen=True)
class Contender:
    command: Sequence[Word]
    output: Path
    beside: Sequence[Path] = ()  # more outputs
    most_runs: int | None = None
    is_folder: bool = False  # whether the output is a folder that must exist, empty, beforehand


def on_cores(contender: Contender, cores: int) -> Contender:
    first = ",".join(str(core) for core in sorted(os.sched_getaffinity(0))[:cores])
    return replace(contender, command=["taskset", "-c", first, *contender.command])


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float
    resident_mb: float


def time_once(contender: Contender) -> Timing:
    """The whole process, writing a new file, with nothing left for the disk to catch up on."""
    if contender.output.is_dir():
        shutil.rmtree(contender.output)
    for output in contender.output, *contender.beside:
        output.unlink(missing_ok=True)
    if contender.is_folder:
        contender.output.mkdir()
    os.sync()
    words = [str(word) for word in contender.command]
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(words[0], words, os.environ), 0)
    seconds = time.perf_counter() - start
    if status != 0:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), words)
    return Timing(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def race(contenders: dict[str, Contender], runs: int) -> dict[str, Timing]:
    """Medians of runs taken in turn, so that a change in the machine's mood hits all alike."""
    timings: dict[str, list[Timing]] = {name: [] for name in contenders}
    for done in range(runs):
        for name, contender in contenders.items():
            if done < (contender.most_runs or runs):
                timings[name].append(time_once(contender))
    return {
        name: Timing(
            statistics.median(one.seconds for one in taken),
            statistics.median(one.cpu_seconds for one in taken),
            max(one.resident_mb for one in taken),
        )
        for name, taken in timings.items()
    }


class Table:
    """Markdown, printed row by row as the figures come in."""

    def __init__(self, *headings: str) -> None:
        print()
        self.row(*headings)
        print("|" + "---|" * len(headings))

    @staticmethod
    def row(*cells: object) -> None:
        print("| " + " | ".join(str(cell) for cell in cells) + " |", flush=True)
