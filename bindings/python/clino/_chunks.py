"""An array of any kind, whole or in Dask's chunks."""

from itertools import accumulate
from typing import Any

import numpy as np

from clino import _dlpack, _host
from clino._job import Job, Placement


def _in_memory(job: Job, array: Any, at: Placement, outs: list[Any]) -> list[Any]:
    if isinstance(array, np.ndarray):
        return _host.compute(job, array, at, outs)
    return _dlpack.compute(job, array, at, outs)


Starts = tuple[list[int], list[int]]


def placement_of(job: Job, starts: Starts, row: int, column: int) -> Placement:
    tops, lefts = starts
    x, y = lefts[column], tops[row]
    return x, y, job.grid.halo_of((x, y, lefts[column + 1] - x, tops[row + 1] - y), job.reach)


def _one_chunk(chunk: Any, job: Job, starts: Starts, block_id: tuple[int, ...]) -> Any:
    results = _in_memory(
        job, chunk, placement_of(job, starts, *block_id[-2:]), [None] * len(job.products)
    )
    stack = np.ma.stack if isinstance(chunk, np.ma.MaskedArray) else np.stack
    return results[0] if len(results) == 1 else stack(results)


def with_halos(job: Job, array: Any) -> tuple[Any, Starts]:
    """Each chunk with its halo, and where the chunks start without them."""
    from dask.array import concatenate
    from dask.array.overlap import ensure_minimum_chunksize, overlap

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
    return padded, ([0, *accumulate(chunks[0])], [0, *accumulate(chunks[1])])


def _lazily(job: Job, array: Any) -> list[Any]:
    if array.ndim > 2 and array.size:
        by_layer = [_lazily(job, layer) for layer in array]
        return [np.stack(layers) for layers in zip(*by_layer, strict=True)]
    count = len(job.grid.units_of(job.products, job.settings))  # wrong options fail now
    if not array.size:
        return [array.astype(np.float32)] * count
    padded, starts = with_halos(job, array)
    chunks = tuple(tuple(np.diff(axis).tolist()) for axis in starts)
    meta = array._meta.astype(np.float32)
    if count == 1:
        return [padded.map_blocks(_one_chunk, job=job, starts=starts, chunks=chunks, meta=meta)]
    stacked = padded.map_blocks(
        _one_chunk, job=job, starts=starts, chunks=((count,), *chunks), meta=meta[None], new_axis=0
    )
    return [stacked[k] for k in range(count)]


def is_lazy(array: Any) -> bool:
    return hasattr(array, "__dask_graph__")


def compute(job: Job, array: Any, outs: list[Any]) -> list[Any]:
    """A result for each product. Where it can be, that is the array of `outs` itself."""
    first, *rest = _lazily(job, array) if is_lazy(array) else _in_memory(job, array, None, outs)
    return [_dlpack.as_bytes(first) if job.has_classes else first, *rest]
