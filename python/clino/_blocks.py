"""A 2-D array of any kind, whole or in Dask's blocks."""

from dataclasses import replace
from itertools import accumulate
from typing import Any

import numpy as np

from clino import _dlpack, _host
from clino._job import Job, Placement


def _in_memory(job: Job, array: Any, at: Placement = None) -> Any:
    if isinstance(array, np.ndarray):
        return _host.compute(job, array, at)
    return _dlpack.compute(job, array, at)


def _one_block(
    block: Any,
    job: Job,
    starts: tuple[list[int], list[int]],
    wraps: bool,
    block_id: tuple[int, int],
) -> Any:
    (tops, lefts), (row, column) = starts, block_id
    halo = (wraps or column > 0, wraps or column < len(lefts) - 1, row > 0, row < len(tops) - 1)
    return _in_memory(job, block, (lefts[column], tops[row], halo))


def _lazily(job: Job, array: Any) -> Any:
    """Each block comes with a line of its neighbours, and is measured as part of the whole."""
    from dask.array import concatenate
    from dask.array.overlap import overlap

    job.grid.unit_of(job.product, job.settings)  # wrong options fail now, not at compute()
    if not job.setting("threads"):  # Dask has a thread for each core already
        job = replace(job, settings=(*job.settings, ("threads", "1")))
    if not array.size:
        return array.astype(np.float32)
    chunks = tuple(tuple(size for size in axis if size) for axis in array.chunks)
    array = array.rechunk(chunks)
    if period := job.grid.wrap_columns:
        array = concatenate([array[:, [period - 1]], array, array[:, [-period]]], axis=1)
    padded = overlap(array, depth=1, boundary="none")
    if period:
        padded = padded.blocks[:, 1:-1]
    return padded.map_blocks(
        _one_block,
        job=job,
        starts=tuple([0, *accumulate(axis[:-1])] for axis in chunks),
        wraps=bool(period),
        chunks=chunks,
        meta=array._meta.astype(np.float32),
    )


def compute(job: Job, array: Any) -> Any:
    return _lazily(job, array) if hasattr(array, "__dask_graph__") else _in_memory(job, array)
