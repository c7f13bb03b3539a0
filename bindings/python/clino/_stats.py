"""Statistics, of files and of arrays."""

import math
import uuid
from collections.abc import Container
from functools import lru_cache
from typing import Any, Unpack

import numpy as np

from clino import _chunks, _dlpack, _host, _native
from clino._errors import UsageError, warn_of
from clino._files import Progress, paths_of
from clino._heights import ONE, heights_in, is_a
from clino._job import Job, Placement
from clino._options import (
    ARRAY_STATS_KEYWORDS,
    FILE_KEYWORDS,
    FileOptions,
    documented,
    settings_of,
)
from clino._report import Report, parsed
from clino._zones import relabel, spell_shapes

Answer = tuple[str, list[tuple[str, bool, list[float]]]]


def report_of(answer: Answer, labels: list[Any] | None, said: Container[str] = ()) -> Report:
    """Warns of what the report does, except for what has been `said` already."""
    text, columns = answer
    report = parsed(text)
    relabel(report, labels)
    names = [{"zone": zone["zone"]} for zone in report.get("zones", [])]
    names += [{"line": line["line"]} for line in report.get("lines", [])]
    if names:
        report["rows"] = [
            own
            | {name: int(values[k]) if counts else values[k] for name, counts, values in columns}
            for k, own in enumerate(names)
        ]
    warn_of(one for one in report["warnings"] if one not in said)
    return report


class _Counter:
    def __init__(self, job: Job, gpu: int | None, in_parts: bool) -> None:
        """Arrays on that `gpu` are counted there. Any others go by way of the host."""
        self.job = job
        self.gpu = gpu
        settings = job.settings + (() if gpu is None else (("device", f"cuda:{gpu}"),))
        self.native = _native.Stats(job.grid, job.place.width, job.place.height, settings, in_parts)

    def count(self, array: Any, at: Placement, progress: Progress | None = None) -> list[int]:
        if (gpu := _dlpack.gpu_of(array)) is not None and gpu == self.gpu:
            heights, at = _dlpack.for_counting(self.job, array, at)
            return self.native.run(heights, None, at, progress)
        return self.native.run(*_host.heights_and_mask(_dlpack.on_host(array)), at, progress)


@lru_cache(maxsize=1)
def _counter_of_chunks(job: Job, gpu: int | None, _call: str) -> _Counter:
    """So that a worker reads the zones once for each call of stats."""
    return _Counter(job, gpu, True)


def _count_chunk(chunk: Any, at: Placement, job: Job, gpu: int | None, call: str) -> Any:
    return np.array(_counter_of_chunks(job, gpu, call).count(chunk, at), np.uint64)


def _of_chunks(job: Job, gpu: int | None, array: Any) -> Answer:
    from dask.base import compute
    from dask.delayed import delayed

    if job.setting("check") == "True":
        raise UsageError("check needs the array in memory; compute it first.")
    call = uuid.uuid4().hex
    try:
        counter = _counter_of_chunks(job, gpu, call)
        padded, starts = _chunks.with_halos(job, array)
        shared = [delayed(one, traverse=False) for one in (job, gpu)]
        tasks = [
            delayed(_count_chunk)(chunk, _chunks.placement_of(job, starts, *place), *shared, call)
            for place, chunk in np.ndenumerate(padded.to_delayed())
        ]
        return counter.native.finish([part.tolist() for part in compute(*tasks)])
    finally:
        _counter_of_chunks.cache_clear()


def _of_array(
    source: Any, transform: object, progress: Progress | None, options: FileOptions
) -> Answer:
    cell_size = options.pop("cell_size", ONE)
    settings = settings_of(("slope",), options, ARRAY_STATS_KEYWORDS)
    heights = heights_in(source, ("slope",), settings, cell_size, transform)
    job, data = heights.job, heights.data
    if math.prod(data.shape[:-2]) != 1:
        raise UsageError(f"The array has the shape {data.shape}; take its layers one at a time.")
    data = data[(0,) * (len(data.shape) - 2)]
    gpu = _dlpack.gpu_of(getattr(data, "_meta", data))  # Dask's sample of its chunks
    if gpu is not None and not _native.may_stay_on_gpu(job.settings, gpu):
        gpu = None
    if _chunks.is_lazy(data) and data.size:
        return _of_chunks(job, gpu, data)
    counter = _Counter(job, gpu, False)
    return counter.native.finish([counter.count(data, None, progress)])


def _holds_heights(source: object) -> bool:
    """An array of one dimension is taken for a list of paths."""
    return len(getattr(source, "shape", ())) > 1 or is_a(source, "xarray", "Dataset")


@documented(FILE_KEYWORDS, "stats")
def stats(
    src: Any,
    *,
    progress: Progress | None = None,
    transform: object = None,
    **options: Unpack[FileOptions],
) -> Report:
    """The statistics, classes and zones of a DEM's slope, as `clino stats` gives them.

    `src` is a path, several, or any array that `slope` takes. `zones` is a path, anything with
    `__geo_interface__`, or a list of those; a GeoDataFrame's index names them. With zones, the
    report's "rows" are a flat table for pandas.
    """
    labels = spell_shapes(options)
    if _holds_heights(src):
        return report_of(_of_array(src, transform, progress, options), labels)
    if transform is not None:
        raise UsageError("transform is for a bare array; a file says itself where it lies.")
    settings = settings_of(("slope",), options, FILE_KEYWORDS)
    return report_of(_native.stats_of_files(paths_of(src), settings, progress), labels)
