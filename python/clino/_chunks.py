"""A 2-D array of any kind, whole or in Dask's chunks."""

from itertools import accumulate
from typing import Any

import numpy as np

from clino import _dlpack, _host
from clino._job import Job, Placement


def _in_memory(job: Job, array: Any, at: Placement = None) -> Any:
    if isinstance(array, np.ndarray):
        return _host.compute(job, array, at)
    return _dlpack.compute(job, array, at)


def _one_chunk(
    chunk: Any, job: Job, starts: tuple[list[int], list[int]], block_id: tuple[int, int]
) -> Any:
    (tops, lefts), (row, column) = starts, block_id
    x, y = lefts[column], tops[row]
    halo = job.grid.halo_of((x, y, lefts[column + 1] - x, tops[row + 1] - y), job.reach)
    return _in_memory(job, chunk, (x, y, halo))


def _lazily(job: Job, array: Any) -> Any:
    """Each chunk comes with its halo, and is measured as part of the whole."""
    from dask.array import concatenate
    from dask.array.overlap import ensure_minimum_chunksize, overlap

    job.grid.unit_of(job.product, job.settings)  # wrong options fail now, not at compute()
    if not array.size:
        return array.astype(np.float32)
    columns, rows = job.reach
    # Dask takes a chunk's halo from the next chunk only.
    depths = min(rows, array.shape[0]), min(columns, array.shape[1])
    chunks = tuple(
        ensure_minimum_chunksize(depth, tuple(size for size in axis if size))
        for depth, axis in zip(depths, array.chunks, strict=True)
    )
    array = array.rechunk(chunks)
    spans = job.grid.source_columns(columns)
    wraps = len(spans) > 1
    if wraps:
        array = concatenate([array[:, begin:end] for begin, end in spans], axis=1)
    if wraps and len(chunks[1]) == 1:  # it may be narrower than its halo
        padded = overlap(array.rechunk((chunks[0], -1)), depth={0: depths[0]}, boundary="none")
    else:
        array = array.rechunk((chunks[0], (columns, *chunks[1], columns) if wraps else chunks[1]))
        padded = overlap(array, depth=dict(enumerate(depths)), boundary="none")
        padded = padded.blocks[:, 1:-1] if wraps else padded
    return padded.map_blocks(
        _one_chunk,
        job=job,
        starts=tuple([0, *accumulate(axis)] for axis in chunks),
        chunks=chunks,
        meta=array._meta.astype(np.float32),
    )


def compute(job: Job, array: Any) -> Any:
    return _lazily(job, array) if hasattr(array, "__dask_graph__") else _in_memory(job, array)
